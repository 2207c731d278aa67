"""Points whose coordinates lie side by side in the lanes.

An addition then takes two rounds of products where a wide one takes seven, so this suits the
few points that are left when a loop is over.
"""

from typing import Any

from ..fields.field import Field
from ..fields.layout import Source
from ..formulas import formula
from ..ir.builder import Builder
from ..ir.elements import Element, Place, Point, Type, lane, side_by_side
from ..ir.nodes import Function
from ..passes.routine import Routines, family
from .group import Group

COORDINATES = 4


class Packed(Routines):
    """Arithmetic on packed points.

    A value holds `count` points: several in a long register, or one in several short ones.
    """

    def __init__(self, narrow: Group, field: Field) -> None:
        super().__init__("ec_{}_packed")
        self.narrow, self.field, self.layout = narrow, field, field.layout
        self.count = -(-field.lanes // COORDINATES)
        self.names = tuple(f"part{i}" for i in range(-(-COORDINATES // field.lanes)))
        self.point = Type(field, "packed", self.names)

    @family
    def law(self, b: Builder, name: str) -> None:
        """The formula {0}, with the coordinates of each point in four lanes."""
        b.function.side_by_side, lanes = self.field, self.field.lanes
        r, numbers = self.point.output(b), range(len(formula(name).inputs))
        given = [self._coordinates(self.point.input(b, f"p{i + 1}")) for i in numbers]
        results: list[Element] = []
        for at in range(0, COORDINATES * self.count, COORDINATES):
            points = [each[at : at + COORDINATES] for each in given]
            results += self.narrow.computed(b, name, points)
        rows = (results[at : at + lanes] for at in range(0, len(results), lanes))
        r.value = self.point.pack(*(side_by_side(self.field.element, row) for row in rows))

    def of(self, p: Point, field: Field) -> Point:
        """Packs `count` copies of a narrow point, whose coordinates are elements of `field`."""
        copies = self.narrow.point.array(p.builder, "copies", self.count)
        for i in range(self.count):
            copies[i] = p
        gather = self.layout.gather(field.words)
        parts = (copies + i * field.size for i in range(len(self.names)))
        return self._type(field).pack(*(field.element.made_by(gather, part) for part in parts))

    def first(self, b: Builder, p: Point) -> Any:
        """The first point, as a narrow one."""
        points = self.narrow.point.array(b, "points", self.count)
        for i, part in enumerate(p):
            self.layout.scatter(self.field.words)(points + i * self.field.size, part)
        return points[0]

    def take(self, r: Place, wide: Place, first: int) -> None:
        """r = `count` lanes of a wide point."""
        lanes, b = self.field.lanes, r.buffer.builder
        assert b
        sources = [[(part, first + j)] for j in range(self.count) for part in wide.parts]
        for i, part in enumerate(r.parts):
            self.layout.route(b, part, self.field.words, sources[i * lanes : (i + 1) * lanes])

    def mapped(self, p: Point, kernel: Function) -> Point:
        parts = [kernel(part) for part in p]
        return self._type(parts[0].type.ring).pack(*parts)

    def moved(self, p: Point, way: str) -> Point:
        """p, mapped into the ring or out of it; unchanged if no ring is in use."""
        return p if self.field.plain is self.field else self.mapped(p, self.field.kernel(way))

    def source(self, p: Place, coordinate: int) -> Source:
        """Where a coordinate of the first point is."""
        part, index = divmod(coordinate, self.field.lanes)
        return p + part * self.field.size, index

    @family
    def convert(self, b: Builder, way: str) -> None:
        """Takes the four elements at p {0} by the ring's map."""
        p = self.narrow.point.at(b.output("p", self.narrow.point.size))
        source = self.field.plain if way == "inward" else self.field
        p.value = self.first(b, self.moved(self.of(p.value, source), way))

    def _type(self, field: Field) -> Type:
        return Type(field, "packed", self.names)

    def _coordinates(self, p: Point) -> list[Element]:
        element = self.narrow.field.element
        return [lane(element, part, j) for part in p for j in range(self.field.lanes)]
