"""Describes the CPUs that Unicorn emulates, and loads a static ELF file into one."""

from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Literal

import unicorn
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection
from unicorn import arm64_const as a64
from unicorn import arm_const as arm
from unicorn import ppc_const as ppc
from unicorn import riscv_const as rv
from unicorn.unicorn import Uc

PAGE = 1 << 16  # the largest that any of these machines' linkers assume
STACK_TOP, STACK_BYTES = 0x7000_0000, 8 << 20


@dataclass(frozen=True)
class Machine:
    """A CPU model and its calling convention. Registers have Unicorn's numbers."""

    architecture: int
    mode: int
    model: int
    bits: int
    sp: int
    link: int  # holds the return address
    arguments: tuple[int, ...]  # the first also takes the result
    switches: tuple[tuple[int, int], ...]  # registers and values that turn on floats and vectors
    byte_order: Literal["little", "big"] = "little"


def _row(first: int, count: int) -> tuple[int, ...]:
    return tuple(range(first, first + count))


def _riscv(mode: int, model: int, bits: int) -> Machine:
    sp, link = rv.UC_RISCV_REG_SP, rv.UC_RISCV_REG_RA
    arguments, switches = _row(rv.UC_RISCV_REG_A0, 8), ((rv.UC_RISCV_REG_MSTATUS, 1 << 13),)
    return Machine(unicorn.UC_ARCH_RISCV, mode, model, bits, sp, link, arguments, switches)


# By the names that `Toolchain.machine` uses.
MACHINES = {
    "aarch64": Machine(
        architecture=unicorn.UC_ARCH_ARM64,
        mode=unicorn.UC_MODE_ARM,
        model=a64.UC_CPU_ARM64_MAX,  # has PMULL
        bits=64,
        sp=a64.UC_ARM64_REG_SP,
        link=a64.UC_ARM64_REG_LR,
        arguments=_row(a64.UC_ARM64_REG_X0, 8),
        switches=((a64.UC_ARM64_REG_CPACR_EL1, 3 << 20),),
    ),
    # This model runs the Thumb code of a Cortex-M as well. An odd address enters Thumb state.
    "arm": Machine(
        architecture=unicorn.UC_ARCH_ARM,
        mode=unicorn.UC_MODE_ARM,
        model=arm.UC_CPU_ARM_MAX,
        bits=32,
        sp=arm.UC_ARM_REG_SP,
        link=arm.UC_ARM_REG_LR,
        arguments=_row(arm.UC_ARM_REG_R0, 4),
        switches=((arm.UC_ARM_REG_C1_C0_2, 15 << 20), (arm.UC_ARM_REG_FPEXC, 1 << 30)),
    ),
    "ppc": Machine(
        architecture=unicorn.UC_ARCH_PPC,
        mode=unicorn.UC_MODE_PPC32 | unicorn.UC_MODE_BIG_ENDIAN,
        model=ppc.UC_CPU_PPC32_7457A_V1_2,
        bits=32,
        sp=ppc.UC_PPC_REG_1,
        link=ppc.UC_PPC_REG_LR,
        arguments=_row(ppc.UC_PPC_REG_3, 8),
        switches=((ppc.UC_PPC_REG_MSR, 1 << 25 | 1 << 13),),
        byte_order="big",
    ),
    "riscv32": _riscv(unicorn.UC_MODE_RISCV32, rv.UC_CPU_RISCV32_ANY, 32),
    "riscv64": _riscv(unicorn.UC_MODE_RISCV64, rv.UC_CPU_RISCV64_ANY, 64),
}


class Image:
    """A static ELF file in the memory of a fresh CPU, with an empty stack below `STACK_TOP`."""

    def __init__(self, machine: Machine, path: Path) -> None:
        self.machine, self.elf = machine, ELFFile(BytesIO(path.read_bytes()))
        self.cpu = Uc(machine.architecture, machine.mode)
        self.cpu.ctl_set_cpu_model(machine.model)
        segments = list(self.elf.iter_segments("PT_LOAD"))
        self.start: int = min(s["p_vaddr"] for s in segments) // PAGE * PAGE
        self.end: int = -(-max(s["p_vaddr"] + s["p_memsz"] for s in segments) // PAGE) * PAGE
        self.cpu.mem_map(self.start, self.end - self.start)
        for segment in segments:
            self.cpu.mem_write(segment["p_vaddr"], segment.data())
        self.cpu.mem_map(STACK_TOP - STACK_BYTES, STACK_BYTES)
        for register, value in (*machine.switches, (machine.sp, STACK_TOP)):
            self.cpu.reg_write(register, value)

    def symbol(self, name: str) -> int:
        return next(span.start for own, span in functions_in(self.elf) if own == name)


def functions_in(elf: ELFFile) -> list[tuple[str, range]]:
    """The name and addresses of each function. Those of Thumb code start one too high."""
    return [
        (symbol.name, range(symbol["st_value"], symbol["st_value"] + symbol["st_size"]))
        for table in elf.iter_sections()
        if isinstance(table, SymbolTableSection)
        for symbol in table.iter_symbols()
        if symbol["st_info"]["type"] == "STT_FUNC"
    ]
