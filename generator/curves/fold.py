"""Adds up the lanes of a wide point."""

from ..ir.builder import Builder
from ..ir.elements import Place
from ..passes.routine import Routines, family
from .context import Context


class Fold(Routines):
    def __init__(self, context: Context) -> None:
        super().__init__("ec_{}")
        self.narrow, self.wide = context.narrow, context.wide

    @family
    def fold(self, b: Builder, power: int) -> None:
        """r = the sum of the lanes of p, each weighted as its steps say. Overwrites p."""
        narrow, wide = self.narrow, self.wide
        r, p = narrow.point.output(b), wide.point.output(b, "p")
        if wide.lanes == 1:
            r.value = p.value
            return
        upper, half = wide.point.array(b, "upper"), wide.lanes // 2
        while half:
            weighted = f", times tau^{power * half}" * bool(power)
            b.step(f"Lanes {half} to {2 * half - 1} move down{weighted}.")
            self._lower(b, upper, p, half, power * half)
            if half > 1:
                p.value = wide.add(p.value, upper.value)
            half //= 2
        extract, element = wide.layout.extract(wide.field.words, 0), narrow.field.element
        low, high = (
            narrow.point.pack(*(element.made_by(extract, part) for part in point.value)).named(name)
            for name, point in (("low", p), ("high", upper))
        )
        r.value = narrow.add(low, high)

    def _lower(self, b: Builder, r: Place, p: Place, half: int, power: int) -> None:
        """Coordinates share a register, so that fewer multi-squarings map them all."""
        wide, field, route = self.wide, self.wide.field, self.wide.layout.route
        parts = list(zip(r.parts, p.parts, strict=True))
        share = wide.lanes // half if power else 1
        for sharing in (parts[i : i + share] for i in range(0, len(parts), share)):
            packed = sharing[0][0]
            route(b, packed, field.words, [(c, half + j) for _, c in sharing for j in range(half)])
            if power:
                packed.value = field.frobenius(power)(packed.value)
            for i, (part, _) in enumerate(sharing[1:], 1):
                route(b, part, field.words, [(packed, i * half + j) for j in range(half)])
