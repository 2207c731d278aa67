"""Finds the isomorphism between two polynomial bases of one binary field."""

from functools import cache, reduce
from itertools import count
from math import gcd
from operator import xor
from random import Random
from typing import NamedTuple

from . import gf2, linear
from .gf2 import Residues
from .linear import Matrix

# Beyond these limits, a Gauss period is slower than Berlekamp's algorithm.
MOST_TERMS, LARGEST_EXTENSION = 200, 7


@cache
def change_of_basis(source: int, target: int) -> Matrix:
    """Sends z to the least root of the modulus `source` in the field modulo `target`."""
    field = Residues(target)
    kind = _cheapest_period(field.degree)
    root = _root_by_periods(source, field, kind) if kind else _root_by_traces(source, field)
    return linear.substitution(target, min(field.conjugates(root)), field.degree)


def _root_by_periods(modulus: int, field: Residues, kind: "_Period") -> int:
    """Rains's method: a Gauss period, and so its normal basis, is the same in both fields."""
    theirs, ours = (f.conjugates(_period(f, kind)) for f in (Residues(modulus), field))
    return linear.apply(ours, linear.inverse(theirs)[1])


class _Period(NamedTuple):
    """A Gauss period: the sum of `terms` roots of unity of order `prime`."""

    terms: int
    prime: int
    extension: int  # the degree, over GF(2^m), of the field that has those roots


def _cheapest_period(m: int) -> _Period | None:
    """The Gauss period of GF(2^m) that is quickest to compute. There is none if 8 divides m."""

    def cost(kind: _Period) -> int:
        return kind.extension * (m * kind.extension + 2 * kind.terms * kind.prime.bit_length())

    found = []
    for terms in range(1, MOST_TERMS):
        prime = m * terms + 1
        if gcd(terms, m) == 1 and all(prime % d for d in range(2, int(prime**0.5) + 1)):
            order = next(
                (d for d in range(1, m * LARGEST_EXTENSION + 1) if pow(2, d, prime) == 1), 1
            )
            if order % m == 0:
                found.append(_Period(terms, prime, order // m))
    return min(found, key=cost, default=None)


def _period(field: Residues, kind: _Period) -> int:
    above, prime = _Extension(field, kind.extension), kind.prime
    cofactor = ((1 << field.degree * kind.extension) - 1) // prime
    powers = (above.power(above.pack([seed, 1]), cofactor) for seed in count(2))
    root = next(power for power in powers if power > 1)
    subgroup = (k for k in range(1, prime) if pow(k, kind.terms, prime) == 1)
    return reduce(xor, (above.power(root, k) for k in subgroup))


def _root_by_traces(modulus: int, field: Residues) -> int:
    """Berlekamp's algorithm, which is far slower: Tr(beta x) is 0 on about half of the roots."""
    ring, m = _Polynomials(field), field.degree
    terms = [gf2.exponents(power) for power in Residues(modulus).conjugates(2)]
    factor = ring.pack([modulus >> e & 1 for e in range(m + 1)])
    random = Random(0)
    while ring.degree(factor) > 1:
        trace, beta = [0] * m, random.getrandbits(m)
        for exponents in terms:
            for e in exponents:
                trace[e] ^= beta
            beta = field.square(beta)
        common = ring.gcd(factor, ring.pack(trace))
        factor = common if ring.degree(common) else factor
    lead, constant = divmod(factor, 1 << ring.width)
    return field.multiply(constant, field.invert(lead))


class _Polynomials:
    """Polynomials over the field, each packed in one integer so that a row is scaled at once."""

    def __init__(self, field: Residues) -> None:
        self.field, self.width = field, 2 * field.degree
        self.low = self.pack([(1 << field.degree) - 1] * (field.degree + 1))

    def pack(self, coefficients: list[int]) -> int:
        return sum(c << i * self.width for i, c in enumerate(coefficients))

    def degree(self, a: int) -> int:
        return gf2.degree(a) // self.width

    def gcd(self, a: int, b: int) -> int:
        f = self.field
        while b:
            inverse = f.invert(b >> self.degree(b) * self.width)
            while (gap := self.degree(a) - self.degree(b)) >= 0:
                row = gf2.multiply(f.multiply(a >> self.degree(a) * self.width, inverse), b)
                a ^= self.reduced(row) << gap * self.width
            a, b = b, a
        return a

    def reduced(self, row: int) -> int:
        """Reduces every coefficient of a packed product modulo the field's polynomial."""
        f, m = self.field, self.field.degree
        quotient = gf2.multiply(row >> m & self.low, f.reciprocal) >> m & self.low
        return row ^ gf2.multiply(quotient, f.modulus)


class _Extension(_Polynomials):
    """An extension of the field, of a degree coprime to the field's own.

    Its modulus is irreducible over GF(2), and so stays irreducible over the field.
    """

    def __init__(self, field: Residues, degree: int) -> None:
        super().__init__(field)
        self.length, self.low = degree * self.width, self.pack([(1 << field.degree) - 1] * degree)
        modulus = next(filter(gf2.is_irreducible, count(1 << degree | 1, 2)))
        self.tail = self.pack([modulus >> e & 1 for e in range(degree)])

    def reduced(self, row: int) -> int:
        while top := row >> self.length:
            row ^= top << self.length ^ gf2.multiply(top, self.tail)
        return super().reduced(row)

    def power(self, a: int, exponent: int) -> int:
        result = 1
        for bit in f"{exponent:b}":
            result = self.reduced(gf2.square(result))
            if bit == "1":
                result = self.reduced(gf2.multiply(result, a))
        return result
