"""The base class of curves whose scalar loops double: all but Koblitz curves."""

from ..ir.builder import Builder
from ..ir.nodes import Function
from ..passes.routine import family
from .points import G, Points
from .window import OddDigits


class Doubling(Points[G]):
    def recoder(self, width: int) -> OddDigits:
        return self.once(OddDigits, self.context.curve, width, self.decisions.site.target.limb_bits)

    def mul_add(self, loop: str) -> Function:
        return self.mul_add_vartime(loop.replace("-", "_"))

    @family
    def mul_add_vartime(self, b: Builder, loop: str) -> None:
        """r = kG + lP. The tables of G make kG cheaper apart than interleaved."""
        b.variable_time()
        point, mul = self.narrow.point, self.mul(loop.replace("_", "-"))
        r, k, l = point.output(b), self.context.scalar(b, "k"), self.context.scalar(b, "l")
        r.value = self.narrow.add(self.mul_base(k), mul(l, point.input(b, "p")))
