"""Affine arithmetic on y^2 + xy = x^3 + ax^2 + b, for checking specs and filling tables."""

from functools import cached_property
from typing import Protocol

from . import linear
from .gf2 import Residues

Point = tuple[int, int] | None  # None is the identity


class Law(Protocol):
    def add(self, p: Point, q: Point) -> Point: ...

    def negate(self, p: Point) -> Point: ...


def double_and_add(curve: Law, k: int, p: Point) -> Point:
    total = None
    for bit in f"{abs(k):b}":
        total = curve.add(total, total)
        if bit == "1":
            total = curve.add(total, p)
    return curve.negate(total) if k < 0 else total


class AffineCurve:
    def __init__(self, modulus: int, a: int, b: int) -> None:
        self.field, self.a, self.b = Residues(modulus), a, b

    @cached_property
    def constants(self) -> dict[str, int]:
        """The curve's constants, under the names that formulas use. c is the fourth root of b."""
        return {"a": self.a, "b": self.b, "c": self.field.square(self.b, self.field.degree - 2)}

    def contains(self, x: int, y: int) -> bool:
        f = self.field
        return f.multiply(y, y ^ x) == f.multiply(f.square(x), x ^ self.a) ^ self.b

    def lift(self, x: int, parity: int) -> Point:
        """The point with this nonzero x where y/x has constant term `parity`, if there is one."""
        f = self.field
        c = x ^ self.a ^ f.multiply(self.b, f.invert(f.square(x)))
        y = f.multiply(x, linear.apply(linear.quadratic_solver(f.modulus), c) ^ parity)
        return (x, y) if self.contains(x, y) else None

    def negate(self, p: Point) -> Point:
        return p and (p[0], p[0] ^ p[1])

    def frobenius(self, p: Point, times: int = 1) -> Point:
        return p and (self.field.square(p[0], times), self.field.square(p[1], times))

    def add(self, p: Point, q: Point) -> Point:
        if p is None or q is None:
            return p or q
        if p == self.negate(q):
            return None
        f = self.field
        (x1, y1), (x2, y2) = p, q
        if p == q:
            slope = x1 ^ f.multiply(y1, f.invert(x1))
        else:
            slope = f.multiply(y1 ^ y2, f.invert(x1 ^ x2))
        x3 = f.square(slope) ^ slope ^ x1 ^ x2 ^ self.a
        return x3, f.multiply(slope, x1 ^ x3) ^ x3 ^ y1

    def multiply(self, k: int, p: Point) -> Point:
        return double_and_add(self, k, p)
