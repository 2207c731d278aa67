"""GF(2^m) under `optimise=size`: loops in place of unrolled kernels and of matrices."""

from functools import cached_property

from ...algebra import gf2
from ...ir.builder import Builder
from ...ir.nodes import WORD, Function
from ...passes.routine import routine
from .field import BinaryField
from .multiply import multiply_words
from .poly import Poly, Word, parity
from .square import square


class CompactField(BinaryField):
    """Vector targets keep their products and squares, which are short as they are."""

    @cached_property
    def solve(self) -> Function:
        return self.solve_by_loop

    @routine
    def sqrt(self, b: Builder) -> None:
        """r = the square root of a."""
        self.sqr_times(*self.claiming(b, "sqrt", "a"), self.degree - 1)

    def scale(self, factor: int) -> None:
        return None

    def frobenius(self, power: int, public: bool = False) -> Function:
        return self.squares(power) if power > 1 else super().frobenius(power)

    def frobenius_cycles(self, power: int) -> float:
        return power

    @routine
    def solve_by_loop(self, b: Builder) -> None:
        """r^2 + r = a, and r's encoding ends in 0, provided that a has trace 0 (IEEE 1363)."""
        (r, a), (root, w) = self.operands(b, "a"), (self.element.array(b, name) for name in "zw")
        of_trace_one = 1 << gf2.exponents(self.trace_mask)[-1]
        root.value, w.value = self.element.constant(b, 0), a.value
        with b.loop(self.degree - 1):
            root.value = root.value**2 + (w_squared := w.value**2) * of_trace_one
            w.value = w_squared + a.value
        b.store(root, b.load(root) ^ parity(b, root, self.basis.constant_term))
        r.value = root.value


class CompactWordField(CompactField):
    """For targets without vectors."""

    @routine
    def mul(self, b: Builder) -> None:
        """r = a*b."""
        (r, x, y), product = self.claiming(b, "mul", "ab"), b.local("product", 2 * self.size)
        with b.loop(2 * self.words) as i:
            b.store(product + i, b.const(0))
        with b.loop(self.words) as i, b.loop(self.words) as j:
            pair = multiply_words(self.layout, Word((b.load(x + i),)), Word((b.load(y + j),)))
            for at, part in enumerate(pair.parts):
                b.store(product + i + j + at, b.load(product + i + j + at) ^ part)
        self.reduce(r, product)

    @routine
    def sqr(self, b: Builder) -> None:
        """r = a^2."""
        (r, a), product = self.claiming(b, "sqr", "a"), b.local("product", 2 * self.size)
        method = "clmul" if self.layout.target.has_clmul else "masks"
        with b.loop(self.words) as i:
            word = Poly(b, self.layout).with_limbs(WORD.ones, [b.load(a + i)])
            square(word, method).store(product + i * 2, 2)
        self.reduce(r, product)

    @routine
    def sqr_times(self, b: Builder) -> None:
        """r = a^(2^n)."""
        (r, a), n = self.operands(b, "a"), b.argument("n", secret=False)
        r.value = a.value
        with b.loop(n):
            r.value **= 2

    @routine
    def reduce(self, b: Builder) -> None:
        """r = a product modulo the field's polynomial."""
        [r], product = self.claiming(b, "reduce", ""), b.input("product", 2 * self.size)
        whole = Poly.load(b, self.layout, product, 2 * self.degree - 1)
        self._reduced(whole, self.product_reducer).store(r, self.words)
