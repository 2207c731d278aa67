"""Counts the points of y^2 = x^3 + ax + b over a tiny field, or over a word-sized prime."""

from collections import Counter
from functools import lru_cache
from math import isqrt

from ..algebra.affine import Point, double_and_add
from ..algebra.extension import Weierstrass

MAX_TINY_FIELD = 1 << 14  # counting takes a step for each element
_MESTRE = 457  # above this, a curve or its twist has a point whose order settles the count
_BATCH = 128  # points that share an inversion


def tiny_count(curve: Weierstrass) -> int:
    f = curve.field
    elements = [f.numbered(i) for i in range(f.size)]
    roots = Counter(f.multiply(y, y) for y in elements)
    return 1 + sum(roots[curve.cubic(x)] for x in elements)


@lru_cache(maxsize=64)
def frobenius_trace(p: int, a: int, b: int) -> int:
    """p + 1 - #E(GF(p)), by Shanks's baby-step giant-step method and Mestre's twist."""

    def symbol(d: int) -> int:
        return (pow(d, p // 2, p) + 1) % p - 1

    cubics = ((x, (x**3 + a * x + b) % p) for x in range(p))
    if p <= _MESTRE:
        return -sum(symbol(d) for _, d in cubics)
    # (xd, d^2) is on y^2 = x^3 + ad^2 x + bd^3: this curve if d is a square, or else its twist.
    points = ((d, _PrimeCurve(p, a * d * d % p), (x * d % p, d * d % p)) for x, d in cubics if d)
    traces = ((symbol(d), _only_trace(curve, point)) for d, curve, point in points)
    return next(sign * trace for sign, trace in traces if trace is not None)


class _PrimeCurve:
    """Point arithmetic over GF(p), many times as fast as the general `Weierstrass`."""

    def __init__(self, p: int, a: int) -> None:
        self.p, self.a = p, a

    def negate(self, point: Point) -> Point:
        return point and (point[0], -point[1] % self.p)

    def add(self, first: Point, second: Point) -> Point:
        if first is None or second is None:
            return first or second
        if first == self.negate(second):
            return None
        p, (x1, y1), (x2, y2) = self.p, first, second
        rise, run = (3 * x1 * x1 + self.a, 2 * y1) if x1 == x2 else (y1 - y2, x1 - x2)
        slope = rise * pow(run, -1, p) % p
        x3 = (slope * slope - x1 - x2) % p
        return x3, (slope * (x1 - x3) - y1) % p

    def abscissas(self, start: Point, step: Point, length: int) -> list[int | None]:
        """The x of start + i * step, for i up to at least `length`. None is the identity."""
        offsets = [step]
        while len(offsets) < min(_BATCH, length // 2):
            offsets.append(self.add(offsets[-1], step))
        centre = self.add(start, offsets[-1])
        stride = self.add(self.add(offsets[-1], offsets[-1]), step)
        found: list[int | None] = []
        while len(found) <= length:
            below, above = self._around(centre, offsets)
            found += [*reversed(below), centre and centre[0], *above]
            centre = self.add(centre, stride)
        return found

    def _around(self, centre: Point, offsets: list[Point]) -> list[list[int | None]]:
        """The x of centre - offset, then of centre + offset, by Montgomery's batch inversion."""
        p, (x0, y0), finite = self.p, centre or (0, 0), list(filter(None, offsets))
        product, products = 1, []
        for x, _ in finite:
            products.append(product)
            product = product * (x - x0) % p
        if not (product and centre and len(finite) == len(offsets)):
            sides = (map(self.negate, offsets), offsets)
            return [[(s := self.add(centre, o)) and s[0] for o in side] for side in sides]
        inverse, below, above = pow(product, -1, p), list[int | None](), list[int | None]()
        for x, y in reversed(finite):
            reciprocal, inverse = inverse * products.pop() % p, inverse * (x - x0) % p
            minus, plus, both = (y + y0) * reciprocal, (y - y0) * reciprocal, x + x0
            below.append((minus * minus - both) % p)
            above.append((plus * plus - both) % p)
        return [below[::-1], above[::-1]]


def _only_trace(curve: _PrimeCurve, point: Point) -> int | None:
    """The t within Hasse's bound for which (p + 1 - t) * point is zero, if it is unique."""
    radius = isqrt(4 * curve.p)
    reach = isqrt(radius)
    babies = {x: j for j, x in enumerate(curve.abscissas(None, point, reach)[: reach + 1])}
    if len(babies) <= reach:  # the order is small
        return None
    start = double_and_add(curve, curve.p + 1 + radius, point)
    step = double_and_add(curve, -2 * reach, point)
    giants = curve.abscissas(start, step, radius // reach + 1)
    near = ((2 * reach * i - radius, babies[x]) for i, x in enumerate(giants) if x in babies)
    candidates = {t for middle, j in near for t in (middle - j, middle + j) if abs(t) <= radius}
    traces = (t for t in candidates if double_and_add(curve, curve.p + 1 - t, point) is None)
    first, second = next(traces, None), next(traces, None)
    return first if second is None else None
