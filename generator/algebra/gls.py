"""The endomorphism psi of a binary GLS curve (Hankerson, Karabina and Menezes, 2009).

Over GF(q^2), with b in GF(q) and a of trace 1, psi(x, y) = (x^q, y^q + shear x^q) keeps the curve,
where shear^2 + shear = a + a^q. Its square is -1, so a scalar splits as a Gaussian integer.
"""

from functools import cache
from itertools import count
from math import isqrt
from typing import NamedTuple

from . import linear
from .affine import AffineCurve
from .gf2 import Residues
from .phi import Lattice


class Endomorphism(NamedTuple):
    shear: int
    lattice: Lattice  # of the x + y psi that send the subgroup to the identity


@cache
def is_gls(modulus: int, a: int, b: int) -> bool:
    f = Residues(modulus)
    if f.degree % 2 or f.square(b, f.degree // 2) != b:
        return False
    return (a & linear.trace_mask(modulus)).bit_count() % 2 == 1


@cache
def endomorphism(modulus: int, a: int, b: int, order: int, g: tuple[int, int]) -> Endomorphism:
    curve = AffineCurve(modulus, a, b)
    f, half = curve.field, curve.field.degree // 2
    shear = linear.apply(linear.quadratic_solver(modulus), a ^ f.square(a, half))
    x, y = (f.square(c, half) for c in g)
    image, (u, v) = (x, y ^ f.multiply(shear, x)), _two_squares(order)
    if curve.add(curve.multiply(u, g), curve.multiply(v, image)):
        v = -v
    # A lattice is that of x^2 - t x + p, which is (p - 1) - t psi where x^2 = -1.
    return Endomorphism(shear, Lattice(u + 1, -v, 4))


def _two_squares(prime: int) -> tuple[int, int]:
    """u and v with u^2 + v^2 = prime, by Hermite and Serret's method."""
    roots = (pow(c, prime // 4, prime) for c in count(2))
    u, v = prime, next(root for root in roots if root * root % prime == prime - 1)
    while v > isqrt(prime):
        u, v = v, u % v
    return v, isqrt(prime - v * v)
