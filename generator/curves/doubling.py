"""What curves share when their digits are in base 2."""

from ..ir.builder import Builder
from ..ir.nodes import Function
from ..ir.routine import family
from .points import G, Points
from .window import OddDigits


class Doubling(Points[G]):
    def recoder(self, width: int) -> OddDigits:
        return OddDigits(self.context.curve, width, self.decisions.site.target.limb_bits)

    def mul_add(self, loop: str) -> Function:
        return self.mul_add_vartime(loop.replace("-", "_"))

    @family
    def mul_add_vartime(self, b: Builder, loop: str) -> None:
        """r = kG + lP. The tables of G make kG cheaper apart than interleaved."""
        r, k, l = b.output("r", self.narrow.size), *(self.context.scalar(b, name) for name in "kl")
        fixed = self.narrow.new(b, "fixed")
        self.mul_base(fixed, k)
        self.mul(loop.replace("_", "-"))(r, l, b.input("p", self.narrow.size))
        self.narrow.add(r, r, fixed)
