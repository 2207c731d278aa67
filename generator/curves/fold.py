"""Adds the points in the lanes of a wide value into one point."""

from typing import Any

from ..ir.builder import Builder
from ..ir.elements import Place, Point
from ..passes.routine import Routines, family
from .context import Context
from .packed import COORDINATES, Packed


class Fold(Routines):
    def __init__(self, context: Context) -> None:
        super().__init__("ec_{}")
        self.narrow, self.wide, self.packed = context.narrow, context.wide, context.packed

    @family
    def fold(self, b: Builder, power: int) -> None:
        """r = the sum of tau^({0} j) times lane j of p. Overwrites p."""
        r, p = self.narrow.point.output(b), self.wide.point.output(b, "p")
        if self.packed:
            r.value = self._by_horner(b, p, self.packed, power)
        elif self.wide.lanes > 1:
            assert not power
            r.value = self._by_halves(b, p)
        else:
            r.value = p.value

    def _by_halves(self, b: Builder, p: Place) -> Any:
        """Adds the upper half of the lanes to the lower until one is left. It applies no tau."""
        narrow, wide = self.narrow, self.wide
        upper, half = wide.point.array(b, "upper"), wide.lanes // 2
        while half:
            b.step(f"Lanes {half} to {2 * half - 1} move down.")
            wide.layout.route(b, upper, wide.words, [[(p, half + j)] for j in range(half)])
            if half > 1:
                p.value = wide.add(p.value, upper.value)
            half //= 2
        extract = wide.layout.extract(wide.words, 0)
        return narrow.add(*(narrow.point.made_by(extract, each.value) for each in (p, upper)))

    def _by_horner(self, b: Builder, p: Place, packed: Packed, power: int) -> Any:
        """Horner's rule on packed points, so that most steps share one multi-squaring table."""
        wide, field = self.wide, self.wide.field
        total, lower = (packed.point.array(b, name) for name in ("total", "lower"))
        add, last = packed.law("complete_add"), wide.lanes - packed.count

        def raised(point: Point, places: int) -> Point:
            return packed.mapped(point, field.frobenius(power * places)) if power else point

        packed.take(total, p, last)
        for first in reversed(range(0, last, packed.count)):
            packed.take(lower, p, first)
            total.value = add(lower.value, raised(total.value, packed.count))
        if packed.count > 1:
            b.step("Two points are left, in the halves of a register.")
            halves = [[(total, COORDINATES + j)] for j in range(COORDINATES)]
            wide.layout.route(b, lower, field.words, halves)
            total.value = add(total.value, raised(lower.value, 1))
        return packed.first(b, packed.moved(total.value, "outward"))
