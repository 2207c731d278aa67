"""Points whose coordinates lie side by side in the lanes.

An addition then takes two rounds of products where a wide one takes seven, so this suits the
few points that are left when a loop is over.
"""

from ..fields.field import Field
from ..ir.builder import Builder
from ..ir.elements import Element, Point, Type, lane, side_by_side
from ..ir.nodes import Function, Ref
from ..passes.routine import Routines, family
from .group import Group

COORDINATES = 4


class Packed(Routines):
    """A value has `count` points: several in a long register, or one in several short ones."""

    def __init__(self, narrow: Group, field: Field) -> None:
        super().__init__("ec_{}_packed")
        self.narrow, self.field, self.layout = narrow, field, field.layout
        self.count = -(-field.lanes // COORDINATES)
        self.names = tuple(f"part{i}" for i in range(-(-COORDINATES // field.lanes)))
        self.point = Type(field, "packed", self.names)

    @family
    def law(self, b: Builder, name: str, operands: int) -> None:
        """The formula {0}, on {self.count} at once."""
        b.function.side_by_side, lanes = self.field, self.field.lanes
        r = self.point.output(b)
        given = [self._coordinates(self.point.input(b, f"p{i + 1}")) for i in range(operands)]
        results: list[Element] = []
        for at in range(0, COORDINATES * self.count, COORDINATES):
            results += self.narrow.computed(
                b, name, [each[at : at + COORDINATES] for each in given]
            )
        rows = (results[at : at + lanes] for at in range(0, len(results), lanes))
        r.value = self.point.pack(*(side_by_side(self.field.element, row) for row in rows))

    def gathered(self, points: Ref, field: Field) -> Point:
        """From `count` consecutive points, whose words are as `field` has them."""
        gather = self.layout.gather(field.words)
        parts = (points + i * field.size for i in range(len(self.names)))
        return self._type(field).pack(*(field.element.made_by(gather, part) for part in parts))

    def scatter(self, points: Ref, p: Point) -> None:
        for i, part in enumerate(p):
            self.layout.scatter(self.field.words)(points + i * self.field.size, part)

    def mapped(self, p: Point, kernel: Function) -> Point:
        parts = [kernel(part) for part in p]
        return self._type(parts[0].type.ring).pack(*parts)

    @family
    def convert(self, b: Builder, way: str) -> None:
        """r = the four elements at a, taken {0} by the ring's map."""
        size, element = self.narrow.point.size, self.narrow.field.element
        r, a = b.output("r", size), b.input("a", size)
        source = self.field.plain if way == "inward" else self.field
        points = self.narrow.point.array(b, "points", self.count)
        for i in range(self.count * COORDINATES):
            element.at(points)[i] = element.at(a)[i % COORDINATES]
        self.scatter(points, self.mapped(self.gathered(points, source), self.field.kernel(way)))
        self.narrow.point.at(r).value = points[0]

    def _type(self, field: Field) -> Type:
        return Type(field, "packed", self.names)

    def _coordinates(self, p: Point) -> list[Element]:
        element = self.narrow.field.element
        return [lane(element, part, j) for part in p for j in range(self.field.lanes)]
