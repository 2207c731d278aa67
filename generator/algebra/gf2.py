"""Polynomials over GF(2), as integers: bit i is the coefficient of z^i."""

from collections.abc import Iterable
from functools import reduce


def degree(a: int) -> int:
    """-1 for the zero polynomial."""
    return a.bit_length() - 1


def exponents(a: int) -> list[int]:
    """The exponents of a's terms, highest first."""
    digits = f"{a:b}"
    return [len(digits) - 1 - i for i, digit in enumerate(digits) if digit == "1"]


def from_exponents(terms: Iterable[int]) -> int:
    return sum(1 << e for e in terms)


def to_text(a: int) -> str:
    names = {0: "1", 1: "z"}
    return " + ".join(names.get(e, f"z^{e}") for e in exponents(a)) or "0"


def multiply(a: int, b: int) -> int:
    if a.bit_count() > b.bit_count():
        a, b = b, a
    product = 0
    if a.bit_count() < 32:
        while a:
            lowest = a & -a
            product ^= b * lowest
            a ^= lowest
        return product
    multiples = [0]
    for shift in range(4):
        multiples += [multiple ^ b << shift for multiple in multiples]
    for byte in a.to_bytes((a.bit_length() + 7) // 8):
        product = product << 8 ^ multiples[byte >> 4] << 4 ^ multiples[byte & 15]
    return product


def square(a: int) -> int:
    return int(f"{a:b}", 4)


def divide(a: int, b: int) -> tuple[int, int]:
    """Quotient and remainder."""
    quotient = 0
    while (gap := a.bit_length() - b.bit_length()) >= 0:
        quotient |= 1 << gap
        a ^= b << gap
    return quotient, a


def inverse_series(a: int, bits: int) -> int:
    """1/a modulo z^bits, for an a with a constant term."""
    inverse = 1
    for i in range(1, bits):
        inverse |= (multiply(inverse, a) >> i & 1) << i
    return inverse


def gcd(a: int, b: int) -> int:
    while b:
        a, b = b, divide(a, b)[1]
    return a


def is_irreducible(f: int) -> bool:
    """Rabin's test."""
    ring, power = Residues(f), 2
    for i in range(1, ring.degree):
        power = ring.square(power)
        if ring.degree % i == 0 and gcd(f, power ^ 2) != 1:
            return False
    return ring.square(power) == ring.reduce(2)


class Residues:
    """Arithmetic modulo a polynomial: a field when it is irreducible."""

    def __init__(self, modulus: int) -> None:
        self.modulus = modulus
        self.degree = degree(modulus)
        self.tail = modulus ^ 1 << self.degree
        self.reciprocal = divide(1 << 2 * self.degree, modulus)[0]

    def reduce(self, a: int) -> int:
        """a modulo the modulus, by Barrett's method, so that dense moduli are quick too."""
        while top := a >> self.degree:
            a ^= multiply(multiply(top, self.reciprocal) >> self.degree, self.modulus)
        return a

    def multiply(self, a: int, b: int) -> int:
        return self.reduce(multiply(a, b))

    def square(self, a: int, times: int = 1) -> int:
        for _ in range(times):
            a = self.reduce(square(a))
        return a

    frobenius = square

    def conjugates(self, a: int) -> tuple[int, ...]:
        """a, a^2, a^4 and so on, as many as the degree."""
        found = [a]
        while len(found) < self.degree:
            found.append(self.square(found[-1]))
        return tuple(found)

    def combine(self, operator: str, a: int, b: int) -> int:
        """Applies one of the formulas' operators: + - * / or ^ (a power)."""
        if operator == "^":
            return reduce(self.multiply, [a] * b)
        if operator in "+-":
            return a ^ b
        return self.multiply(a, self.invert(b) if operator == "/" else b)

    def invert(self, a: int) -> int:
        """1/a by the extended Euclidean algorithm, or 0 for 0."""
        u, v, g, h = a, self.modulus, 1, 0
        while u > 1:
            gap = u.bit_length() - v.bit_length()
            if gap < 0:
                u, v, g, h, gap = v, u, h, g, -gap
            u ^= v << gap
            g ^= h << gap
        return g if u else 0
