"""Checks a curve of odd characteristic, and derives what its spec left out."""

from collections.abc import Iterator
from math import log2, pi

from ..algebra.affine import Point
from ..algebra.extension import Weierstrass
from ..errors import InputError
from .counting import extension_counts, hasse_multiples
from .curve import check_order, order_and_cofactor, weaknesses
from .draft import CurveDraft
from .model import ExtensionField, OddCurve
from .odd_counting import MAX_TINY_FIELD, frobenius_trace, tiny_count
from .text import quoted


def is_singular(curve: Weierstrass) -> bool:
    f = curve.field
    cube, square = f.power(curve.a, 3), f.power(curve.b, 2)
    return not f.add(f.multiply(4 % f.p, cube), f.multiply(27 % f.p, square))


def checked_odd_curve(field: ExtensionField, draft: CurveDraft) -> OddCurve:
    p, curve = field.characteristic, Weierstrass(field.ring, draft.a, draft.b)
    if is_singular(curve):
        raise InputError("the curve is singular: 4a^3 + 27b^2 is 0")
    check_order(field, draft.order)
    generator = _given_generator(curve, draft)

    trace = frobenius_trace(p, draft.a, draft.b) if max(draft.a, draft.b) < p else None
    if trace is None:
        order, cofactor = order_and_cofactor(draft, [_point_count(curve, draft.order)])
    else:
        order, cofactor = order_and_cofactor(draft, extension_counts(p, trace, field.degree))
    if generator is None:
        generator = next(g for point in _points(curve) if (g := curve.multiply(cofactor, point)))
    if curve.multiply(order, generator) is not None:
        what = "the curve has no point of" if draft.gx is None else "the generator does not have"
        raise InputError(f"{what} order {quoted(order)}")
    return OddCurve(draft.a, draft.b, order, cofactor, *generator, trace)


def caveats(field: ExtensionField, curve: OddCurve) -> Iterator[str]:
    p, m = field.characteristic, field.degree
    # Frobenius moves the subgroup's points unless they are all over GF(p).
    has_frobenius = curve.trace is not None and max(curve.gx, curve.gy) >= p
    rho = (log2(curve.order) + log2(pi / 4 / (m if has_frobenius else 1))) / 2
    yield (
        f"research curve: not standardised or reviewed. Pollard's rho takes about 2^{rho:.0f} steps"
        + (", with Frobenius's help" if has_frobenius else "")
    )
    if m > 2:
        verdicts = {3: "is a threat", 4: "is a threat", 5: "makes the curve marginal"}
        verdict = verdicts.get(m, "may be a threat" if m == 6 else "is not known to be practical")
        yield (
            f"index calculus (Gaudry, Diem) {verdict} at degree {m}; "
            "a static Diffie-Hellman oracle weakens the curve further"
        )
    if m in (3, 5, 7):
        yield f"GHS and cover attacks break some curves of degree {m}; this one was not screened"
    yield from weaknesses(field, curve)
    if curve.order * curve.cofactor % p == 1:
        yield "weak curve: it is supersingular, so pairing attacks apply"
    if curve.order == p:
        yield "weak curve: it is anomalous (the order is p), so logarithms are easy"


def _given_generator(curve: Weierstrass, draft: CurveDraft) -> Point:
    if draft.gx is None and draft.gy is None:
        return None
    if draft.gx is None or draft.gy is None:
        raise InputError("give both gx and gy, or neither")
    if not curve.contains(draft.gx, draft.gy):
        f = curve.field
        flipped = (f.element(reversed(f.coefficients(c))) for c in (draft.gx, draft.gy))
        hint = ""
        if curve.contains(*flipped):
            hint = "; it is with its coefficients reversed: a list has the constant term first"
        raise InputError(f"the generator is not on the curve{hint}")
    return draft.gx, draft.gy


def _point_count(curve: Weierstrass, order: int | None) -> int:
    """The number of points. If it is inferred from `order`, the caller must confirm that."""
    size = curve.field.size
    if size <= MAX_TINY_FIELD:
        return tiny_count(curve)
    if not order or len(allowed := hasse_multiples(size, order)[:2]) > 1:
        raise InputError(
            "cannot count the points: a and b are not both in GF(p), so `order` must be given, "
            f"and be above 2^{log2(size) / 2 + 2:.1f}"
        )
    if not allowed:
        raise InputError("no curve over this field has a point of that order, by Hasse's bound")
    return allowed[0]


def _points(curve: Weierstrass) -> Iterator[Point]:
    """The curve's points in a fixed order, to take the default generator from.

    They are tried at x, x + 1 and so on, each with the y whose list of coefficients is the lesser.
    """
    f = curve.field
    for index in range(f.p, f.p + f.size):
        if point := curve.lift(f.numbered(index), 0):
            yield point[0], min(point[1], f.subtract(0, point[1]), key=f.coefficients)
