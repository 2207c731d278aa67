"""Multiples of the generator, worked out at generation time."""

from functools import cache, reduce

from ..algebra import tau
from ..algebra.affine import AffineCurve, Point
from ..algebra.digits import schedule
from ..algebra.gf2 import Residues
from ..formulas import coordinates, evaluate
from ..ir.semantics import from_bytes
from ..spec.model import Curve

Entry = tuple[int, ...]


class BasePoint:
    def __init__(self, modulus: int, curve: Curve) -> None:
        self.field, self.curve = Residues(modulus), curve
        self.affine = AffineCurve(modulus, curve.a, curve.b)
        self._entries: dict[tuple[str, int], dict[int, list[Entry]]] = {}

    def multiples(self, width: int) -> list[Point]:
        """alpha_u G for u = 1, 3, 5 and so on."""
        affine, g = self.affine, (self.curve.gx, self.curve.gy)
        points: dict[int, Point] = {1: g, -1: affine.negate(g)}
        for [step] in schedule(tau.trace_of(self.curve.a), width, 1):
            point = affine.add(affine.frobenius(points[step.left], step.power), points[step.right])
            points |= {step.u: point, -step.u: affine.negate(point)}
        return [points[u] for u in sorted(points) if u > 0]

    def entries(self, system: str, width: int, power: int = 0) -> list[Entry]:
        """tau^power alpha_u G for the positive u in order, then for the negative ones in order."""
        if (system, width) not in self._entries:
            points = self.multiples(width)
            points += map(self.affine.negate, points[::-1])
            self._entries[system, width] = {0: [self._hold(system, point) for point in points]}
        known = self._entries[system, width]
        start = max(earlier for earlier in known if earlier <= power)
        known[power] = [tuple(self.field.square(c, power - start) for c in e) for e in known[start]]
        return known[power]

    def in_lanes(self, entries: list[Entry]) -> tuple[int, ...]:
        """The words of some entries side by side, as a layout with that many lanes holds them."""
        length = 8 * -(-self.field.degree // 64)
        lanes = (from_bytes(b"".join(c.to_bytes(length, "little") for c in e)) for e in entries)
        return tuple(word for register in zip(*lanes, strict=True) for word in register)

    def _hold(self, name: str, point: Point) -> Entry:
        system, f = coordinates(name), self.field

        def combine(op: str, x: int, y: int) -> int:
            if op == "^":
                return reduce(f.multiply, [x] * y)
            return x ^ y if op == "+" else f.multiply(x, f.invert(y) if op == "/" else y)

        if point is None:
            return system.identity
        inputs = {"x": point[0], "y": point[1], "a": self.curve.a}
        return tuple(evaluate(system.of, inputs, combine).values())


base_point = cache(BasePoint)
