"""Counts the points of an ordinary binary curve from its canonical lift.

Mestre's arithmetic-geometric mean converges to that lift. In Gaudry's form (2002) its limit is the
x that is b modulo 2 and has (x + 2y + 8xy)^2 + y + 4xy = 0, where y is the Frobenius image of x.
The norm of 1/(1 + 4x) is then an eigenvalue of the curve's Frobenius map.
"""

from functools import lru_cache

from . import gf2
from .unramified import Poly, Unramified, cut, cuts, lifted, solve

_ring = lru_cache(maxsize=2)(Unramified)  # a search counts many curves over one field


def frobenius_trace(modulus: int, b: int) -> int:
    """The t for which y^2 + xy = x^3 + b has 2^m + 1 - t points."""
    m = gf2.degree(modulus)
    bits = (m + 1) // 2  # with the norm's two more, enough to settle t within Hasse's bound
    ring, size = _ring(modulus, bits), 4 << bits
    norm = ring.norm(_limit(ring, b, bits), bits)
    return (pow(norm, -1, size) + (norm << m) + size // 2) % size - size // 2


def _limit(ring: Unramified, b: int, bits: int) -> Poly:
    """The limit x of the AGM to `bits` bits, by Newton's method."""
    if bits == 1:
        return lifted(b)
    half, rest = (bits + 1) // 2, bits // 2
    x = _limit(ring, b, half)
    y = ring.frobenius(x, bits)
    xy = ring.multiply(x, y, bits)
    s = x + 2 * y + 8 * xy
    error = (ring.multiply(s, s, bits) + y + 4 * xy) // (1 << half)

    s, y = cut(s, rest), cut(y, rest)
    by_x = 2 * ring.multiply(s, 1 + 8 * y, rest) + 4 * y
    over_by_y = ring.invert(ring.multiply(1 + 4 * x, 1 + 4 * s, rest), rest)
    slope = cuts(ring.multiply(by_x, over_by_y, rest))  # even, which leaves the Frobenius map

    def linear(step: Poly, bits: int) -> Poly:
        return ring.reduce(step.inflate(2) + slope(bits) * step, bits)

    target = ring.multiply(-error, over_by_y, rest)
    return x + solve(linear, ring.square_root, target, rest) * (1 << half)
