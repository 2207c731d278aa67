"""Products through GF(2)[x]/(x^p - 1), where beta is a sum of powers of x (Algorithm 9 of Dahab
and others, 2006)."""

from ...algebra.normal import Periods
from ...ir.builder import Builder
from ...ir.nodes import Ref
from ...ir.routine import Routines, family, routine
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
        """r = a*b, by one product of {self.p} coefficients."""
        r, x, y = self._operands(b)
        product = self._product(b, self._image(b, x, self.p), self._image(b, y, self.p))
        wrapped = product.low(self.p) ^ product >> self.p
        result = self._back(b, wrapped)
        if self.periods.kind % 2:
            b.step("The constant term stands for 1, which is all ones.")
            wrapped.low(1).store(constant := b.local("constant", 1), 1)
            every = self.layout.splat((parity(b, constant, 1) << 63).apply("sign"))
            result ^= result.with_limbs(
                ones(self.m), [every & limb for limb in result.constant(ones(self.m)).all_limbs()]
            )
        result.store(r, self.words)

    @routine
    def halves(self, b: Builder) -> None:
        """r = a*b. For an even type the images are symmetric, so two half products do."""
        (r, x, y), half = self._operands(b), self.p // 2
        u, v = self._image(b, x, half + 1), self._image(b, y, half + 1)
        straight, crossed = self._product(b, u, v), self._product(b, u, reverse(v, half + 1))
        b.step("Place j takes straight[j] + straight[p - j] + crossed[h + j] + crossed[h - j].")
        needed = max(self.firsts) + 1
        falling = straight >> self.p + 1 - needed ^ crossed >> half + 1 - needed
        self._back(b, straight ^ crossed >> half ^ reverse(falling.low(needed), needed)).store(
            r, self.words
        )

    @family
    def image(self, b: Builder, length: int) -> None:
        """r = the first {0} coefficients of a's image in the ring."""
        r, periods = b.output("r", -(-length // 64)), self.periods
        a = Poly.load(b, self.layout, b.input("a", self.words), self.m)
        sources = [None, *(periods.bit(periods.index[j]) for j in range(1, length))]
        select_bits(b, f"ring_image_{length}", a, sources).store(r, r.buffer.size)

    @family
    def product(self, b: Builder, length: int) -> None:
        """r = a*b, for polynomials of {0} coefficients."""
        words = -(-length // 64)
        r = b.output("r", 2 * words)
        x, y = (Poly.load(b, self.layout, b.input(name, words), length) for name in "ab")
        cheap_words = self.layout.has("clmul") and words > SCHOOLBOOK_WORDS
        multiply(x, y, "karatsuba-schoolbook" if cheap_words else "karatsuba").store(r, 2 * words)

    def _image(self, b: Builder, a: Ref, length: int) -> Poly:
        self.image(length)(held := b.local("image", -(-length // 64)), a)
        return Poly.load(b, self.layout, held, length)

    def _product(self, b: Builder, x: Poly, y: Poly) -> Poly:
        length, words = x.degree + 1, x.degree // 64 + 1
        factors, product = b.local("factors", 2 * words), b.local("product", 2 * words)
        x.store(factors, words)
        y.store(factors + words, words)
        self.product(length)(product, factors, factors + words)
        return Poly.load(b, self.layout, product, 2 * length - 1)

    def _back(self, b: Builder, image: Poly) -> Poly:
        return select_bits(b, "ring_firsts", image.low(max(self.firsts) + 1), self.firsts)

    def _operands(self, b: Builder) -> list[Ref]:
        return [b.output("r", self.words), *(b.input(name, self.words) for name in "ab")]
