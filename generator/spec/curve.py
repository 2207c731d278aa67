"""Checks a binary curve, and derives any order, cofactor or generator that its spec left out."""

from collections.abc import Iterator

from ..algebra import tau
from ..algebra.affine import AffineCurve, Point
from ..algebra.digits import Expansion
from ..errors import InputError
from .counting import SMALL_SUBFIELD, hasse_multiples, point_counts, subfield_degree
from .draft import CurveDraft
from .model import BinaryField, Curve, ExtensionField, is_koblitz
from .primes import is_prime, largest_prime_factor
from .text import quoted

STRONG_ORDER_BITS = 160  # the least that SEC 1 allows
_STRONG_EMBEDDING_DEGREE = 100  # SEC 1's bound against pairing attacks


def checked_curve(field: BinaryField, draft: CurveDraft) -> Curve:
    for key, value in {"a": draft.a, "b": draft.b, "gx": draft.gx, "gy": draft.gy}.items():
        if value is not None and value >> field.degree:
            raise InputError(f"{key} is not in the field: it has more than {field.degree} bits")
    if draft.b == 0:
        raise InputError("the curve is singular: b is 0")
    check_order(field, draft.order)

    curve = AffineCurve(field.modulus, draft.a, draft.b)
    generator = _given_generator(curve, draft)
    order, cofactor = order_and_cofactor(draft, _point_counts(curve, draft.order))
    if generator is None:
        lifted = (curve.lift(x, 0) for x in range(1, 1 << field.degree))
        generator = next(g for p in lifted if (g := _multiply(curve, cofactor, p)))
    if _multiply(curve, order, generator) is not None:
        what = "the generator does not have" if draft.gx else "the curve has no point of"
        raise InputError(f"{what} order {quoted(order)}")
    return Curve(draft.a, draft.b, order, cofactor, *generator)


def check_order(field: BinaryField | ExtensionField, order: int | None) -> None:
    """Refuses an order that is too large or not prime. Size is first, as the quicker test."""
    if order and order > 3 * field.characteristic**field.degree:
        raise InputError(f"the order {quoted(order)} is too large for the field, by Hasse's bound")
    if order and not is_prime(order):
        raise InputError(f"the order {quoted(order)} is not prime")


def weaknesses(field: BinaryField | ExtensionField, curve: Curve) -> Iterator[str]:
    size = field.characteristic**field.degree
    if (bits := curve.order.bit_length()) < STRONG_ORDER_BITS:
        yield f"weak curve: the order has only {bits} bits, too few for cryptography"
    elif has_small_embedding_degree(size, curve.order):
        yield "weak curve: its embedding degree is small, so pairing attacks apply"
    if isinstance(field, BinaryField) and field.degree % 2 == 0 and is_prime(field.degree // 2):
        yield (
            f"the degree {field.degree} is twice a prime: Weil descent breaks a few such curves, "
            "and fieldsmith does not test for them"
        )
    elif field.degree > 1 and not is_prime(field.degree):
        yield f"weak curve: the degree {field.degree} is composite, so Weil descent may apply"


def has_small_embedding_degree(size: int, order: int) -> bool:
    return any(pow(size, k, order) == 1 for k in range(1, _STRONG_EMBEDDING_DEGREE))


def _given_generator(curve: AffineCurve, draft: CurveDraft) -> Point:
    if draft.gx is None and draft.gy is None:
        return None
    if draft.gx == 0:
        raise InputError("the generator has x = 0, so it is off the curve or has order 2")
    if draft.gx is not None and draft.parity is not None:
        point = curve.lift(draft.gx, draft.parity)
    elif draft.gx is None or draft.gy is None:
        raise InputError("give both gx and gy, or neither")
    else:
        point = (draft.gx, draft.gy) if curve.contains(draft.gx, draft.gy) else None
    if point is None:
        raise InputError("the generator is not on the curve")
    return point


def _point_counts(curve: AffineCurve, order: int | None) -> list[int]:
    """Like `point_counts`, but skips the counting if a large order is given.

    Hasse's bound then allows only one count, which the caller confirms by checking the generator.
    """
    size = 2**curve.field.degree  # the count is even, as one point has order 2
    allowed = hasse_multiples(size, 2 * order)[:2] if order and order > 2 else None
    if allowed is None or len(allowed) > 1 or subfield_degree(curve, SMALL_SUBFIELD):
        return point_counts(curve)
    if not allowed:
        raise InputError("no curve over this field has a point of that order, by Hasse's bound")
    return list(allowed)


def order_and_cofactor(draft: CurveDraft, counts: list[int]) -> tuple[int, int]:
    """Derives and checks both. `counts` has hints for factoring, then the number of points."""
    *hints, points = counts
    if points == 1:
        raise InputError("the curve has no point but the identity")
    total = f"the number of points on the curve, {points if points < 1 << 64 else hex(points)}"
    for key, value in {"order": draft.order, "cofactor": draft.cofactor}.items():
        if value is not None and (value == 0 or points % value):
            raise InputError(f"the {key} {quoted(value)} does not divide {total}")

    order = draft.order or (
        points // draft.cofactor if draft.cofactor else largest_prime_factor(points, hints)
    )
    if order is None:
        raise InputError(f"cannot factor {total}; give `order`, a prime factor of it")
    cofactor = points // order
    if draft.cofactor not in (None, cofactor):
        raise InputError(f"order times cofactor is not {total}")
    if not draft.order and not is_prime(order):
        raise InputError(f"the order {quoted(order)} is not prime")
    if order == 2 or cofactor % order == 0:
        raise InputError(
            f"the order is {quoted(order)}, but must be an odd prime that divides {total}, "
            "exactly once"
        )
    return order, cofactor


def _multiply(curve: AffineCurve, k: int, p: Point) -> Point:
    """kP for any point. Solinas's tau-adic NAF takes a fraction of double-and-add's inversions."""
    if not is_koblitz(curve.a, curve.b):
        return curve.multiply(k, p)
    mu = tau.trace_of(curve.a)
    rest = tau.Tau(k, 0, mu) % (tau.power(mu, curve.field.degree) - tau.power(mu, 0))
    total = None
    for residue in Expansion(mu, 2, regular=False).residues(rest):
        if residue % 2:
            total = curve.add(total, p if residue == 1 else curve.negate(p))
        p = curve.frobenius(p)
    return total
