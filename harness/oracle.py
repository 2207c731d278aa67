"""Textbook arithmetic on Python integers. It shares no code with the generator."""

from functools import cache, cached_property

from fieldsmith.generator.spec.model import Spec

Point = tuple[int, int] | None  # None is the identity


def _multiples(a: int, bits: int) -> list[int]:
    """The carry-less product of `a` with every polynomial of so many bits."""
    table = [0]
    for i in range(bits):
        table += [entry ^ (a << i) for entry in table]
    return table


class Field:
    def __init__(self, modulus: int) -> None:
        self.modulus = modulus
        self.m = modulus.bit_length() - 1
        self.size = (self.m + 7) // 8
        self._cancels = {multiple >> self.m: multiple for multiple in _multiples(modulus, 8)}

    def encode(self, *elements: int) -> bytes:
        return b"".join(a.to_bytes(self.size) for a in elements)

    def mul(self, a: int, b: int) -> int:
        """Horner's rule on the bytes of b."""
        table, cancels, m = _multiples(a, 4), self._cancels, self.m
        r = 0
        for byte in b.to_bytes(self.size):
            r = (r << 8) ^ (table[byte >> 4] << 4) ^ table[byte & 15]
            r ^= cancels[r >> m]
        return r

    def sqr(self, a: int) -> int:
        return self.mul(a, a)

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
        """The root of r^2 + r = c with constant term 0, if there is one."""
        root, remainder = self._quadratic_roots.preimage(c)
        return None if remainder else root & ~1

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
    def _square_roots(self) -> "_Echelon":
        return _Echelon(self.powers[::2])

    @cached_property
    def _quadratic_roots(self) -> "_Echelon":
        return _Echelon([square ^ (1 << i) for i, square in enumerate(self.powers[::2])])


class _Echelon:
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


@cache
def field_of(modulus: int) -> Field:
    return Field(modulus)


class Group:
    """The points of y^2 + xy = x^3 + ax^2 + b, in affine coordinates."""

    def __init__(self, spec: Spec) -> None:
        assert spec.curve
        self.field, self.curve = field_of(spec.field.modulus), spec.curve
        self.generator: Point = (spec.curve.gx, spec.curve.gy)
        self.point_bytes = 1 + 2 * self.field.size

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

    def mul(self, k: int, p: Point) -> Point:
        r = None
        for bit in f"{abs(k):b}":
            r = self.add(r, r)
            if bit == "1":
                r = self.add(r, p)
        return self.neg(r) if k < 0 else r

    def mul_base(self, k: int) -> Point:
        r, k = None, k % self.curve.order
        for i, row in enumerate(self._digit_multiples):
            r = self.add(r, row[(k >> 4 * i) & 15])
        return r

    def frobenius(self, p: Point, times: int = 1) -> Point:
        return p and (self.field.frobenius(p[0], times), self.field.frobenius(p[1], times))

    def lift(self, x: int) -> Point:
        """A point of the whole curve with this x, or None."""
        f = self.field
        if x == 0:
            return 0, f.sqrt(self.curve.b)
        root = f.solve(x ^ self.curve.a ^ f.mul(self.curve.b, f.inv(f.sqr(x))))
        return None if root is None else (x, f.mul(x, root))

    def encode(self, p: Point, form: int = 4) -> bytes:
        """SEC 1: form 2 is compressed, 4 uncompressed and 6 hybrid."""
        if p is None:
            return b"\0"
        f, (x, y) = self.field, p
        bit = 0 if form == 4 else f.mul(y, f.inv(x)) & 1
        return bytes([form | bit]) + (f.encode(x) if form == 2 else f.encode(x, y))

    def decode(self, data: bytes) -> Point:
        """The point of the whole curve that has this encoding, or None."""
        x = int.from_bytes(data[1 : 1 + self.field.size])
        p = None if x >> self.field.m else self.lift(x)
        found = (q for q in (p, self.neg(p)) if q and data == self.encode(q, data[0] & 6 or 4))
        return next(found, None) if data else None

    def padded(self, *points: Point) -> bytes:
        """Uncompressed, with the identity as all zeros."""
        return b"".join(self.encode(p).ljust(self.point_bytes, b"\0") for p in points)

    def x_number(self, p: Point) -> int:
        """What ECDSA reduces modulo the order."""
        return int.from_bytes(self.field.encode(p[0])) if p else 0

    def scalars(self, *values: int) -> bytes:
        return b"".join(k.to_bytes(self.curve.scalar_bytes) for k in values)

    @cached_property
    def _digit_multiples(self) -> list[list[Point]]:
        """Row i holds d 16^i G for each hexadecimal digit d."""
        rows, step = [], self.generator
        for _ in f"{self.curve.order:x}":
            row: list[Point] = [None]
            for _ in range(16):
                row.append(self.add(row[-1], step))
            step = row.pop()
            rows.append(row)
        return rows
