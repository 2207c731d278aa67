"""Counts the points of a binary curve, and has the bounds and recurrences for any curve."""

from itertools import accumulate
from math import isqrt

from ..algebra import gf2, linear
from ..algebra.affine import AffineCurve

SMALL_SUBFIELD = 8  # up to this degree, it is quickest to visit every element


def hasse_multiples(size: int, step: int) -> range:
    """The numbers of points that Hasse's bound allows over GF(size), and that `step` divides."""
    middle, radius = size + 1, isqrt(4 * size)
    return range(middle - radius + (radius - middle) % step, middle + radius + 1, step)


def extension_counts(q: int, t: int, m: int, twisted: bool = False) -> list[int]:
    """Point counts of a curve of trace t over GF(q), in the subfields of GF(q^m).

    The last is the count over GF(q^m). The others, which include the twists', help to factor it.
    """
    traces, signs = [2, t], (-1, 1) if twisted else (1, -1)
    while len(traces) <= m:  # Weil's recurrence
        traces.append(t * traces[-1] - q * traces[-2])
    return [q**k + 1 + s * traces[k] for k in range(1, m + 1) if m % k == 0 for s in signs]


def point_counts(curve: AffineCurve) -> list[int]:
    """The curve's `extension_counts`, starting from the smallest subfield that holds b."""
    field, m = curve.field, curve.field.degree
    if (d := subfield_degree(curve, m)) == m:
        modulus, b = field.modulus, curve.b
    else:
        modulus = _minimal_polynomial(field, curve.b, d)
        b = gf2.divide(2, modulus)[1]
    if d <= SMALL_SUBFIELD:
        t = _kloosterman_trace(modulus, b)
    else:
        from ..algebra.agm import frobenius_trace  # FLINT is slow to import

        t = frobenius_trace(modulus, b)
    # An a of trace 1 gives the twist of a = 0, and nothing else about a matters.
    return extension_counts(2**d, t, m // d, twisted=trace(field.modulus, curve.a) == 1)


def trace(modulus: int, element: int) -> int:
    return (element & linear.trace_mask(modulus)).bit_count() % 2


def subfield_degree(curve: AffineCurve, limit: int) -> int:
    """The degree of the smallest subfield that holds b, or 0 if that is above the limit."""
    conjugate = curve.b
    for d in range(1, limit + 1):
        if (conjugate := curve.field.square(conjugate)) == curve.b:
            return d
    return 0


def _minimal_polynomial(field: gf2.Residues, b: int, degree: int) -> int:
    """Writes b^degree as a sum of the lower powers."""
    *lower, top = accumulate([b] * degree, field.multiply, initial=1)
    square_matrix = (*lower, *[0] * (field.degree - degree))
    return 1 << degree | linear.apply(linear.inverse(square_matrix), top)


def _kloosterman_trace(modulus: int, b: int) -> int:
    """The trace of Frobenius of y^2 + xy = x^3 + b, by a sum over the whole field."""
    field = gf2.Residues(modulus)
    terms = (field.multiply(b, x) ^ field.invert(x) for x in range(1, 1 << field.degree))
    return sum(1 if trace(modulus, term) else -1 for term in terms)
