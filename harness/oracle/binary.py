"""The reference model of binary fields and their curves."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property, reduce
from itertools import product
from math import isqrt
from operator import xor

from fieldsmith.harness.oracle.common import Field, Group, Point


def _multiples(a: int, bits: int) -> list[int]:
    """The carry-less product of `a` with every polynomial of so many bits."""
    table = [0]
    for i in range(bits):
        table += [entry ^ (a << i) for entry in table]
    return table


class BinaryField(Field):
    toy_count = 1 << 17

    def __init__(self, modulus: int) -> None:
        self.modulus = self.seed = modulus
        self.m = modulus.bit_length() - 1
        self.size, self.count = (self.m + 7) // 8, 1 << self.m
        self._cancels = {multiple >> self.m: multiple for multiple in _multiples(modulus, 8)}

    def numbered(self, index: int) -> int:
        return index

    def contains(self, a: int) -> bool:
        return a < self.count

    def edge_values(self) -> list[int]:
        ones = (1 << self.m) - 1
        top, tail = 1 << self.m - 1, self.modulus & ones
        # Full words and evenly spaced bits make the most carries in an integer multiplier.
        patterns = [((1 << 8 * self.m) - 1) // period for period in (3, 15, 255)]
        words = [(1 << 64) - 1, 1 << 63, 1 << 64, ones >> 64 << 64]
        values = [0, 1, 2, 3, top, top | 1, tail, ones, ones - 1, ones >> 1, *patterns, *words]
        return list(dict.fromkeys(a & ones for a in values))

    def unreduced(self, a: int) -> list[int]:
        excesses = (self.modulus, *(1 << bit for bit in range(self.m, 8 * self.size)))
        return [a ^ excess for excess in excesses if excess < 256**self.size]

    def add(self, a: int, b: int) -> int:
        return a ^ b

    def mul(self, a: int, b: int) -> int:
        """Horner's rule on the bytes of b."""
        table, cancels, m = _multiples(a, 4), self._cancels, self.m
        r = 0
        for byte in b.to_bytes(self.size):
            r = (r << 8) ^ (table[byte >> 4] << 4) ^ table[byte & 15]
            r ^= cancels[r >> m]
        return r

    def frobenius(self, a: int, times: int) -> int:
        for _ in range(times % self.m):
            a = self.sqr(a)
        return a

    def inv(self, a: int) -> int:
        """Euclid's algorithm; 0 gives 0."""
        u, v, g, h = a, self.modulus, 1, 0
        while u > 1:
            shift = u.bit_length() - v.bit_length()
            if shift < 0:
                u, v, g, h, shift = v, u, h, g, -shift
            u ^= v << shift
            g ^= h << shift
        return g if a else 0

    def sqrt(self, a: int) -> int:
        return self._square_roots.preimage(a)[0]

    def solve(self, c: int) -> int | None:
        """The root of r^2 + r = c whose encoding ends in a 0 bit, if there is one."""
        root, remainder = self._quadratic_roots.preimage(c)
        return None if remainder else root ^ (self.written(root) & 1)

    def trace(self, a: int) -> int:
        """By Hilbert's theorem 90."""
        return int(self.solve(a) is None)

    @cached_property
    def powers(self) -> list[int]:
        """z^0 to z^(2m-2)."""
        powers = [1]
        for _ in range(2 * self.m - 2):
            shifted = powers[-1] << 1
            powers.append(min(shifted, shifted ^ self.modulus))
        return powers

    @cached_property
    def _square_roots(self) -> "Echelon":
        return Echelon(self.powers[::2])

    @cached_property
    def _quadratic_roots(self) -> "Echelon":
        return Echelon([square ^ (1 << i) for i, square in enumerate(self.powers[::2])])


class Echelon:
    """Gaussian elimination, for the linear map that takes z^i to `images[i]`."""

    def __init__(self, images: list[int]) -> None:
        self._rows: dict[int, tuple[int, int]] = {}
        for i, image in enumerate(images):
            source, remainder = self.preimage(image)
            if remainder:
                self._rows[remainder.bit_length()] = (source ^ (1 << i), remainder)

    def preimage(self, value: int) -> tuple[int, int]:
        """A source, and what is left of `value` after its image."""
        source = 0
        while row := self._rows.get(value.bit_length()):
            source ^= row[0]
            value ^= row[1]
        return source, value


