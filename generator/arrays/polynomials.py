"""The array form for GF(2^m) by carry-less products, on elements of 32, 64 or 128 bits."""

from collections.abc import Sequence
from functools import reduce
from operator import or_, xor
from typing import Any

from ..algebra import gf2
from ..fields.binary.field import BinaryField
from ..fields.binary.multiply import dot, multiply_words, product
from ..fields.binary.poly import Poly, Word, ones
from ..fields.binary.reduce import REDUCERS
from ..fields.layout import Layout
from ..formulas import formula
from ..ir.builder import Builder
from ..ir.nodes import BLOCK, WORD, Ref, by_words
from ..ir.words import from_bytes
from ..spec.storage import REFLECTED
from .codec import Codec
from .form import Factor
from .registers import Group, Prepared, RegisterForm, Registers, item_at

KARATSUBA_FROM = 3  # products in a sum, which then share the formula's additions


def by_montgomery(c: Poly, modulus: int, words: int) -> Poly:
    """c/z^(64 words), a word at a time (Koc and Acar, 1998)."""
    m, inverse = gf2.degree(modulus), gf2.inverse_series(modulus, 64)
    # With an inverse of 1, each word of the quotient is there already, and is left where it is.
    stays = inverse == 1 and m == 64 * words
    rest = (modulus ^ 1 << m) >> 64 if stays else modulus

    def times(word: Sequence[Word], factor: int, at: int) -> Poly:
        pairs = product(c.layout, list(word), c.constant(factor).words()).items()
        support = ones(64 + gf2.degree(factor)) << 64 * at
        return c.with_pairs(support, {at + i: pair for i, pair in pairs})

    for i in range(words):
        quotient = c.words(i, i + 1)
        if quotient and inverse > 1:
            quotient = times(quotient, inverse, 0).words(0, 1)
        if quotient:
            c ^= times(quotient, rest, i + stays)
    result = c >> 64 * words ^ c.low(m) if stays else c >> 64 * words
    return result.with_limbs(ones(m), result.all_limbs())


