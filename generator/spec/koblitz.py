"""Checks a curve, and derives what its spec left out."""

from collections.abc import Iterator

from ..algebra import tau
from ..algebra.affine import AffineCurve, Point
from ..errors import InputError
from .draft import CurveDraft, unsupported
from .model import BinaryField, Curve
from .primes import is_prime, largest_prime_factor
from .text import quoted

_STRONG_ORDER_BITS = 160  # the least that SEC 1 allows
_STRONG_EMBEDDING_DEGREE = 100  # SEC 1's bound against pairing attacks


def checked_curve(field: BinaryField, draft: CurveDraft) -> Curve:
    for key, value in {"a": draft.a, "b": draft.b, "gx": draft.gx, "gy": draft.gy}.items():
        if value is not None and value >> field.degree:
            raise InputError(f"{key} is not in the field: it has more than {field.degree} bits")
    if draft.b == 0:
        raise InputError("the curve is singular: b is 0")
    if draft.b != 1 or draft.a > 1:
        raise unsupported("this is not a Koblitz curve")

    curve = AffineCurve(field.modulus, draft.a, draft.b)
    generator = _given_generator(curve, draft)
    order, cofactor = _order_and_cofactor(field.degree, draft)
    if generator is None:
        lifted = (curve.lift(x, 0) for x in range(1, 1 << field.degree))
        generator = next(g for p in lifted if (g := _multiply(curve, cofactor, p)))
    if _multiply(curve, order, generator) is not None:
        raise InputError(f"the generator does not have order {quoted(order)}")
    return Curve(draft.a, draft.b, order, cofactor, *generator)


def weaknesses(field: BinaryField, curve: Curve) -> Iterator[str]:
    if (bits := curve.order.bit_length()) < _STRONG_ORDER_BITS:
        yield f"weak curve: the order has only {bits} bits, too few for cryptography"
    elif any(
        pow(2, field.degree * k, curve.order) == 1 for k in range(1, _STRONG_EMBEDDING_DEGREE)
    ):
        yield "weak curve: its embedding degree is small, so pairing attacks apply"
    if not is_prime(field.degree):
        yield f"weak curve: the degree {field.degree} is composite, so Weil descent may apply"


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


def _order_and_cofactor(m: int, draft: CurveDraft) -> tuple[int, int]:
    mu = tau.trace_of(draft.a)
    points = tau.point_count(mu, m)
    total = f"the number of points on the curve, {quoted(points)}"
    for key, value in {"order": draft.order, "cofactor": draft.cofactor}.items():
        if value is not None and (value == 0 or points % value):
            raise InputError(f"the {key} {quoted(value)} does not divide {total}")

    # The curve over each subfield is a subgroup, which gives some factors for free.
    subgroups = (tau.point_count(mu, d) for d in range(1, m) if m % d == 0)
    order = draft.order or (
        points // draft.cofactor if draft.cofactor else largest_prime_factor(points, subgroups)
    )
    if order is None:
        raise InputError(f"cannot factor {total}; give `order`, a prime factor of it")
    cofactor = points // order
    if draft.cofactor not in (None, cofactor):
        raise InputError(f"order times cofactor is not {total}")
    if not is_prime(order):
        raise InputError(f"the order {quoted(order)} is not prime")
    if order == 2 or cofactor % order == 0:
        raise InputError(
            f"the order is {quoted(order)}, but must be an odd prime that divides {total}, "
            "exactly once"
        )
    return order, cofactor


def _multiply(curve: AffineCurve, k: int, p: Point) -> Point:
    """kP for any point, by Solinas's tau-adic NAF: a fraction of double-and-add's inversions."""
    mu = tau.trace_of(curve.a)
    rest = tau.Tau(k, 0, mu) % (tau.power(mu, curve.field.degree) - tau.power(mu, 0))
    x, y, total = rest.x, rest.y, None
    while x or y:
        if x % 2:
            digit = 2 - (x - 2 * y) % 4
            x, total = x - digit, curve.add(total, p if digit == 1 else curve.negate(p))
        x, y, p = y + mu * x // 2, -x // 2, curve.frobenius(p)
    return total
