"""The array form for GF(2^m) up to m = 16: an element is a byte of one register, or of two.

A product by a fixed element is a linear map: a shuffle for each four bits (Plank, Greenan and
Miller, 2013), or one GFNI instruction for each eight.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property, reduce
from operator import xor

from ..algebra import linear
from ..algebra.isomorphism import change_of_basis
from ..fields.layout import Layout, transpose
from ..ir.builder import Builder
from ..ir.meanings import AES
from ..ir.nodes import Ref, Value
from ..ir.words import from_bytes
from .codec import Codec
from .form import Factor
from .registers import Group, Prepared, RegisterForm, Registers, in_each, item_at

EVEN_BYTES = in_each(16, 0xFF)


def _sum(terms: Iterable[Value]) -> Value:
    return reduce(xor, terms)


class PlaneForm(RegisterForm):
    """When spread, the first register has the elements' low bytes and the second their high."""

    width, most_unrolled = 8, 4

    def __init__(self, codec: Codec, modulus: int) -> None:
        super().__init__(codec, Layout.wide(codec.target))
        self.modulus, self.degree = modulus, modulus.bit_length() - 1
        self.size, self.count = (self.degree + 7) // 8, 8 * self.shape.words
        if self.layout.has("shuffle_bytes"):
            self.tile = (4, 2) if self.size == 1 else (4, 1)

    def spread(self, flat: Registers) -> Registers:
        if self.size == 1:
            return flat
        if self.layout.has("shuffle_bytes"):
            order = self._block(flat[0], [*range(0, 16, 2), *range(1, 16, 2)])
            return transpose(*(x.apply("shuffle_bytes", order) for x in flat))
        swapped = (flat[0] >> 8 ^ flat[1]) & EVEN_BYTES
        return flat[0] ^ swapped << 8, flat[1] ^ swapped

    def flattened(self, spread: Registers) -> Registers:
        if self.size == 1 or not self.layout.has("shuffle_bytes"):
            return self.spread(spread)
        return [spread[0].apply(f"interleave_{half}", spread[1]) for half in ("low", "high")]

    def splat(self, b: Builder, ref: Ref, in_base: bool = False) -> Group:
        item, planes = item_at(b, ref), []
        for word in (item >> 8 * i & 0xFF for i in range(self.size)):
            if self.layout.has("shuffle_bytes"):
                planes.append(self.layout.splat(word).apply("shuffle_bytes", 0))
            else:
                planes.append(reduce(lambda x, n: x | x << n, (8, 16, 32), word))
        return self.of_spread(planes)

    def factor(self, x: Group) -> Prepared:
        if not self.layout.has("shuffle_bytes"):
            return Prepared(x.spread)
        multiples = [x.spread]
        while len(multiples) < self.degree:
            multiples.append(self._times_z(multiples[-1]))
        step, tabulate = (8, self._matrix) if self.layout.has("affine") else (4, self._table)
        pieces = [multiples[at : at + step] for at in range(0, self.degree, step)]
        return Prepared(
            [tabulate([c[i] for c in piece]) for piece in pieces for i in range(self.size)]
        )

    def dot(self, products: Sequence[tuple[Group, Factor]]) -> Group:
        mapped, general = [], []
        for x, y in products:
            if isinstance(y, Prepared) and self.layout.has("shuffle_bytes"):
                mapped.append(self._mapped(x.spread, y.registers))
            else:
                general.append((x.spread, y.registers if isinstance(y, Prepared) else y.spread))
        if general:
            by_gfni = self.degree == 8 and self.layout.has("mul_bytes")
            mapped.append(self._in_aes(general) if by_gfni else self._bit_by_bit(general))
        return self.of_spread(list(map(_sum, zip(*mapped, strict=True))))

    def _mapped(self, x: Registers, tables: Registers) -> Registers:
        if self.layout.has("affine"):
            images = [x[i // self.size].apply("affine", table) for i, table in enumerate(tables)]
        else:
            nibbles = [plane >> at & in_each(8, 15) for plane in x for at in (0, 4)]
            images = [
                t.apply("shuffle_bytes", nibbles[i // self.size]) for i, t in enumerate(tables)
            ]
        return [_sum(images[i :: self.size]) for i in range(self.size)]

    def _table(self, images: Registers) -> Value:
        """A 16-byte shuffle table, whose byte n is the sum of the images of n's bits."""
        has_bit = ([-(n >> i & 1) & 0xFF for n in range(16)] for i in range(4))
        return _sum(x & self._block(x, mask) for x, mask in zip(images, has_bit, strict=False))

    def _matrix(self, images: Registers) -> Value:
        """The GFNI matrix that has the images as its columns. GFNI itself transposes them."""
        rows = _sum(x & 0xFF << 56 - 8 * i for i, x in enumerate(images))
        return rows.builder.const(0x0102040810204080, self.shape).apply("affine", rows)

    def _bit_by_bit(self, products: Sequence[tuple[Registers, Registers]]) -> Registers:
        """A sum of products by shift and add, so that they share their reduction."""
        total: Registers = ()
        for bit in reversed(range(self.degree)):
            terms = [self._times_z(total)] if total else []
            for x, y in products:
                mask = self.filled(y[bit // 8] << 7 - bit % 8)
                terms.append([plane & mask for plane in x])
            total = list(map(_sum, zip(*terms, strict=True)))
        return total

    def _in_aes(self, products: Sequence[tuple[Registers, Registers]]) -> Registers:
        """A sum of products by GFNI, which multiplies only in AES's field: maps there and back."""
        inward, outward = self._isomorphisms

        def through(x: Value, matrix: int) -> Value:
            return x if self.modulus == AES.modulus else x.apply("affine", matrix)

        pairs = ((through(x, inward), through(y, inward)) for [x], [y] in products)
        return [through(_sum(x.apply("mul_bytes", y) for x, y in pairs), outward)]

    @cached_property
    def _isomorphisms(self) -> list[int]:
        inward = change_of_basis(self.modulus, AES.modulus)
        return [
            sum((image >> i & 1) << 56 - 8 * i + j for j, image in enumerate(m) for i in range(8))
            for m in (inward, linear.inverse(inward))
        ]

    def _times_z(self, x: Registers) -> Registers:
        overflows = self.filled(x[-1] << -self.degree % 8)
        has_add = self.layout.has("add_bytes")
        doubled = [u.apply("add_bytes", u) if has_add else (u & in_each(8, 0x7F)) << 1 for u in x]
        if self.size == 2:
            doubled[1] ^= x[0] >> 7 & in_each(8, 1)
        tails = (in_each(8, self.modulus >> 8 * i & 0xFF) for i in range(self.size))
        return [u ^ overflows & tail for u, tail in zip(doubled, tails, strict=True)]

    def _block(self, like: Value, data: Sequence[int]) -> Value:
        return like.builder.const(from_bytes(data), self.shape)
