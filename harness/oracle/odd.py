"""The reference model of GF(p)[x]/(x^m - omega) and its curves."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import count
from operator import mul
from random import Random

from fieldsmith.generator.spec.model import OddCurve
from fieldsmith.harness.oracle.common import Field, Group, Point

# The powers of two that a kernel may divide by: a word, and the limbs of vector multipliers.
RADIXES = (32, 52, 64, 104)


class OddField(Field):
    toy_count = 1 << 13

    def __init__(self, p: int, m: int, omega: int) -> None:
        self.p, self.m, self.omega, self.count = p, m, omega, p**m
        self.seed, self._width = self.count + omega, 8 * ((p.bit_length() + 7) // 8)
        self.size = m * self._width // 8
        self._starts = range(0, 8 * self.size, self._width)
        self.sqrt = cache(self._sqrt)

    def join(self, coefficients: Iterable[int]) -> int:
        """The element with these coefficients, constant term first. They are reduced modulo p."""
        return sum([c % self.p << at for c, at in zip(coefficients, self._starts, strict=False)])

    def split(self, a: int) -> list[int]:
        ones = (1 << self._width) - 1
        return [a >> at & ones for at in self._starts]

    def numbered(self, index: int) -> int:
        return self.join(index // self.p**i for i in range(self.m))

    def contains(self, a: int) -> bool:
        return max(self.split(a)) < self.p

    def edge_values(self) -> list[int]:
        p, m = self.p, self.m
        near = [1, 2, p - 1, p - 2, p // 2, p // 2 + 1, (1 << p.bit_length() - 1) - 1]
        near += [c for bits in (31, 32, 52, 63) for c in ((1 << bits) - 1, 1 << bits) if c < p]
        # These are extreme once they are in Montgomery's form.
        near += [k * pow(2, -bits, p) for bits in RADIXES for k in (1, p - 1, (1 << 32) - 1)]
        values = [0, 1, self.join([2]), p - 1, *(self.join([c] * m) for c in near)]
        for top in (p - 1, *((p - 1) * pow(2, -bits, p) for bits in RADIXES[:3])):
            # Karatsuba's differences are greatest between a full part and an empty one.
            values += [self.join([top] * (m // 2)), self.join([0] * (m // 2) + [top] * m)]
            values += [self.join([0, top] * m)]
        return list(dict.fromkeys([*values, 1 << self._starts[-1], p - 1 << self._starts[-1]]))

    def unreduced(self, a: int) -> list[int]:
        found, limit = [], 1 << self._width
        for c, at in zip(self.split(a), self._starts, strict=True):
            others = (c + self.p, self.p, limit - 1, c | limit >> 1)
            found += [a + (other - c << at) for other in others if self.p <= other < limit]
        return list(dict.fromkeys(found))

    def add(self, a: int, b: int) -> int:
        return self.join(x + y for x, y in zip(self.split(a), self.split(b), strict=True))

    def sub(self, a: int, b: int) -> int:
        return self.join(x - y for x, y in zip(self.split(a), self.split(b), strict=True))

    def mul(self, a: int, b: int) -> int:
        return self.join(self._product(self.split(a), self.split(b)))

    def power(self, a: int, exponent: int) -> int:
        result, base = self.split(1), self.split(a)
        for bit in f"{exponent:b}":
            result = self._product(result, result)
            if bit == "1":
                result = self._product(result, base)
        return self.join(result)

    def inv(self, a: int) -> int:
        """Euclid's algorithm, which keeps u = ga and v = ha."""
        p, u, v = self.p, self.split(a), [-self.omega, *[0] * (self.m - 1), 1]
        g, h = [1] + [0] * self.m, [0] * (self.m + 1)
        while a:
            while not u[-1]:
                u.pop()
            if len(u) == 1:
                scale = pow(u[0], -1, p)
                return self.join(c * scale for c in g)
            if len(u) < len(v):
                u, v, g, h = v, u, h, g
            s, t, shift = v[-1], u[-1], [0] * (len(u) - len(v))
            u = [(s * x - t * y) % p for x, y in zip(u, shift + v, strict=True)]
            g = [(s * x - t * y) % p for x, y in zip(g, shift + h, strict=False)]
        return 0

    def frobenius(self, a: int, times: int = 1) -> int:
        for _ in range(times % self.m):
            terms = self.split(a)
            a = self.join(sum(map(mul, terms, row)) for row in self._frobenius_matrix)
        return a

    def sign(self, a: int) -> int:
        """The parity of the lowest coefficient that is not 0."""
        return next((c & 1 for c in self.split(a) if c), 0)

    def unsigned(self, a: int) -> int:
        """Whichever of a and -a has sign 0."""
        return self.sub(0, a) if self.sign(a) else a

    def is_square(self, a: int) -> bool:
        """An element is a square if its norm is."""
        norm = a
        for _ in range(self.m - 1):
            norm = self.mul(self.frobenius(norm), a)
        return pow(norm, self.p // 2, self.p) <= 1

    @cached_property
    def non_square(self) -> int:
        source = Random(0)
        return next(a for _ in count() if not self.is_square(a := self.random(source)))

    def _sqrt(self, a: int) -> int | None:
        """The root of sign 0, if there is one (Tonelli and Shanks)."""
        if not (a and self.is_square(a)):
            return None if a else 0
        odd, units = self._two_group
        half = self.power(a, odd // 2)
        root = self.mul(half, a)
        error = self.mul(half, root)
        while error != 1:
            steps, square = 0, error
            while square != 1:
                steps, square = steps + 1, self.sqr(square)
            root, error = self.mul(root, units[steps + 1]), self.mul(error, units[steps])
        return self.unsigned(root)

    def _product(self, a: list[int], b: list[int]) -> list[int]:
        """Schoolbook. The coefficients of b that wrap round are multiplied by omega first."""
        m, p = self.m, self.p
        row = b[::-1] + [c * self.omega for c in b[:0:-1]]
        return [sum(map(mul, a, row[m - 1 - k :])) % p for k in range(m)]

    @cached_property
    def _two_group(self) -> tuple[int, list[int]]:
        """The odd part of count - 1, and a list whose entry i has order 2^i."""
        odd = (self.count - 1) // ((self.count - 1) & (1 - self.count))
        units = [self.power(self.non_square, odd)]
        while units[0] != 1:
            units.insert(0, self.sqr(units[0]))
        return odd, units

    @cached_property
    def _frobenius_matrix(self) -> list[tuple[int, ...]]:
        step, images = self.power(self.join([0, 1]), self.p), [1]
        while len(images) < self.m:
            images.append(self.mul(images[-1], step))
        return list(zip(*map(self.split, images), strict=True))


class OddGroup(Group):
    """y^2 = x^3 + ax + b."""

    field: OddField
    curve: OddCurve

    def neg(self, p: Point) -> Point:
        return p and (p[0], self.field.sub(0, p[1]))

    def add(self, p: Point, q: Point) -> Point:
        if p is None or q is None:
            return p or q
        f, (x1, y1), (x2, y2) = self.field, p, q
        if x1 != x2:
            rise, run = f.sub(y2, y1), f.sub(x2, x1)
        else:
            rise, run = f.add(f.mul(f.join([3]), f.sqr(x1)), self.curve.a), f.add(y1, y2)
        if not run:
            return None
        slope = f.mul(rise, f.inv(run))
        x3 = f.sub(f.sub(f.sqr(slope), x1), x2)
        return x3, f.sub(f.mul(slope, f.sub(x1, x3)), y1)

    def lift(self, x: int) -> Point:
        f = self.field
        y = f.sqrt(f.add(f.add(f.power(x, 3), f.mul(self.curve.a, x)), self.curve.b))
        return None if y is None else (x, y)

    def sign(self, x: int, y: int) -> int:
        return self.field.sign(y)

    def torsion(self, xs: Sequence[int]) -> list[Point]:
        """Some at random, some over GF(p), and some of each small prime order."""
        n, h, p = self.curve.order, self.curve.cofactor, self.field.p
        if h == 1:
            return []
        lifted = list(filter(None, map(self.lift, xs)))
        found = [self.mul(n, point) for point in lifted[:4]]
        points = [*found[:2], next(filter(None, (self.lift(x % p) for x in xs)), None)]
        for prime in (l for l in (2, 3, 5, 7) if h % l == 0):
            rest = h
            while rest % prime == 0:
                rest //= prime
            for t in (self.mul(rest, t) for t in found):
                while multiple := self.mul(prime, t):
                    t = multiple
                points.append(t)
        return [t for t in dict.fromkeys(points) if t and self.mul(n, t)]

    def frobenius_scalars(self) -> Iterator[tuple[int, Point]]:
        n, p, m, trace = self.curve.order, self.field.p, self.field.m, self.curve.trace
        if trace is None or m == 1:
            return
        # The map is a root of phi^2 - trace phi + p, modulo the order too.
        root = OddField(n, 1, 1).sqrt((trace**2 - 4 * p) % n) or 0
        candidates = ((trace + r) * pow(2, -1, n) % n for r in (root, -root))
        phi = next(k for k in candidates if self.mul_base(k) == self.frobenius(self.generator))
        bases = [pow(base, i, n) for base in (p, phi) for i in sorted({1, 2, m // 2, m - 1, m})]
        scalars = [k + step for k in bases for step in (-1, 0, 1)] + [2 * k for k in bases]
        # The sum of all m powers is 0, so equal digits cancel; the others are as large as can be.
        for digit in (1, p // 2, p // 2 + 1, p - 1, 1 << p.bit_length() - 2):
            for signs in ([1] * (m - 1), [1, -1] * m, [1, 0] * m):
                scalars.append(sum(digit * s * pow(phi, i, n) for i, s in enumerate(signs[:m])))
        for k in dict.fromkeys(k % n for k in scalars):
            yield from ((k, kg := self.mul_base(k)), (-k % n, self.neg(kg)))
