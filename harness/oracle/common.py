"""The base classes of the reference model, for fields and curves of any characteristic."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from random import Random

from fieldsmith.generator.spec.model import Curve

Point = tuple[int, int] | None  # None is the identity


class Field(ABC):
    """A finite field on Python integers. `written` and `read` convert to and from encodings."""

    m: int  # the degree
    size: int  # of an element, in bytes
    count: int  # of elements
    seed: int  # for the cases that are drawn at random
    toy_count: int  # up to which the model is quick enough to run every element
    normal_bytes = False

    def encode(self, *elements: int) -> bytes:
        return b"".join(self.written(a).to_bytes(self.size) for a in elements)

    def written(self, a: int) -> int:
        """The element's encoding, read as a big-endian integer."""
        return a

    def read(self, number: int) -> int:
        """The inverse of `written`."""
        return number

    def sqr(self, a: int) -> int:
        return self.mul(a, a)

    def elements(self) -> list[int]:
        return [self.numbered(index) for index in range(self.count)]

    def random(self, source: Random) -> int:
        return self.numbered(source.randrange(self.count))

    @abstractmethod
    def numbered(self, index: int) -> int:
        """The element whose coefficients are the digits of `index`."""

    @abstractmethod
    def contains(self, a: int) -> bool: ...

    @abstractmethod
    def add(self, a: int, b: int) -> int: ...

    @abstractmethod
    def mul(self, a: int, b: int) -> int: ...

    @abstractmethod
    def inv(self, a: int) -> int:
        """The inverse, or 0 for 0."""

    @abstractmethod
    def frobenius(self, a: int, times: int) -> int: ...

    @abstractmethod
    def edge_values(self) -> list[int]:
        """The elements that strain a kernel most, 0 first."""

    @abstractmethod
    def unreduced(self, a: int) -> list[int]:
        """Out-of-range encodings, which a decoder that does not check might take for `a`."""


class Group(ABC):
    """The points of a curve, in affine coordinates."""

    def __init__(self, field: Field, curve: Curve) -> None:
        self.field, self.curve = field, curve
        self.generator: Point = (curve.gx, curve.gy)
        self.point_bytes = 1 + 2 * field.size
        self.cleared = cache(lambda p: self.mul(curve.cofactor, p))

    @abstractmethod
    def neg(self, p: Point) -> Point: ...

    @abstractmethod
    def add(self, p: Point, q: Point) -> Point: ...

    @abstractmethod
    def lift(self, x: int) -> Point:
        """A point of the whole curve with this x, or None."""

    @abstractmethod
    def sign(self, x: int, y: int) -> int:
        """The bit that a compressed point keeps of y."""

    @abstractmethod
    def torsion(self, xs: Sequence[int]) -> list[Point]:
        """Points whose orders divide the cofactor, found with the help of random elements."""

    @abstractmethod
    def frobenius_scalars(self) -> Iterator[tuple[int, Point]]:
        """Pairs (k, kG) that strain an expansion of k in powers of the Frobenius map."""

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

    def encode(self, p: Point, form: int = 4) -> bytes:
        """SEC 1: form 2 is compressed, 4 uncompressed and 6 hybrid."""
        if p is None:
            return b"\0"
        f, (x, y) = self.field, p
        bit = 0 if form == 4 else self.sign(x, y)
        return bytes([form | bit]) + (f.encode(x) if form == 2 else f.encode(x, y))

    def decode(self, data: bytes) -> Point:
        """The point of the whole curve that has this encoding, or None."""
        x = self.field.read(int.from_bytes(data[1 : 1 + self.field.size]))
        p = self.lift(x) if self.field.contains(x) else None
        found = (q for q in (p, self.neg(p)) if q and data == self.encode(q, data[0] & 6 or 4))
        return next(found, None) if data else None

    def padded(self, *points: Point) -> bytes:
        """Uncompressed, with the identity as all zeros."""
        return b"".join(self.encode(p).ljust(self.point_bytes, b"\0") for p in points)

    def x_number(self, p: Point) -> int:
        """The x coordinate as the integer that ECDSA reduces modulo the order."""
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
