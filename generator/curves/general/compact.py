"""Every scalar multiplication by one ladder, which needs no table and no recoding."""

from functools import cached_property

from ...ir.builder import Builder
from ...ir.nodes import Function, table
from ...ir.routine import routine
from ..context import order_table
from ..group import COMPLETE
from .ladder import Ladder
from .points import General


class Compact(General):
    def mul(self, loop: str = "") -> Function:
        return self._ladder

    def mul_lanes(self) -> Function:
        return self._ladder

    def subgroup_test(self) -> Function:
        return self.in_subgroup

    @property
    def public_loop(self) -> str:
        return ""

    @routine
    def mul_base(self, b: Builder) -> None:
        """r = kG."""
        base, curve = self.context.base, self.context.curve
        words = self.narrow.field.in_lanes([base.hold(COMPLETE, (curve.gx, curve.gy))])
        r, k = b.output("r", self.narrow.size), self.context.scalar(b, "k")
        self._ladder(r, k, table("generator", words, "G, in complete coordinates."))

    @routine
    def in_subgroup(self, b: Builder) -> None:
        """Returns a mask: whether the order times p is the identity, whose X alone is 0."""
        curve, product = self.context.curve, self.narrow.new(b, "product")
        self._ladder(product, order_table(curve.order), b.input("p", self.narrow.size))
        b.returns(self.narrow.field.is_zero(b, product))

    @cached_property
    def _ladder(self) -> Function:
        return Ladder(self.narrow, self.context.curve).ladder
