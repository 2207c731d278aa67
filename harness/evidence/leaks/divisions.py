"""Finds the division instructions in other machines' code, as their time depends on operands."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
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


def divisions(image: Image) -> Iterator[tuple[int, list[int]]]:
    """Each one's address and operands. A false match is never run, so does no harm."""
    for function in set(image.functions().values()):
        thumb = function.start & 1
        encoding, start = (
            _THUMB if thumb else _ENCODINGS[image.elf["e_machine"]],
            function.start & ~1,
        )
        code = image.cpu.mem_read(start, len(function) + 2)
        kind = "<u4" if image.elf.little_endian else ">u4"
        words = np.ndarray(len(function) // 2, kind, code, strides=2)
        for at in np.flatnonzero(words & encoding.mask == encoding.bits).tolist():
            numbers = (int(words[at]) >> shift for shift in encoding.operands)
            yield start + 2 * at, [encoding.registers[n % len(encoding.registers)] for n in numbers]
