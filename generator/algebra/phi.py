"""Scalars in base phi, the Frobenius map of a curve over GF(p), where phi^2 - t phi + p = 0.

On the subgroup, phi is also a root of the m-th cyclotomic polynomial C. So a scalar k acts as
k - q g does, for g = x^2 - t x + p and any q in Z[x]/C, and q is taken near k/g (Babai's rounding).
The digits are then the coefficients of e g for a small error e, which is what bounds them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice
from random import Random

Polynomial = list[int]  # the constant term first
GUARD_BITS = 8  # the quotient is worked out to within 2^-8
MOST_PATTERNS = 24
SAMPLES = 512


def _times(a: Sequence[int], b: Sequence[int]) -> Polynomial:
    product = [0] * (len(a) + len(b) - 1)
    for i, x in enumerate(a):
        for j, y in enumerate(b):
            product[i + j] += x * y
    return product


def _divide(a: Sequence[int], monic: Sequence[int]) -> tuple[Polynomial, Polynomial]:
    degree = len(monic) - 1
    rest, quotient = [*a, *[0] * (degree - len(a))], list[int]()
    while len(rest) > degree:
        quotient.insert(0, lead := rest.pop())
        for i in range(degree):
            rest[i - degree] -= lead * monic[i]
    return quotient, rest


@cache
def cyclotomic(m: int) -> Polynomial:
    rest = [-1, *[0] * (m - 1), 1]
    for d in (d for d in range(1, m) if m % d == 0):
        rest = _divide(rest, cyclotomic(d))[0]
    return rest


@dataclass(frozen=True)
class Lattice:
    p: int
    trace: int
    degree: int

    @property
    def rank(self) -> int:
        """The number of digits."""
        return len(cyclotomic(self.degree)) - 1

    @cached_property
    def norm(self) -> int:
        """Of g: the number of points that C(phi) sends to the identity."""
        d0, d1 = self._remainder
        return d0 * d0 + self.trace * d0 * d1 + self.p * d1 * d1

    def serves(self, order: int) -> bool:
        """Whether C(phi) is 0 on the subgroup, which is the only one of its order."""
        return self.rank > 1 and self.norm % order == 0 and self.norm % 2 == 1

    @cached_property
    def basis(self) -> list[Polynomial]:
        return [self._reduced([0] * i + self._g) for i in range(self.rank)]

    @cached_property
    def adjugate(self) -> Polynomial:
        """The norm over g."""
        (d0, d1), quotient = self._remainder, _divide(cyclotomic(self.degree), self._g)[0]
        low, *rest = _times(quotient, [-d0 - self.trace * d1, d1])
        return [low + d1 * d1, *rest]

    def odd_parities(self, k: int) -> list[int]:
        """Those that q must have for every digit to be odd."""
        return [
            c % 2 for c in self._reduced(_times([k + 1, *[1] * (self.rank - 1)], self.adjugate))
        ]

    def bound(self, odd: bool) -> int:
        """No digit is as large. Rounding errs by 1/2, or by 1 if it must reach a parity."""
        error = (1 << GUARD_BITS - (not odd)) + 1
        return (
            error * max(sum(map(abs, c)) for c in zip(*self.basis, strict=True)) >> GUARD_BITS
        ) + 1

    @property
    def _g(self) -> Polynomial:
        return [self.p, -self.trace, 1]

    @property
    def _remainder(self) -> Polynomial:
        return _divide(cyclotomic(self.degree), self._g)[1]

    def _reduced(self, a: Polynomial) -> Polynomial:
        return _divide(a, cyclotomic(self.degree))[1]


# The cyclic window of Kobayashi, Hoshino and Aoki. Bit i of a pattern stands for phi^i.


def rotate(pattern: int, count: int, m: int) -> int:
    return (pattern << count | pattern >> m - count) & (1 << m) - 1


def patterns(m: int, count: int) -> list[int]:
    """The first few that are under half full and no rotation of a lesser one, lightest first."""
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
    """Of patterns, for the fewest additions in all: each after the first costs one."""
    random = Random(0)
    columns = (
        range(1 << m) if 1 << m <= SAMPLES else [random.getrandbits(m) for _ in range(SAMPLES)]
    )
    counts = range(1, len(patterns(m, MOST_PATTERNS)) + 1)
    return min(counts, key=lambda count: count + bits * mean_additions(m, count, columns))
