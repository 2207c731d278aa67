"""Squares thousands of binary polynomials at once with NumPy, for the searches for moduli.

Word i of polynomial j is at [i, j] of an array.
"""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import gf2

Array = NDArray[Any]


def squares(x: Array) -> Array:
    """The unreduced square of each polynomial."""
    words, count = x.shape
    pairs = _spread().take(x.view("<u2")).view("<u8").reshape(words, count, 2)
    return np.ascontiguousarray(pairs.transpose(0, 2, 1).reshape(2 * words, count))


def column(x: Array, j: int) -> int:
    return int.from_bytes(x[:, j].tobytes(), "little")


def frobenius_of_z(moduli: list[int], times: int) -> list[int]:
    """z^(2^times) modulo each of the moduli.

    All have the same degree n, a multiple of 64, and no other term above z^(n - 64).
    """
    words = gf2.degree(moduli[0]) // 64
    # A tail is the sum of a few shifts, each times some whole words, which masks select.
    classes = [sorted({e % 64 for e in gf2.exponents(g)} | {0}) for g in moduli]
    shifts = np.zeros((max(map(len, classes)), len(moduli)), np.uint64)
    masks = np.zeros((len(shifts), words, len(moduli)), np.uint64)
    for j, (g, own) in enumerate(zip(moduli, classes, strict=True)):
        shifts[: len(own), j] = own
        for e in gf2.exponents(g)[1:]:
            masks[own.index(e % 64), e // 64, j] = 2**64 - 1
    power = np.zeros((words, len(moduli)), "<u8")
    power[0] = 2
    for _ in range(times):
        wide = squares(power)
        for top in range(2 * words - 1, words - 1, -1):
            below, word = wide[top - words : top], wide[top]
            below ^= masks[0] & word
            for shift, mask in zip(shifts[1:], masks[1:], strict=True):
                below ^= mask & word << shift
                below[1:] ^= mask[:-1] & word >> 64 - shift
        power = wide[:words]
    return [column(power, j) for j in range(len(moduli))]


@cache
def _spread() -> Array:
    """The square of each 16-bit polynomial."""
    bytewise = np.array([gf2.square(byte) for byte in range(256)], "<u4")
    return np.ravel(bytewise[:, None] << 16 | bytewise)