class PolyForm(RegisterForm):
    """In GHASH's reflected layout an element, with its bytes reversed, is a polynomial in 1/z.

    Its products are those of Montgomery's method for the reciprocal modulus, times z (Gueron).
    """

    most_unrolled = 16

    def __init__(self, codec: Codec, layout: Layout, field: BinaryField) -> None:
        """`field` supplies the methods of multiplying and reducing that it has chosen."""
        super().__init__(codec, layout)
        self.field, self.degree, self.modulus = field, field.degree, field.residues.modulus
        self.width = 32 if codec.bits == 32 and self.shape != WORD else 64
        self.size, self.count = layout.limb_count(field.words), layout.lanes * 64 // self.width
        self.is_reflected = codec.storage.layout == REFLECTED
        if self.is_reflected:
            self.modulus = int(f"{self.modulus:b}"[::-1], 2)

    def spread(self, flat: Registers) -> Registers:
        if not self.is_reflected or self.shape == WORD:
            return flat
        order = from_bytes(i ^ self.codec.size - 1 for i in range(16))
        return [x.apply("shuffle_bytes", x.builder.const(order, self.shape)) for x in flat]

    def load(self, b: Builder, ref: Ref) -> Group:
        if self.is_reflected and self.shape == WORD:
            return self.of_flat([b.load(ref + at, op="load_big") for at in self._big_words])
        return super().load(b, ref)

    def store(self, b: Builder, ref: Ref, x: Group) -> None:
        if not (self.is_reflected and self.shape == WORD):
            return super().store(b, ref, x)
        for at, word in zip(self._big_words, x.flat, strict=True):
            b.store(ref + at, word, "store_big")

    def splat(self, b: Builder, ref: Ref, in_base: bool = False) -> Group:
        if self.count == 1:
            return self.load(b, ref)
        if self.layout.limb_words == 2:
            return self.of_flat([b.load(by_words(ref), BLOCK).convert("splat_block", self.shape)])
        if self.is_reflected:
            return self.of_spread([self.layout.splat(b.load(ref, op="load_big"))])
        word = item_at(b, ref)
        return self.of_flat([self.layout.splat(word | word << 32 if self.width == 32 else word)])

    def nonzero(self, spread: Registers) -> Registers:
        x = reduce(or_, spread)
        x = x | x.apply("align", x, attr=8) if self.layout.limb_words == 2 else x
        return [self.mask(x)] * self.size

    def factor(self, x: Group) -> Prepared:
        """Prepares x. For two words in one register, it also keeps their sum for Karatsuba."""
        limbs = self._times_z(x.spread) if self.is_reflected else x.spread
        if self._is_block:
            return Prepared([*limbs, limbs[0] ^ limbs[0].apply("unpack_high", limbs[0])])
        return Prepared(limbs)

    def _times_z(self, limbs: Registers) -> Registers:
        [poly] = self._polys(limbs)
        top = poly.limb(self.size - 1).apply("sign")
        top = top.apply("unpack_high", top) if self.layout.limb_words == 2 else top
        tail = poly.constant(self.modulus ^ 1 << self.degree)
        moved = (poly << 1).low(self.degree)
        return [moved.limb(j) ^ top & tail.limb(j) for j in range(self.size)]

    def dot(self, products: Sequence[tuple[Group, Factor]]) -> Group:
        sums = []
        for is_prepared in (True, False):
            terms = [(x, y) for x, y in products if isinstance(y, Prepared) == is_prepared]
            lefts = [self._polys(x.spread) for x, _ in terms]
            rights = [
                self._polys(y.registers[: self.size] if is_prepared else y.spread) for _, y in terms
            ]
            many = self.field.words == 2 and len(terms) >= KARATSUBA_FROM
            method = "karatsuba" if many else self.field.multiplier
            copies = zip(zip(*lefts, strict=True), zip(*rights, strict=True), strict=True)
            if many and is_prepared and self._is_block:
                own = [self._by_karatsuba(terms)]
            else:
                own = [dot(list(left), list(right), method) for left, right in copies]
            if self.is_reflected and not is_prepared:  # `factor` has multiplied the others by z
                own = [c << 1 for c in own]
            if own:
                sums.append(own)
        results = [self._reduced(reduce(xor, parts)) for parts in zip(*sums, strict=True)]
        return self.of_spread(
            [
                reduce(or_, (c.limb(j) << 32 * i for i, c in enumerate(results)))
                for j in range(self.size)
            ]
        )

    def _by_karatsuba(self, terms: Sequence[tuple[Group, Prepared]]) -> Poly:
        lefts = tuple(x.spread[0] for x, _ in terms)
        rights, sums = zip(*(y.registers for _, y in terms), strict=True)

        def combine(op: str, x: Any, y: Any) -> Any:
            if op == "*":
                return multiply_words(self.layout, x, y)
            return Word(sums) if isinstance(x, Word) and x.values is rights else x ^ y

        left, right = ([Word(blocks, half) for half in (0, 1)] for blocks in (lefts, rights))
        pairs = dict(enumerate(formula("karatsuba_2").product(left, right, combine)))
        return Poly(lefts[0].builder, self.layout).with_pairs(ones(2 * self.degree - 1), pairs)

    @property
    def _is_block(self) -> bool:
        return self.field.words == self.layout.limb_words == 2

    def _polys(self, registers: Registers) -> list[Poly]:
        """The polynomials in these registers: two if 32-bit elements share a word, else one."""
        empty, x = Poly(registers[0].builder, self.layout), registers[0]
        copies = [[x & ones(32)], [x >> 32]] if self.width == 32 else [registers]
        return [empty.with_limbs(ones(self.degree), limbs) for limbs in copies]

    def _reduced(self, c: Poly) -> Poly:
        if self.is_reflected or self.codec.storage.shift:
            return by_montgomery(c, self.modulus, self.field.words)
        return REDUCERS[self.field.product_reducer](c, self.field.residues)

    @property
    def _big_words(self) -> range:
        return range(self.codec.size - 8, -1, -8)
