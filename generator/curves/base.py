"""Multiples of the generator, worked out at generation time."""

from functools import cache

from ..algebra import tau
from ..algebra.affine import AffineCurve, Point
from ..algebra.digits import schedule
from ..algebra.gf2 import Residues
from ..ir.semantics import from_bytes
from ..spec.model import Curve

Entry = tuple[int, int]  # complete coordinates X and S, with Z = 1


@cache
def generator_multiples(modulus: int, curve: Curve, width: int) -> list[Point]:
    """alpha_u G for u = 1, 3, 5 and so on."""
    affine = AffineCurve(modulus, curve.a, curve.b)
    points: dict[int, Point] = {1: (curve.gx, curve.gy)}

    def signed(u: int) -> Point:
        return points[u] if u > 0 else affine.negate(points[-u])

    for [step] in schedule(tau.trace_of(curve.a), width, 1):
        points[step.u] = affine.add(
            affine.frobenius(signed(step.left), step.power), signed(step.right)
        )
    return [points[u] for u in sorted(points)]


@cache
def tabulated(modulus: int, curve: Curve, width: int, power: int = 0, step: int = 0) -> list[Entry]:
    """tau^power alpha_u G, reached from the table `step` powers before it."""
    field = Residues(modulus)
    if power:
        before = tabulated(modulus, curve, width, power - step, step)
        return [(field.square(x, step), field.square(s, step)) for x, s in before]

    def entry(x: int, y: int) -> Entry:
        inverse = field.invert(x)
        return inverse, field.multiply(
            y ^ field.square(x) ^ (x if curve.a == 0 else 0), field.square(inverse)
        )

    return [entry(*p) if p else (0, 1) for p in generator_multiples(modulus, curve, width)]


def in_lanes(entries: list[Entry], words: int) -> tuple[int, ...]:
    """The entries side by side, as the wide layout holds them."""
    columns = (from_bytes(b"".join(c.to_bytes(8 * words, "little") for c in e)) for e in entries)
    return tuple(word for register in zip(*columns, strict=True) for word in register)
