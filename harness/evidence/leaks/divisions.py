"""Finds division instructions in emulated code, since their time depends on their operands."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from unicorn import arm64_const as a64
from unicorn import arm_const as arm
from unicorn import ppc_const as ppc
from unicorn import riscv_const as rv

from fieldsmith.harness.execution.machines import Image


class Encoding(NamedTuple):
    mask: int
    bits: int
    operands: tuple[int, int]  # where the number of each register starts
    registers: tuple[int, ...]


_A64 = tuple(getattr(a64, f"UC_ARM64_REG_X{n}") for n in [*range(31), "ZR"])
_ARM = tuple(getattr(arm, f"UC_ARM_REG_R{n}") for n in range(16))
_PPC = tuple(getattr(ppc, f"UC_PPC_REG_{n}") for n in range(32))
_RISCV = tuple(getattr(rv, f"UC_RISCV_REG_X{n}") for n in range(32))
_THUMB = Encoding(0xF0F0FFD0, 0xF0F0FB90, (0, 16), _ARM)  # sdiv, udiv
_ENCODINGS = {
    "EM_AARCH64": Encoding(0x7FE0F800, 0x1AC00800, (5, 16), _A64),  # sdiv, udiv
    "EM_ARM": Encoding(0x0FD0F0F0, 0x0710F010, (0, 8), _ARM),  # sdiv, udiv
    "EM_PPC": Encoding(0xFC0003BE, 0x7C000396, (11, 16), _PPC),  # divw, divwu
    "EM_RISCV": Encoding(0xFE004077, 0x02004033, (15, 20), _RISCV),  # div, rem and their forms
}


def divisions(image: Image, functions: Iterable[range]) -> Iterator[tuple[int, list[int]]]:
    """Yields each division's address and operand registers. A false match never runs."""
    for function in set(functions):
        encoding = _THUMB if function.start & 1 else _ENCODINGS[image.elf["e_machine"]]
        start = function.start & ~1
        code = image.cpu.mem_read(start, len(function) + 2)
        for at in range(0, len(function) - 1, 2):
            word = int.from_bytes(code[at : at + 4], image.machine.byte_order)
            if word & encoding.mask == encoding.bits:
                numbers = (word >> shift for shift in encoding.operands)
                yield start + at, [encoding.registers[n % len(encoding.registers)] for n in numbers]
