"""Reads `registers.toml`: the inline assembly that clears each machine's registers."""

import re
import tomllib
from importlib.resources import files
from typing import NamedTuple


class Clearing(NamedTuple):
    when: str  # a preprocessor condition, if any
    instructions: list[str]
    outputs: int
    clobbers: list[str]

    @staticmethod
    def of(
        when: str = "",
        first: str = "",
        each: str = "",
        last: str = "",
        registers: str = "",
        also: str = "",
        outputs: int = 0,
    ) -> "Clearing":
        middle = (each.format(r=name, n=re.sub(r"\D", "", name)) for name in _names(registers))
        instructions = filter(None, [*first.split("; "), *middle, *last.split("; ")])
        return Clearing(when, list(instructions), outputs, _names(f"{also} {registers} cc"))


def clearings() -> dict[str, list[Clearing]]:
    """Each machine's statements, keyed by the macro that compilers define for it."""
    data = tomllib.loads(files(__package__).joinpath("registers.toml").read_text("utf-8"))
    return {macro: [Clearing.of(**row) for row in rows] for macro, rows in data.items()}


def _names(listed: str) -> list[str]:
    """`r0 r3-5` is r0, r3, r4 and r5."""
    names = []
    for name, low, high in re.findall(r"([a-z]+\d*?)(?:(\d+)-(\d+))?(?: |$)", listed):
        names += [f"{name}{n}" for n in range(int(low), int(high) + 1)] if low else [name]
    return names
