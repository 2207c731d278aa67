"""Normal-basis products by the ring map: Algorithm 9 of Dahab and others (2006).

beta is a sum of powers of x in GF(2)[x]/(x^p - 1), where a product is one of polynomials.
"""

from ...algebra.normal import Periods
from ...ir.builder import Builder
from ...ir.nodes import BLOCK, Ref
from ...passes.routine import Routines, family, routine
from ..binary.multiply import multiply
from ..binary.poly import Poly, ones, parity
from ..layout import Layout
from .bits import reverse, select_bits

LONGEST = 6000  # bits of a ring element: its product is unrolled
SCHOOLBOOK_WORDS = 4


class Ring(Routines):
    def __init__(self, layout: Layout, periods: Periods) -> None:
        super().__init__("gn_ring_{}")
        self.layout, self.periods, self.m, self.p = layout, periods, periods.m, periods.p
        self.words = -(-self.m // 64)
        # The first place where each coefficient shows, lowest bit first.
        self.firsts = [min(coset) for coset in reversed(periods.cosets)]

    @routine
    def whole(self, b: Builder) -> None:
        """r = a*b, by one product of {self.p} coefficients (Dahab and others, Algorithm 9)."""
        r, x, y = self._operands(b)
        u, v = (self._image(b, factor, self.p) for factor in (x, y))
        [product] = self._products(b, u, v, self.p, 1)
        wrapped = product.low(self.p) ^ product >> self.p
        result = self._back(b, wrapped)
        if self.periods.kind % 2:
            b.step("The constant term stands for 1, which is all ones.")
            wrapped.low(1).store(constant := b.local("constant", 1), 1)
            every = self.layout.splat(parity(b, constant, 1).bit_mask())
            result ^= result.with_limbs(
                ones(self.m), [every & limb for limb in result.constant(ones(self.m)).all_limbs()]
            )
        result.store(r, self.words)

    @routine
    def halves(self, b: Builder) -> None:
        """r = a*b. For an even type the images are symmetric, so two half products do."""
        (r, x, y), half = self._operands(b), self.p // 2
        u, v, words = (
            self._image(b, x, half + 1),
            self._image(b, y, half + 1, 2),
            _even_words(half + 1),
        )
        reverse(Poly.load(b, self.layout, v, half + 1), half + 1).store(v + words, words)
        straight, crossed = self._products(b, u, v, half + 1, 2)
        b.step("Place j takes straight[j] + straight[p - j] + crossed[h + j] + crossed[h - j].")
        needed = max(self.firsts) + 1
        falling = straight >> self.p + 1 - needed ^ crossed >> half + 1 - needed
        self._back(b, straight ^ crossed >> half ^ reverse(falling.low(needed), needed)).store(
            r, self.words
        )

    @family
    def image(self, b: Builder, length: int) -> None:
        """r = the first {0} coefficients of a's image in the ring."""
        r, periods = b.output("r", _even_words(length)), self.periods
        a = Poly.load(b, self.layout, b.input("a", self.words), self.m)
        sources = [None, *(periods.bit(periods.index[j]) for j in range(1, length))]
        select_bits(b, f"ring_image_{length}", a, sources).store(r, r.buffer.size)

    @family
    def products(self, b: Builder, length: int, count: int) -> None:
        """r[i] = a*b[i] for i < {1}, for polynomials of {0} coefficients."""
        words, target = _even_words(length), self.layout.target
        r, a = b.output("r", 2 * words * count), b.input("a", words)
        others, blocks = b.input("b", words * count), target.lanes // 2
        cheap_words = target.has_clmul and words > SCHOOLBOOK_WORDS
        method = "karatsuba-schoolbook" if cheap_words else "karatsuba"
        if count == 1 or blocks < 2:
            x = Poly.load(b, self.layout, a, length)
            with b.loop(count * words, step=words) as at:
                y = Poly.load(b, self.layout, others + at, length)
                multiply(x, y, method).store(r + at * 2, 2 * words)
            return
        b.step("The two products share each register.")
        empty, starts = Poly(b, Layout(target, blocks, 2)), range(0, words, 2)
        shape = empty.layout.shape
        left = (b.load(a + at, BLOCK).convert("splat_block", shape) for at in starts)
        right = (b.load(others + at, shape, "load_pair", words) for at in starts)
        x, y = (empty.with_limbs(ones(length), limbs) for limbs in (left, right))
        product = multiply(x, y, method)
        for j in range(words):
            b.store(r + 2 * j, product.limb(j), "store_pair", 2 * words)

    def _image(self, b: Builder, a: Ref, length: int, room: int = 1) -> Ref:
        self.image(length)(held := b.local("image", room * _even_words(length)), a)
        return held

    def _products(self, b: Builder, u: Ref, v: Ref, length: int, count: int) -> list[Poly]:
        size = 2 * _even_words(length)
        self.products(length, count)(found := b.local("products", size * count), u, v)
        return [Poly.load(b, self.layout, found + i * size, 2 * length - 1) for i in range(count)]

    def _back(self, b: Builder, image: Poly) -> Poly:
        return select_bits(b, "ring_firsts", image.low(max(self.firsts) + 1), self.firsts)

    def _operands(self, b: Builder) -> list[Ref]:
        return [b.output("r", self.words), *(b.input(name, self.words) for name in "ab")]


def _even_words(length: int) -> int:
    return -(-length // 128) * 2
