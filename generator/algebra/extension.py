"""Arithmetic in GF(p)[x]/(x^m - omega), and on elliptic curves over it.

An element is one integer, with each coefficient in a whole number of bytes, the constant term
lowest. That is its byte encoding, read as a number.
"""

from collections.abc import Iterable
from functools import cached_property, reduce
from itertools import count
from typing import TYPE_CHECKING

from .affine import Point, double_and_add

if TYPE_CHECKING:
    from .towers import Tower


def signed(residue: int, p: int) -> int:
    """The representative modulo p of least absolute value."""
    return (residue + p // 2) % p - p // 2


def folds_quickly(p: int) -> bool:
    n, c = nearest_power(p)
    return 2 * abs(c).bit_length() <= n + 1


def montgomery_shift(p: int) -> int:
    """log2 of Montgomery's R: the width of the narrowest hardware multiplier that takes p."""
    return next(bits for bits in (32, 52, 64) if not p >> bits)


class Extension:
    tower: "Tower | None" = None  # in place of the binomial

    def __init__(self, p: int, degree: int, omega: int) -> None:
        self.p, self.degree, self.omega = p, degree, omega
        self.size: int = p**degree
        self.top_root = p if degree > 1 else 2  # the first index that lies in no smaller field
        self.stride = p.bit_length() + -p.bit_length() % 8

    def element(self, coefficients: Iterable[int]) -> int:
        """The element with these coefficients, reduced modulo p, the constant term first."""
        return sum(c % self.p << self.stride * i for i, c in enumerate(coefficients))

    def coefficients(self, a: int) -> list[int]:
        return [a >> self.stride * i & (1 << self.stride) - 1 for i in range(self.degree)]

    def numbered(self, index: int) -> int:
        """The element whose coefficients are the digits of `index` in base p."""
        return self.element(index // self.p**i for i in range(self.degree))

    def add(self, a: int, b: int, sign: int = 1) -> int:
        pairs = zip(self.coefficients(a), self.coefficients(b), strict=True)
        return self.element(x + sign * y for x, y in pairs)

    def subtract(self, a: int, b: int) -> int:
        return self.add(a, b, -1)

    def multiply(self, a: int, b: int) -> int:
        """a*b, as one integer product (Kronecker substitution)."""
        m, width = self.degree, 2 * self.stride + self.degree.bit_length()
        x, y = (sum(c << width * i for i, c in enumerate(self.coefficients(e))) for e in (a, b))
        high, low = divmod(x * y, 1 << width * m)
        ones, starts = (1 << width) - 1, range(0, width * m, width)
        return self.element((low >> at & ones) + self.omega * (high >> at & ones) for at in starts)

    def power(self, a: int, exponent: int) -> int:
        result = 1
        for bit in f"{exponent:b}":
            result = self.multiply(result, result)
            result = self.multiply(result, a) if bit == "1" else result
        return result

    def conjugation(self, power: int) -> list[tuple[int, int]]:
        """For each j, the i and the factor with (x^j)^(p^power) = factor x^i."""
        places = (divmod(j * self.p**power, self.degree) for j in range(self.degree))
        return [(i, pow(self.omega, laps % (self.p - 1), self.p)) for laps, i in places]

    def frobenius(self, a: int, power: int = 1) -> int:
        moved = zip(self._conjugations[power % self.degree], self.coefficients(a), strict=True)
        return self.element(c for _, c in sorted((i, c * factor) for (i, factor), c in moved))

    def invert(self, a: int) -> int:
        """1/a, or 0 for 0."""
        others = reduce(self.multiply, (self.frobenius(a, i) for i in range(1, self.degree)), 1)
        return a and self.multiply(others, pow(self.multiply(a, others), -1, self.p))

    def sign(self, a: int) -> int:
        """The parity of the lowest coefficient that is not 0: sgn0 of RFC 9380."""
        return next(filter(None, self.coefficients(a)), 0) % 2

    @cached_property
    def two_adicity(self) -> int:
        return ((self.size - 1) & (1 - self.size)).bit_length() - 1

    @cached_property
    def root_of_unity(self) -> int:
        """An element of order 2^two_adicity."""
        # In an extension of even degree, every element of the field below is a square.
        candidates = map(self.numbered, count(self.top_root))
        powers = (self.power(c, self.size >> self.two_adicity) for c in candidates)
        return next(z for z in powers if self.power(z, 1 << self.two_adicity - 1) != 1)

    def sqrt(self, a: int) -> int | None:
        """The root of sign 0, if there is one (Tonelli and Shanks)."""
        half = self.power(a, self.size >> self.two_adicity + 1)
        root, unit = self.multiply(half, a), self.root_of_unity
        error = self.multiply(root, half)
        for i in reversed(range(self.two_adicity - 1)):
            fix, unit = unit, self.multiply(unit, unit)
            if self.power(error, 1 << i) != 1:
                root, error = self.multiply(root, fix), self.multiply(error, unit)
        if self.multiply(root, root) != a:
            return None
        return self.subtract(0, root) if self.sign(root) else root

    def combine(self, operator: str, a: int, b: int) -> int:
        """Applies one of the formulas' operators: + - * / or ^ (a power)."""
        rules = {"+": self.add, "-": self.subtract, "^": self.power}
        return rules.get(operator, self.multiply)(a, self.invert(b) if operator == "/" else b)

    @cached_property
    def _conjugations(self) -> list[list[tuple[int, int]]]:
        return [self.conjugation(power) for power in range(self.degree)]


class Weierstrass:
    """Affine arithmetic on y^2 = x^3 + ax + b."""

    def __init__(self, field: Extension, a: int, b: int) -> None:
        self.field, self.a, self.b = field, a, b
        self.constants = {"a": a, "b": b}

    def cubic(self, x: int) -> int:
        f = self.field
        return f.add(f.multiply(x, f.add(f.multiply(x, x), self.a)), self.b)

    def contains(self, x: int, y: int) -> bool:
        return self.field.multiply(y, y) == self.cubic(x)

    def lift(self, x: int, sign: int) -> Point:
        y = self.field.sqrt(self.cubic(x))
        return None if y is None else (x, self.field.subtract(0, y) if sign else y)

    def negate(self, p: Point) -> Point:
        return p and (p[0], self.field.subtract(0, p[1]))

    def frobenius(self, p: Point, times: int = 1) -> Point:
        return p and (self.field.frobenius(p[0], times), self.field.frobenius(p[1], times))

    def add(self, p: Point, q: Point) -> Point:
        if p is None or q is None:
            return p or q
        if p == self.negate(q):
            return None
        f, (x1, y1), (x2, y2) = self.field, p, q
        rise, run = f.subtract(y1, y2), f.subtract(x1, x2)
        if p == q:
            rise, run = f.add(f.multiply(3, f.multiply(x1, x1)), self.a), f.add(y1, y1)
        slope = f.multiply(rise, f.invert(run))
        x3 = f.subtract(f.multiply(slope, slope), f.add(x1, x2))
        return x3, f.subtract(f.multiply(slope, f.subtract(x1, x3)), y1)

    def multiply(self, k: int, p: Point) -> Point:
        return double_and_add(self, k, p)


def nearest_power(p: int) -> tuple[int, int]:
    """n and c, with p = 2^n - c."""
    n = min((p.bit_length() - 1, p.bit_length()), key=lambda n: abs((1 << n) - p))
    return n, (1 << n) - p
