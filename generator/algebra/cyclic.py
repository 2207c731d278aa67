"""Chooses the bit patterns for the cyclic window method of Kobayashi, Hoshino and Aoki.

A pattern is a sum of powers of the Frobenius map phi: bit i stands for phi^i.
"""

from collections.abc import Sequence
from functools import cache
from itertools import islice
from random import Random

MOST_PATTERNS = 24
SAMPLES = 512


def rotate(pattern: int, count: int, m: int) -> int:
    return (pattern << count | pattern >> m - count) & (1 << m) - 1


def patterns(m: int, count: int) -> list[int]:
    """The first `count` patterns of weight below m/2, distinct up to rotation, lightest first."""
    light = (u for u in range(1, 1 << m, 2) if 2 * u.bit_count() < m)
    least = (u for u in light if all(rotate(u, j, m) >= u for j in range(m)))
    return sorted(islice(least, count), key=lambda u: (u.bit_count(), u))


def trials(m: int, count: int) -> list[tuple[int, int, int]]:
    """Each rotated pattern with its number and its rotation, in the order that they are tried."""
    numbered = enumerate(patterns(m, count))
    found = sorted((-u.bit_count(), j, -number, u) for number, u in numbered for j in range(m))
    return [(rotate(u, j, m), -number, j) for _, j, number, u in found]


def mean_additions(m: int, count: int, columns: Sequence[int]) -> float:
    masks, additions = [mask for mask, *_ in trials(m, count)], 0
    for column in columns:
        rest = column ^ (1 << m) - 1 if 2 * column.bit_count() > m else column
        for mask in masks:
            if rest & mask == mask:
                rest, additions = rest ^ mask, additions + 1
    return additions / len(columns)


@cache
def best_count(m: int, bits: int) -> int:
    """How many patterns give the fewest point additions, counting those that build the table."""
    random = Random(0)
    columns = (
        range(1 << m) if 1 << m <= SAMPLES else [random.getrandbits(m) for _ in range(SAMPLES)]
    )
    counts = range(1, len(patterns(m, MOST_PATTERNS)) + 1)
    return min(counts, key=lambda count: count + bits * mean_additions(m, count, columns))
