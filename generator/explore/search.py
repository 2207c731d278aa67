"""Finds the irreducible trinomials and pentanomials of one degree over GF(2)."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol, TypeVar

import numpy as np

from ..algebra import gf2
from ..algebra.many import Array
from .irreducible import irreducible

T = TypeVar("T")
CHUNK = 8000  # pentanomials in one piece of work, at least


class Each(Protocol):
    """`map`, perhaps on several cores. `what` names the work for a progress bar."""

    def __call__(self, what: str, work: Callable[[Any], T], items: Sequence[Any]) -> list[T]: ...


def in_turn(what: str, work: Callable[[Any], T], items: Sequence[Any]) -> list[T]:
    return [work(item) for item in items]


@dataclass(frozen=True)
class Found:
    trinomials: list[int]  # ascending, as integers
    pentanomials: list[int]
    bound: int | None  # no pentanomial with a higher second exponent was tried; None if all were
    friendly_bound: int | None = None  # how far beyond that square-root-friendly ones were tried


def search(m: int, friendly: bool = False, enough: int = 0, each: Each = in_turn) -> Found:
    """Every trinomial, and pentanomials from the lowest up until there are `enough` (0 for all).

    A square-root-friendly polynomial has odd exponents, but for its constant term.
    """
    if friendly and m % 2 == 0:
        return Found([], [], None)
    step = 2 if friendly else 1
    trinomials = _tested(m, not friendly, np.arange(1, m, step)[:, None])
    chunks = list(_chunks(range(1 + 2 * step, m, step)))
    work = partial(_pentanomials, m, step, not (friendly or enough))
    if not enough:
        found = [f for some in each("searching", work, chunks) for f in some]
        return Found(trinomials, sorted(found), None)
    found = []
    for chunk in chunks:
        found += work(chunk)
        if len(found) >= enough and (bound := gf2.exponents(found[enough - 1])[1]) < m - step:
            return Found(trinomials, [f for f in found if f ^ 1 << m < 2 << bound], bound)
    return Found(trinomials, found, None)


def _chunks(seconds: range) -> Iterator[range]:
    """Cuts the range of second exponents into pieces of about CHUNK pentanomials."""
    start = size = 0
    for i in range(len(seconds)):
        size += (i + 1) * (i + 2) // 2
        if size >= CHUNK or i == len(seconds) - 1:
            yield seconds[start : i + 1]
            start, size = i + 1, 0


def _pentanomials(m: int, step: int, mirrored: bool, seconds: range) -> list[int]:
    blocks = []
    for second in seconds:
        third, fourth = 1 + step * np.array(np.tril_indices((second - 1) // step, -1))
        blocks.append(np.column_stack([np.full_like(third, second), third, fourth]))
    return _tested(m, mirrored, np.concatenate(blocks))


def _tested(m: int, mirrored: bool, rows: Array) -> list[int]:
    """The irreducible ones. With `mirrored`, one test serves a polynomial and its reciprocal."""
    rows = irreducible(m, rows[rows[:, 0] + rows[:, -1] <= m] if mirrored else rows)
    both = np.concatenate([rows, m - rows]) if mirrored else rows
    return sorted({gf2.from_exponents((m, *row, 0)) for row in both.tolist()})
