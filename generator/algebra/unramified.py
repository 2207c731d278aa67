"""The unramified extension of the 2-adic integers that lifts GF(2^m), for point counting.

The modulus is Teichmüller's lift of the field's, so that the Frobenius map takes z to z^2. That,
and solving by halves, are Harley's (2002). The norm is by Satoh, Skjernaa and Taguchi (2003).
"""

from collections.abc import Callable
from functools import cache
from math import isqrt
from typing import Any

import flint

from . import gf2

Poly = Any  # FLINT's fmpz_poly


def lifted(a: int) -> Poly:
    """A polynomial over GF(2) as an integer polynomial, with coefficients 0 and 1."""
    return flint.fmpz_poly([a >> i & 1 for i in range(a.bit_length())])


def cut(a: Poly, bits: int) -> Poly:
    return a % (1 << bits)


def cuts(a: Poly) -> Callable[[int], Poly]:
    """A cached function that gives a to any precision."""
    return cache(lambda bits: cut(a, bits))


def solve(
    linear: Callable[[Poly, int], Poly], undo: Callable[[Poly], Poly], c: Poly, bits: int
) -> Poly:
    """The x with linear(x) = c, to so many bits. `undo` inverts `linear` modulo 2."""
    if bits == 1:
        return undo(cut(c, 1))
    half = (bits + 1) // 2
    low = solve(linear, undo, cut(c, half), half)
    rest = (c - linear(low, bits)) // (1 << half)
    return low + solve(linear, undo, rest, bits - half) * (1 << half)


class Unramified:
    """Each operation is told how many bits of its result must be right, up to `bits`."""

    def __init__(self, modulus: int, bits: int) -> None:
        self.degree = m = gf2.degree(modulus)
        lift = _teichmuller(modulus, bits)
        self._modulus, self._reciprocal = cuts(lift), cuts(_reciprocal(lift, bits))
        self._root_of_z = lifted(gf2.Residues(modulus).square(2, m - 1))

    def reduce(self, a: Poly, bits: int) -> Poly:
        """Barrett's method, for a degree below 2m."""
        m = self.degree
        quotient = cut((cut(a.right_shift(m), bits) * self._reciprocal(bits)).right_shift(m), bits)
        return cut((a - quotient * self._modulus(bits)).truncate(m), bits)

    def multiply(self, a: Poly, b: Poly, bits: int) -> Poly:
        return self.reduce(a * b, bits)

    def frobenius(self, a: Poly, bits: int) -> Poly:
        return self.reduce(a.inflate(2), bits)

    def square_root(self, a: Poly) -> Poly:
        """The square root modulo 2, which undoes the Frobenius map there."""
        even, odd = _halves(a)
        return self.reduce(even + odd * self._root_of_z, 1)

    def invert(self, a: Poly, bits: int) -> Poly:
        """1/a by Newton's method, for an a that is 1 modulo 4."""
        if bits <= 2:
            return lifted(1)
        near = self.invert(a, (bits + 1) // 2)
        return self.multiply(near, 2 - self.multiply(cut(a, bits), near, bits), bits)

    def trace(self, a: Poly, bits: int) -> int:
        """The trace of a, by Euler's formula."""
        return int(self.multiply(a, self._modulus(bits).derivative(), bits)[self.degree - 1])

    def norm(self, x: Poly, bits: int) -> int:
        """The norm of 1 + 4x, as exp(trace(log)). It has two more bits of precision than x."""
        # Squaring 1 + 2^shift x brings it nearer to 1, which shortens the series.
        shift, size = 2 + isqrt(bits), 1 << bits
        for k in range(1, shift - 1):
            x = cut(x + self.multiply(x, x, bits) * (1 << k), bits)
        series = lifted(0)
        for i in range(bits // shift + 2, 0, -1):
            twos = i & -i
            coefficient = (-1 << shift) ** (i - 1) // twos * pow(i // twos, -1, size)
            series = self.multiply(series + coefficient % size, x, bits)
        return _exp(4 * self.trace(series, bits), bits + 2)


def _halves(a: Poly) -> tuple[Poly, Poly]:
    """a(z) = even(z^2) + z odd(z^2)."""
    coefficients = a.coeffs()
    return flint.fmpz_poly(coefficients[::2]), flint.fmpz_poly(coefficients[1::2])


def _teichmuller(modulus: int, bits: int) -> Poly:
    """The lift f whose roots are permuted by squaring: f(z^2) = +-f(z) f(-z)."""
    if bits == 1:
        return lifted(modulus)
    half, sign = (bits + 1) // 2, (-1) ** gf2.degree(modulus)
    f = _teichmuller(modulus, half)
    even, odd = map(cuts, _halves(f))

    def graeffe(g: Poly, bits: int) -> Poly:
        g_even, g_odd = _halves(g)
        return sign * (even(bits) * g_even - (odd(bits) * g_odd).left_shift(1))

    error = (graeffe(f, bits) - f) // (1 << half)
    step = solve(lambda g, bits: g - 2 * graeffe(g, bits), lambda c: c, error, bits - half)
    return f + step * (1 << half)


def _reciprocal(f: Poly, bits: int) -> Poly:
    """z^2m // f, by Newton's method on the reversed polynomial."""
    reverse, inverse, length = flint.fmpz_poly(f.coeffs()[::-1]), lifted(1), 1
    while length < f.length():
        length = min(2 * length, f.length())
        product = cut((reverse.truncate(length) * inverse).truncate(length), bits)
        inverse = cut((inverse * (2 - product)).truncate(length), bits)
    return flint.fmpz_poly([inverse[i] for i in reversed(range(length))])


def _exp(x: int, bits: int) -> int:
    """The 2-adic exponential of a multiple of 4. Term i of its series is a multiple of 2^i."""
    top = bottom = 1
    for i in range(bits, 0, -1):
        bottom *= i
        top = (bottom + x * top) % 4**bits
    twos = bottom & -bottom
    return top // twos * pow(bottom // twos, -1, 1 << bits) % (1 << bits)
