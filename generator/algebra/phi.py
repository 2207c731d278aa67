"""Scalars in base phi, the Frobenius map of a curve over GF(p), where phi^2 - t phi + p = 0.

On the subgroup, phi is also a root of the m-th cyclotomic polynomial C. So a scalar k acts as
k - q g does, for g = x^2 - t x + p and any q in Z[x]/C, and q is taken near k/g (Babai's rounding).
The digits are then the coefficients of e g for a small error e, which is what bounds them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

Polynomial = list[int]  # the constant term first
GUARD_BITS = 8  # the quotient is worked out to within 2^-8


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
    """The multiples of g in Z[x]/C, which send the subgroup to the identity."""

    p: int
    trace: int
    degree: int

    @property
    def rank(self) -> int:
        """The number of digits."""
        return len(cyclotomic(self.degree)) - 1

    @cached_property
    def norm(self) -> int:
        """The norm of g: the number of points that C(phi) sends to the identity."""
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
        """norm/g, as an element of Z[x]/C."""
        (d0, d1), quotient = self._remainder, _divide(cyclotomic(self.degree), self._g)[0]
        low, *rest = _times(quotient, [-d0 - self.trace * d1, d1])
        return [low + d1 * d1, *rest]

    def odd_parities(self, k: int) -> list[int]:
        """The parities that q's coefficients must have for every digit of k - q g to be odd."""
        return [
            c % 2 for c in self._reduced(_times([k + 1, *[1] * (self.rank - 1)], self.adjugate))
        ]

    def bound(self, odd: bool) -> int:
        """A strict bound on |digit|. Rounding errs by 1/2, or by 1 if the digits must be odd."""
        error = (1 << (GUARD_BITS if odd else GUARD_BITS - 1)) + 1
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
