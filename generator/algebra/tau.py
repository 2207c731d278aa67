"""The ring Z[tau], where tau^2 = mu tau - 2 is the Frobenius map of a Koblitz curve."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache


@dataclass(unsafe_hash=True, slots=True)  # freezing would triple the time to make one
class Tau:
    """x + y tau."""

    x: int
    y: int
    mu: int

    def __bool__(self) -> bool:
        return bool(self.x or self.y)

    def __add__(self, other: Tau) -> Tau:
        return Tau(self.x + other.x, self.y + other.y, self.mu)

    def __neg__(self) -> Tau:
        return Tau(-self.x, -self.y, self.mu)

    def __sub__(self, other: Tau) -> Tau:
        return Tau(self.x - other.x, self.y - other.y, self.mu)

    def __mul__(self, other: Tau) -> Tau:
        x, y = other.x, other.y
        return Tau(self.x * x - 2 * self.y * y, self.x * y + self.y * (x + self.mu * y), self.mu)

    def __floordiv__(self, other: Tau) -> Tau:
        """The quotient that leaves the remainder of least norm."""
        scaled, norm = self * other.conjugate, other.norm
        x, y = scaled.x // norm, scaled.y // norm
        near = (Tau(x + i, y + j, self.mu) for i in range(-1, 3) for j in range(2))
        return min(near, key=lambda q: (self - q * other).norm)

    def __mod__(self, other: Tau) -> Tau:
        return self - (self // other) * other

    @property
    def conjugate(self) -> Tau:
        return Tau(self.x + self.mu * self.y, -self.y, self.mu)

    @property
    def norm(self) -> int:
        return self.x**2 + self.mu * self.x * self.y + 2 * self.y**2


def trace_of(a: int) -> int:
    """mu, for the curve y^2 + xy = x^3 + ax^2 + 1."""
    return 1 if a else -1


@cache
def power(mu: int, exponent: int) -> Tau:
    """tau^exponent."""
    if exponent < 2:
        return Tau(1 - exponent, exponent, mu)
    return power(mu, exponent // 2) * power(mu, exponent - exponent // 2)


@cache
def annihilator(mu: int, m: int, order: int) -> Tau:
    """delta: the element of norm `order` that maps the subgroup of that order to the identity.

    `order` is an odd prime that divides the number of points exactly once. Where the cofactor is
    2 or 4 this is (tau^m - 1)/(tau - 1), up to sign.
    """
    a, b = power(mu, m) - power(mu, 0), Tau(order, 0, mu)
    while b:
        a, b = b, a % b
    return a
