"""The types of x86-64 instructions, before and after register allocation."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

VECTORS = tuple(f"xmm{i}" for i in range(16))
VECTOR_BYTES = 16
SPILLS = "rax"  # points to the memory for values that have no register


class Memory(NamedTuple):
    base: str
    offset: int
    size: int = VECTOR_BYTES


Place = str | Memory  # a string names a register


class Instruction(NamedTuple):
    mnemonic: str
    operands: tuple[Place | int, ...]  # the destination first


@dataclass(eq=False)
class Given:
    """A value that is in its place before a block starts, so it never needs spilling."""

    place: Place
    constant: bool = False


@dataclass(eq=False)
class Step:
    """An instruction on values, which stands for its result."""

    mnemonic: str
    sources: tuple[Source, ...]
    immediate: int | None = None


Source = Given | Step


class Block(NamedTuple):
    """Straight-line code. Any store may overwrite any `Given` that is not constant."""

    steps: list[Step]
    stores: list[tuple[Place, Source]]


def move(to: Place, origin: Place) -> Instruction:
    half = any(isinstance(p, Memory) and p.size < VECTOR_BYTES for p in (to, origin))
    return Instruction("VMOVQ" if half else "VMOVDQU", (to, origin))
