"""Multiples of the generator, worked out at generation time."""

from functools import cache
from itertools import accumulate

from ..algebra import tau
from ..algebra.affine import AffineCurve, Point
from ..algebra.digits import schedule
from ..algebra.extension import Weierstrass
from ..formulas import coordinates, evaluate
from ..spec.model import Curve, ExtensionField

Entry = tuple[int, ...]


class BasePoint:
    def __init__(self, affine: AffineCurve | Weierstrass, curve: Curve) -> None:
        self.affine, self.field, self.curve = affine, affine.field, curve
        self._powers: list[Point] = [(curve.gx, curve.gy)]
        self._entries: dict[tuple[str, int], dict[int, list[Entry]]] = {}
        # Every target asks for the same points.
        self.multiples, self.hold = cache(self._multiples), cache(self._hold)

    def _multiples(self, width: int, power: int = 0) -> list[Point]:
        """radix^power G times each positive digit. The radix is tau or 2."""
        affine, g = self.affine, self._shifted(power)
        if not self.curve.is_koblitz:
            return list(accumulate([g] + [affine.add(g, g)] * ((1 << width - 2) - 1), affine.add))
        points: dict[int, Point] = {1: g, -1: affine.negate(g)}
        for step in schedule(tau.trace_of(self.curve.a), width):
            point = affine.add(affine.frobenius(points[step.left], step.power), points[step.right])
            points |= {step.u: point, -step.u: affine.negate(point)}
        return [points[u] for u in sorted(points) if u > 0]

    def entries(self, system: str, width: int, power: int = 0) -> list[Entry]:
        """The points of `multiples`, in the coordinates that `system` names."""
        known = self._entries.setdefault((system, width), {})
        if power in known:
            return known[power]
        if self.curve.is_koblitz and power:
            self.entries(system, width)
            start = max(earlier for earlier in known if earlier < power)
            moved = [tuple(self.field.frobenius(c, power - start) for c in e) for e in known[start]]
            return known.setdefault(power, moved)
        return known.setdefault(power, [self.hold(system, p) for p in self.multiples(width, power)])

    def _hold(self, name: str, point: Point) -> Entry:
        system, constants = coordinates(name), self.affine.constants
        if point is None:
            return tuple(c if isinstance(c, int) else constants[str(c)] for c in system.identity)
        inputs = {"x": point[0], "y": point[1], "z": 1, **constants}
        return tuple(evaluate(system.of, inputs, self.field.combine).values())

    def _shifted(self, power: int) -> Point:
        while len(self._powers) <= power:
            last, affine = self._powers[-1], self.affine
            self._powers.append(
                affine.frobenius(last) if self.curve.is_koblitz else affine.add(last, last)
            )
        return self._powers[power]


@cache
def base_point(modulus: int, curve: Curve) -> BasePoint:
    return BasePoint(AffineCurve(modulus, curve.a, curve.b), curve)


@cache
def odd_base_point(field: ExtensionField, curve: Curve) -> BasePoint:
    return BasePoint(Weierstrass(field.ring, curve.a, curve.b), curve)
