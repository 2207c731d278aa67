"""Curves under `optimise=size`: one Montgomery ladder, with no tables, does every kP."""

from functools import cached_property

from ...ir.builder import Builder
from ...ir.nodes import Function, table
from ...passes.routine import routine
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
        r, k = self.narrow.point.output(b), self.context.scalar(b, "k")
        r.value = self._ladder(k, table("generator", words, "G, in complete coordinates."))

    @routine
    def in_subgroup(self, b: Builder) -> None:
        """Returns a mask: whether the order times p is the identity, whose X alone is 0."""
        order, p = order_table(self.context.curve.order), self.narrow.point.input(b, "p")
        b.returns(self._ladder(order, p)[0].vanishes())

    @cached_property
    def _ladder(self) -> Function:
        return Ladder(self.narrow, self.context.curve).ladder
