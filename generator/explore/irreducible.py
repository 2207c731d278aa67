"""Tests thousands of trinomials or pentanomials over GF(2) for irreducibility at once.

Each polynomial is a row of its middle exponents. Most are ruled out cheaply, by the parity of their
number of factors or by a small factor. The rest get Rabin's test.
"""

from collections.abc import Callable
from functools import cache, lru_cache, reduce
from operator import xor

import numpy as np

from ..algebra import gf2
from ..algebra.many import Array, column, squares

SIEVE_DEPTH = 14  # past this degree, looking for a factor costs more than it saves
BATCH_WORDS = 8192  # keeps the arrays of one test in the second-level cache


def irreducible(m: int, rows: Array) -> Array:
    """The rows that give an irreducible polynomial of degree m."""
    rows = rows[~_reducible_by_parity(m, rows)]
    for powers in _powers_modulo_small_factors(m):
        residues = reduce(xor, (powers[exponents] for exponents in rows.T))
        rows = rows[(residues != powers[m] ^ 1).all(axis=1)]
    step = BATCH_WORDS // (m // 64 + 1)
    batches = (rows[i : i + step] for i in range(0, len(rows), step))
    return np.concatenate([rows[:0], *(batch[_rabin(m, batch)] for batch in batches)])


def _reducible_by_parity(m: int, rows: Array) -> Array:
    """Which rows have an even number of factors: Swan (1962) for trinomials, else Bluher (2006)."""
    awkward = m % 8 in (3, 5)
    if rows.shape[1] > 1:
        covered = (rows % 2 == 1) & (3 * rows < m) | (rows % 4 == m % 4)
        return np.asarray(covered.all(axis=1) & awkward)
    k = rows[:, 0]
    if m % 2 == 0:
        return np.asarray((k % 2 == 0) | (m != 2 * k) & (m * k // 2 % 4 < 2))
    return np.asarray((2 * m % np.where(k % 2, m - k, k) != 0) == awkward)


@cache
def _small_irreducibles() -> list[list[int]]:
    """Listed by degree, from 2: neither z nor z + 1 divides a trinomial or a pentanomial."""
    found, products = [[0b11]], set[int]()
    for d in range(2, SIEVE_DEPTH + 1):
        if 2 * (d - 1) <= SIEVE_DEPTH:
            others = range(3, 1 << SIEVE_DEPTH + 2 - d, 2)
            products.update(gf2.multiply(p, other) for p in found[-1] for other in others)
        found.append([p for p in range(1 << d | 1, 2 << d, 2) if p not in products])
    return found[1:]


@lru_cache(maxsize=1)
def _powers_modulo_small_factors(m: int) -> list[Array]:
    """For each degree of factor, z^e modulo its j-th irreducible polynomial, at [e, j]."""
    tables = []
    for d, factors in enumerate(_small_irreducibles()[: m // 2 - 1], 2):
        moduli, powers = np.array(factors, np.uint16), np.ones((m + 1, len(factors)), np.uint16)
        for e in range(m):
            powers[e + 1] = powers[e] << 1 ^ moduli * (powers[e] >> d - 1)
        tables.append(powers)
    return tables


def _rabin(m: int, rows: Array) -> Array:
    """Rabin's test (1980). Word i of the j-th polynomial's z^(2^n) is at [i, j]."""
    square, z = _squarer(m, rows), np.zeros((m // 64 + 1, len(rows)), "<u8")
    z[0] = 2
    power, earlier = z, []
    for n in range(1, m):
        power = square(power)
        if m % n == 0 and n > SIEVE_DEPTH:
            earlier.append(power ^ z)
    passed: Array = (square(power) == z).all(axis=0)
    for j in np.flatnonzero(passed) if earlier else ():
        f = gf2.from_exponents((m, *rows[j].tolist(), 0))
        values = (column(words, int(j)) for words in earlier)
        passed[j] = all(gf2.gcd(f, value) == 1 for value in values)
    return passed


def _squarer(m: int, rows: Array) -> Callable[[Array], Array]:
    """Squares each column modulo its own polynomial, as `fields.binary.reduce.by_shifts` does."""
    count, words = len(rows), m // 64 + 1

    def shifter(right: Array) -> Callable[[Array], Array]:
        source = np.arange(words + 1)[:, None] + right // 64
        index = np.where((source >= 0) & (source < words), source, words) * count + np.arange(count)
        down, up = (right % 64).astype(np.uint64), (64 - right % 64).astype(np.uint64)
        return lambda x: (taken := x.take(index))[:-1] >> down ^ taken[1:] << up

    gaps = ([g for g in (m - rows.T) << i if g.min() < m] for i in range(m.bit_length()))
    rounds = [[*map(shifter, live)] for live in gaps if live]
    tail = [shifter(-exponents) for exponents in rows.T]
    padded = np.zeros((words + 1, count), np.uint64)  # a shift reads its last row for a zero
    quotient = padded[:-1]

    def square(x: Array) -> Array:
        wide = squares(x)
        quotient[:] = wide[words - 1 : -1] >> m % 64 ^ wide[words:] << 64 - m % 64
        for shifts in rounds:
            quotient[:] = reduce(xor, (shift(padded) for shift in shifts), quotient)
        low: Array = reduce(xor, (shift(padded) for shift in tail), wide[:words] ^ quotient)
        low[-1] &= (1 << m % 64) - 1
        return np.ascontiguousarray(low)

    return square
