"""Searches for curves y^2 = x^3 - 3x + b over GF(p) with a prime-order subgroup over GF(p^m)."""

from collections.abc import Callable, Iterator
from itertools import islice

from ..algebra.extension import signed
from ..spec.binomial import binomial_text
from ..spec.counting import extension_counts
from ..spec.draft import CurveDraft
from ..spec.model import ExtensionField, OddCurve
from ..spec.odd_counting import frobenius_trace
from ..spec.odd_curve import checked_odd_curve
from ..spec.primes import is_prime

A = -3
MOST_TRIED = 4000  # values of b


def find_curve(
    field: ExtensionField,
    bits: int = 0,
    progress: Callable[[int, int, str], None] = lambda *_: None,
) -> OddCurve | None:
    """The first curve, for b = 1, -1, 3, -3, 4, ..., with a prime order of at least `bits` bits."""
    p, m = field.characteristic, field.degree
    for tried, (b, trace) in enumerate(islice(_traces(p), MOST_TRIED)):
        progress(tried, MOST_TRIED, f"b = {b}")
        cofactor = p + 1 - trace if m > 1 else 1
        order = extension_counts(p, trace, m)[-1] // cofactor
        is_weak = trace % p == 0 or order == p  # supersingular or anomalous
        is_usable = order > 2 and order.bit_length() >= bits and cofactor % order
        if is_usable and not is_weak and is_prime(order):
            return checked_odd_curve(field, CurveDraft(A % p, b % p, order))
    return None


def as_toml(field: ExtensionField, curve: OddCurve) -> str:
    p, prime = field.characteristic, field.text.removeprefix("GF(").partition(")")[0]
    polynomial = [f'polynomial = "{binomial_text(field)}"'] if field.degree > 1 else []
    lines = [
        "format = 1",
        "",
        "[field]",
        f'characteristic = "{prime}"',
        *polynomial,
        "",
        "[curve]",
        f"a = {signed(curve.a, p)}",
        f"b = {signed(curve.b, p)}",
        f'order = "{curve.order:#x}"',
        f'cofactor = "{curve.cofactor}"',
        "# The constant term comes first.",
        # As text, because TOML promises no integer above 2^63.
        f"gx = {list(map(str, field.ring.coefficients(curve.gx)))}".replace("'", '"'),
        f"gy = {list(map(str, field.ring.coefficients(curve.gy)))}".replace("'", '"'),
    ]
    return "\n".join(lines) + "\n"


def _traces(p: int) -> Iterator[tuple[int, int]]:
    """Each b that gives a nonsingular curve, with that curve's trace of Frobenius."""
    for b in range(1, p // 2 + 1):
        if (4 * A**3 + 27 * b * b) % p:
            yield b, (trace := frobenius_trace(p, A % p, b))
            # Where -1 is not a square, -b gives the twist.
            yield -b, -trace if p % 4 == 3 else frobenius_trace(p, A % p, p - b)
