"""The number of points on a curve, where that is cheap to know."""

from math import isqrt

from ..algebra import gf2, linear
from ..algebra.affine import AffineCurve

MAX_SUBFIELD = 16  # counting takes 2^degree steps


def hasse_multiples(size: int, step: int) -> range:
    """The numbers of points that Hasse's bound allows over GF(size), and that `step` divides."""
    middle, radius = size + 1, isqrt(4 * size)
    return range(middle - radius + (radius - middle) % step, middle + radius + 1, step)


def extension_counts(q: int, trace: int, m: int, twisted: bool = False) -> list[int]:
    """The number of points over GF(q^m), last, after numbers that may share factors with it."""
    traces, signs = [2, trace], (-1, 1) if twisted else (1, -1)
    while len(traces) <= m:  # Weil's recurrence
        traces.append(trace * traces[-1] - q * traces[-2])
    return [q**k + 1 + s * traces[k] for k in range(1, m + 1) if m % k == 0 for s in signs]


def subfield_counts(curve: AffineCurve, max_degree: int) -> list[int]:
    """As `extension_counts`; empty unless b lies in a subfield of at most this degree."""
    if not (modulus := _minimal_polynomial(curve.field, curve.b, max_degree)):
        return []
    d, m = gf2.degree(modulus), curve.field.degree
    # An a of trace 1 gives the twist of a = 0, and nothing else about a matters.
    twisted = (curve.a & linear.trace_mask(curve.field.modulus)).bit_count() % 2 == 1
    return extension_counts(2**d, _frobenius_trace(modulus), m // d, twisted)


def _minimal_polynomial(field: gf2.Residues, b: int, max_degree: int) -> int | None:
    coefficients, root = [1], b
    for _ in range(max_degree):
        pairs = zip([0, *coefficients], [*coefficients, 0], strict=True)
        coefficients = [lower ^ field.multiply(root, same) for lower, same in pairs]
        if (root := field.square(root)) == b:
            return sum(bit << i for i, bit in enumerate(coefficients))
    return None


def _frobenius_trace(modulus: int) -> int:
    """Of y^2 + xy = x^3 + z over GF(2)[z]/modulus: minus a Kloosterman sum."""
    field, mask = gf2.Residues(modulus), linear.trace_mask(modulus)
    terms = (min(x << 1, x << 1 ^ modulus) ^ field.invert(x) for x in range(1, 1 << field.degree))
    return sum(1 if (term & mask).bit_count() % 2 else -1 for term in terms)