def combination(images: Sequence[int], bits: int) -> int:
    """The sum of `images[i]` for each bit i that is set."""
    return reduce(xor, (image for i, image in enumerate(images) if bits >> i & 1), 0)


@cache
def field_of(modulus: int) -> BinaryField:
    return BinaryField(modulus)


class BinaryGroup(Group):
    """y^2 + xy = x^3 + ax^2 + b."""

    field: BinaryField

    def neg(self, p: Point) -> Point:
        return p and (p[0], p[0] ^ p[1])

    def add(self, p: Point, q: Point) -> Point:
        if p is None or q is None:
            return p or q
        if p == self.neg(q):
            return None
        f, (x1, y1), (x2, y2) = self.field, p, q
        slope = x1 ^ f.mul(y1, f.inv(x1)) if p == q else f.mul(y1 ^ y2, f.inv(x1 ^ x2))
        x3 = f.sqr(slope) ^ slope ^ x1 ^ x2 ^ self.curve.a
        return x3, f.mul(slope, x1 ^ x3) ^ x3 ^ y1

    def lift(self, x: int) -> Point:
        """A point of the whole curve with this x, or None."""
        f = self.field
        if x == 0:
            return 0, f.sqrt(self.curve.b)
        root = f.solve(x ^ self.curve.a ^ f.mul(self.curve.b, f.inv(f.sqr(x))))
        return None if root is None else (x, f.mul(x, root))

    def sign(self, x: int, y: int) -> int:
        return self.field.written(self.field.mul(y, self.field.inv(x))) & 1

    def torsion(self, xs: Sequence[int]) -> list[Point]:
        f, h = self.field, self.curve.cofactor
        points = [self.lift(0), self.lift(f.sqrt(f.sqrt(self.curve.b)))]  # of orders 2 and 4
        if h > 4:
            lifted = list(filter(None, map(self.lift, xs)))[:3]
            found = [self.mul(self.curve.order, p) for p in lifted]
            # Multiplying by a power of two leaves the odd part, which no trace can detect.
            points += [*found, *(self.mul(h & -h, t) for t in found)]
        return list(filter(None, points))

    def frobenius_scalars(self) -> Iterator[tuple[int, Point]]:
        if self.curve.is_koblitz:
            yield from self._tau_adic_doublings()
        elif self.field.m % 2 == 0 and self.curve.order % 4 == 1:
            yield from self._gaussian_extremes()

    def _gaussian_extremes(self) -> Iterator[tuple[int, Point]]:
        """On a GLS curve, scalars whose halves are 0, equal or as long as can be."""
        n = self.curve.order
        root = next(r for c in range(2, n) if (r := pow(c, n // 4, n)) ** 2 % n == n - 1)
        long = isqrt(n // 2)
        for x, y in product((0, 1, 2, long, -long), (1, -1, 2, long, -long)):
            yield (k := (x + y * root) % n), self.mul_base(k)

    def _tau_adic_doublings(self) -> Iterator[tuple[int, Point]]:
        """Pairs (k, kG) with k = 2 alpha tau^j, for each small odd alpha in Z[tau].

        The last addition of a windowed loop adds some alpha tau^j P, where j is 0 or the start of
        the top segment. It is a doubling when the scalar is twice that.
        """
        m, n, a = self.field.m, self.curve.order, self.curve.a
        image = self.frobenius(self.generator)
        mu, tau = 2 * a - 1, self._eigenvalue()
        digits = -(-(m + 2 + a) // 4)
        for j in (4 * -(-digits // segments) * (segments - 1) for segments in (1, 2, 4, 8)):
            p, q = self.frobenius(self.generator, j), self.frobenius(image, j)
            for x, y in product(range(-5, 6, 2), range(-3, 4)):
                if x * x + mu * x * y + 2 * y * y <= 16:
                    k = 2 * (x + y * tau) * pow(tau, j, n) % n
                    yield k, self.add(self.mul(2 * x, p), self.mul(2 * y, q))

    def _eigenvalue(self) -> int:
        """The integer by which the Frobenius map multiplies the subgroup."""
        n, mu = self.curve.order, 2 * self.curve.a - 1
        x, y = 1, 0
        for _ in range(self.field.m):
            x, y = -2 * y, x + mu * y
        if y % n:  # tau^m = x + y tau fixes every point
            return (1 - x) * pow(y, -1, n) % n
        return next(k for k in range(n) if self.mul_base(k) == self.frobenius(self.generator))
