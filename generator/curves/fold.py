"""Adds up the lanes of a wide point. With a power, lane j counts tau^(j power) times."""

from ..ir.builder import Builder
from ..ir.elements import Point
from ..passes.routine import Routines, family
from .context import Context
from .packed import COORDINATES, Packed


class Fold(Routines):
    """By halves, for fields whose products cannot be dealt to lanes."""

    def __init__(self, context: Context) -> None:
        super().__init__("ec_{}")
        self.narrow, self.wide = context.narrow, context.wide

    @family
    def fold(self, b: Builder, power: int) -> None:
        """r = the sum of the lanes of p, each weighted as its steps say. Overwrites p."""
        narrow, wide, field = self.narrow, self.wide, self.wide.field
        r, p = narrow.point.output(b), wide.point.output(b, "p")
        if wide.lanes == 1:
            r.value = p.value
            return
        upper, half = wide.point.array(b, "upper"), wide.lanes // 2
        while half:
            weighted = f", times tau^{power * half}" if power else ""
            b.step(f"Lanes {half} to {2 * half - 1} move down{weighted}.")
            wide.layout.route(b, upper, wide.words, [(p, half + j) for j in range(half)])
            if power:
                upper.value = wide.point.pack(*map(field.frobenius(power * half), upper.value))
            if half > 1:
                p.value = wide.add(p.value, upper.value)
            half //= 2
        extract = wide.layout.extract(wide.words, 0)
        r.value = narrow.add(*(narrow.point.made_by(extract, each.value) for each in (p, upper)))


class PackedFold(Routines):
    """By Horner's rule, so that one multi-squaring serves most of the steps."""

    def __init__(self, context: Context, packed: Packed) -> None:
        super().__init__("ec_{}")
        self.narrow, self.wide, self.packed = context.narrow, context.wide, packed

    @family
    def fold(self, b: Builder, power: int) -> None:
        """r = the sum of tau^({0} j) times lane j of p."""
        narrow, wide, packed, field = self.narrow, self.wide, self.packed, self.wide.field
        r, p = narrow.point.output(b), wide.point.input(b, "p")
        points, total = narrow.point.array(b, "points", wide.lanes), packed.point.array(b, "total")
        add, last = packed.law("complete_add", 2), wide.lanes - packed.count

        def raised(point: Point, places: int) -> Point:
            return packed.mapped(point, field.frobenius(power * places)) if power else point

        wide.layout.scatter(wide.words)(points, p)
        total.value = packed.gathered(points.item(last), field)
        with b.loop(last, step=packed.count) as done:
            lower = packed.gathered(points.item(last - packed.count - done), field)
            total.value = add(lower, raised(total.value, packed.count))
        if packed.count > 1:
            b.step("Two points are left, in the halves of a register.")
            upper = packed.point.array(b, "upper")
            halves = [(total, COORDINATES + j) for j in range(COORDINATES)]
            wide.layout.route(b, upper, field.words, halves)
            total.value = add(total.value, raised(upper.value, 1))
        is_plain = field.plain is field
        packed.scatter(
            points, total.value if is_plain else packed.mapped(total.value, field.kernel("outward"))
        )
        r.value = points[0]
