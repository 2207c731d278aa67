"""The map between two polynomial bases of one field."""

from functools import cache
from itertools import accumulate
from random import Random

from . import gf2
from .gf2 import Residues
from .linear import Matrix


@cache
def change_of_basis(source: int, target: int) -> Matrix:
    """Sends z to the least root of the modulus `source` in the field modulo `target`."""
    field = Residues(target)
    conjugates = accumulate(
        range(field.degree - 1), lambda t, _: field.square(t), initial=_root(source, field)
    )
    powers = [min(conjugates)] * (field.degree - 1)
    return tuple(accumulate(powers, field.multiply, initial=1))


def _root(modulus: int, field: Residues) -> int:
    """Berlekamp's trace algorithm: Tr(beta x) is 0 on about half of the roots."""
    ring, source, m = _Polynomials(field), Residues(modulus), field.degree
    powers = accumulate(range(m - 1), lambda x, _: source.square(x), initial=2)
    terms = [gf2.exponents(power) for power in powers]  # of each x^(2^i)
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
        f, m = self.field, self.field.degree
        while b:
            inverse = f.invert(b >> self.degree(b) * self.width)
            while (gap := self.degree(a) - self.degree(b)) >= 0:
                row = gf2.multiply(f.multiply(a >> self.degree(a) * self.width, inverse), b)
                quotient = gf2.multiply(row >> m & self.low, f.reciprocal) >> m & self.low
                a ^= (row ^ gf2.multiply(quotient, f.modulus)) << gap * self.width
            a, b = b, a
        return a
