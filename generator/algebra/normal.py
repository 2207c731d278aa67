"""Gaussian normal bases of GF(2^m): their multiplication tables and changes of basis.

The basis is the conjugates of beta. As in FIPS 186-4, beta's coefficient is the top bit.
"""

from functools import cache, cached_property, reduce
from itertools import accumulate
from math import gcd
from operator import xor

from . import linear
from .gf2 import Residues
from .isomorphism import change_of_basis


def exists(m: int, kind: int) -> bool:
    """Whether GF(2^m) has a Gaussian normal basis of type `kind`."""
    p = m * kind + 1
    if p < 3 or any(p % d == 0 for d in range(2, int(p**0.5) + 1)):
        return False
    order = next(d for d in range(1, p) if (p - 1) % d == 0 and pow(2, d, p) == 1)
    return gcd((p - 1) // order, m) == 1


class Periods:
    """The multiplication table of a Gaussian normal basis.

    beta is the sum of alpha^k over k in K, where alpha is a p-th root of unity and K is the
    subgroup of order `kind` modulo p.
    """

    def __init__(self, m: int, kind: int) -> None:
        self.m, self.kind, self.p = m, kind, m * kind + 1
        self.subgroup = [k for k in range(1, self.p) if pow(k, kind, self.p) == 1]
        self.cosets = [[(k << i) % self.p for k in self.subgroup] for i in range(m)]
        self.index = {k: i for i, coset in enumerate(self.cosets) for k in coset}  # J(k)

    def bit(self, i: int) -> int:
        """The bit that holds the coefficient of beta^(2^i)."""
        return self.m - 1 - i % self.m

    @cached_property
    def pairs(self) -> list[tuple[int, int]]:
        """The (i, j) whose a_i b_j sum to c_0. An odd type also adds each a_i b_(i + m/2)."""
        return [(self.index[k + 1], self.index[self.p - k]) for k in range(1, self.p - 1)]

    @cached_property
    def rows(self) -> list[list[int]]:
        """For each i, the j that it is paired with an odd number of times."""
        found: list[set[int]] = [set() for _ in range(self.m)]
        for i, j in self.pairs:
            found[i] ^= {j}
        return [sorted(row) for row in found]

    @cached_property
    def times_beta(self) -> linear.Matrix:
        # alpha^0 comes once for each member of K, and 1 is all ones.
        terms = {k: 1 << self.bit(i) for k, i in self.index.items()}
        terms[self.p] = (1 << self.m) - 1 if self.kind % 2 else 0
        return tuple(reduce(xor, (terms[k + 1] for k in coset)) for coset in reversed(self.cosets))

    @property
    def complexity(self) -> int:
        """The number of terms in each coefficient of a product."""
        return sum(image.bit_count() for image in self.times_beta)

    @cached_property
    def minimal_polynomial(self) -> int:
        one, step = (1 << self.m) - 1, self.times_beta
        *lower, top = accumulate(range(self.m), lambda x, _: linear.apply(step, x), initial=one)
        return 1 << self.m | linear.apply(linear.inverse(tuple(lower)), top)


periods = cache(Periods)


def least_beta(modulus: int, kind: int) -> int:
    """The least of beta's m conjugates. All of them give the same multiplication table."""
    return change_of_basis(periods(modulus.bit_length() - 1, kind).minimal_polynomial, modulus)[1]


@cache
def to_polynomial(modulus: int, beta: int) -> linear.Matrix:
    return Residues(modulus).conjugates(beta)[::-1]


@cache
def from_polynomial(modulus: int, beta: int) -> linear.Matrix:
    return linear.inverse(to_polynomial(modulus, beta))
