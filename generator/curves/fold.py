"""Adds up the lanes of a wide point."""

from ..ir.builder import Builder
from ..ir.nodes import Ref
from ..ir.routine import Routines, family
from .context import Context


class Fold(Routines):
    def __init__(self, context: Context) -> None:
        super().__init__("ec_{}")
        self.narrow, self.wide = context.narrow, context.wide

    @family
    def fold(self, b: Builder, power: int) -> None:
        """r = the sum of the lanes of p, each weighted as its steps say. Overwrites p."""
        narrow, wide = self.narrow, self.wide
        r, p = b.output("r", narrow.size), b.output("p", wide.size)
        if wide.lanes == 1:
            narrow.copy(r, p)
            return
        upper, half = wide.new(b, "upper"), wide.lanes // 2
        while half:
            weighted = f", times tau^{power * half}" * bool(power)
            b.step(f"Lanes {half} to {2 * half - 1} move down{weighted}.")
            self._lower(b, upper, p, half, power * half)
            if half > 1:
                wide.add(p, p, upper)
            half //= 2
        low, high = narrow.new(b, "low"), narrow.new(b, "high")
        for point, source in ((low, p), (high, upper)):
            for to, part in zip(narrow.parts(point), wide.parts(source), strict=True):
                wide.layout.extract(wide.field.words, 0)(to, part)
        narrow.add(r, low, high)

    def _lower(self, b: Builder, r: Ref, p: Ref, half: int, power: int) -> None:
        """Coordinates share a register, so that fewer multi-squarings map them all."""
        wide, field, route = self.wide, self.wide.field, self.wide.layout.route
        parts = list(zip(wide.parts(r), wide.parts(p), strict=True))
        share = wide.lanes // half if power else 1
        for sharing in (parts[i : i + share] for i in range(0, len(parts), share)):
            packed = sharing[0][0]
            route(b, packed, field.words, [(c, half + j) for _, c in sharing for j in range(half)])
            if power:
                field.frobenius(power)(packed, packed)
            for i, (part, _) in enumerate(sharing[1:], 1):
                route(b, part, field.words, [(packed, i * half + j) for j in range(half)])
