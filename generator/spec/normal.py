"""Chooses a Gaussian normal basis of GF(2^m), and checks that it exists."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from ..algebra import gf2, linear
from ..algebra.affine import AffineCurve
from ..algebra.normal import exists, least_beta, periods, to_polynomial
from ..errors import InputError
from .catalogue import named_specs
from .draft import CurveDraft, NormalDraft
from .model import BinaryField, NormalBasis
from .modulus import MAX_MAPPED_DEGREE, check_degree, shown, sparsest
from .primes import is_prime
from .text import quoted

MAX_TYPE = 100


def types(m: int) -> Iterator[int]:
    """The types of Gaussian normal basis that GF(2^m) has, from the smallest up."""
    return (kind for kind in range(1, MAX_TYPE + 1) if m % 8 and exists(m, kind))


def why_none(m: int) -> str:
    reason = ", because 8 divides its degree" if m % 8 == 0 else f" of a type up to {MAX_TYPE}"
    return f"GF(2^{m}) has no Gaussian normal basis{reason}"


def checked_type(m: int, draft: NormalDraft) -> int:
    if check_degree(m) > MAX_MAPPED_DEGREE:
        raise InputError(
            f"the degree {m} is above the limit of {MAX_MAPPED_DEGREE} for a normal basis"
        )
    if (smallest := next(types(m), None)) is None:
        raise InputError(why_none(m))
    kind = smallest if draft.type is None else draft.type
    if not 1 <= kind <= MAX_TYPE:
        problem = f"the type of a normal basis is from 1 to {MAX_TYPE}, not {quoted(kind)}"
    elif not exists(m, kind):
        p = m * kind + 1
        problem = f"GF(2^{m}) has no normal basis of type {kind}, because " + (
            f"gcd(mT/k, m) is not 1, where k is the order of 2 modulo mT + 1 = {p}"
            if is_prime(p)
            else f"mT + 1 = {p} is not prime"
        )
    elif draft.optimal and kind > 2:
        problem = f"an optimal normal basis has type 1 or 2, not {kind}"
    else:
        return kind
    raise InputError(f"{problem}; the smallest type for GF(2^{m}) is {smallest}")


def x962_basis(m: int) -> NormalDraft:
    """The basis that X9.62 implies: type 2 if there is one, and otherwise the smallest."""
    return NormalDraft(checked_type(m, NormalDraft(2 if exists(m, 2) else None)))


def standard_modulus(m: int, draft: NormalDraft) -> int:
    """The default polynomial for a spec that gives a normal basis and no polynomial."""
    checked_type(m, draft)  # before a search that may be long
    named = (d.modulus for d in named_specs() if d.normal and gf2.degree(d.modulus) == m)
    return next(named, 0) or sparsest(m)


@cache
def checked_basis(modulus: int, draft: NormalDraft) -> NormalBasis:
    """The basis, with the given beta, or else a named spec's, or else the least conjugate."""
    kind = checked_type(m := gf2.degree(modulus), draft)
    beta = _published_beta(modulus, kind) if draft.beta is None else draft.beta
    if beta is None:
        return NormalBasis(kind, least_beta(modulus, kind))
    if beta >> m or _value(periods(m, kind).minimal_polynomial, beta, gf2.Residues(modulus)):
        raise InputError(
            f"beta does not generate the normal basis of type {kind}: give it in the basis of "
            f"{shown(modulus)}, or leave it out"
        )
    return NormalBasis(kind, beta)


def in_polynomial_basis(field: BinaryField, draft: CurveDraft) -> CurveDraft:
    """Converts a curve's values from the field's normal basis to its polynomial basis."""
    assert field.normal
    matrix = to_polynomial(field.modulus, field.normal.beta)

    def element(value: int) -> int:  # one that is too long is refused with the curve
        return value if value >> field.degree else linear.apply(matrix, value)

    a, b = element(draft.a), element(draft.b)
    gx, gy = (value and element(value) for value in (draft.gx, draft.gy))
    parity = draft.parity
    if gx and parity is not None and not (a | b | gx) >> field.degree:
        curve = AffineCurve(field.modulus, a, b)
        if point := curve.lift(gx, 0):  # the other y/x is this one's complement
            parity ^= field.written(curve.field.multiply(point[1], curve.field.invert(gx))) & 1
    return replace(draft, a=a, b=b, gx=gx, gy=gy, parity=parity)


def _published_beta(modulus: int, kind: int) -> int | None:
    bases = (d.normal for d in named_specs() if d.normal and d.modulus == modulus)
    return next((basis.beta for basis in bases if basis.type == kind), None)


def _value(polynomial: int, x: int, field: gf2.Residues) -> int:
    total = 0
    for i in reversed(range(polynomial.bit_length())):
        total = field.multiply(total, x) ^ (polynomial >> i & 1)
    return total
