"""The basis that `--set representation=...` names."""

from dataclasses import replace

from ..algebra import gf2
from ..errors import InputError
from .draft import NormalDraft
from .model import BinaryField, NormalBasis, Spec
from .modulus import MAX_MAPPED_DEGREE, checked_field
from .normal import checked_basis, checked_type
from .notation import split_basis
from .polynomial import parse_polynomial
from .text import plain

REPRESENTATION = "representation"


def represented(spec: Spec, text: str) -> Spec:
    if not isinstance(spec.field, BinaryField):
        raise InputError(f"{REPRESENTATION} applies only to binary fields, not {spec.field.text}")
    rest, normal = split_basis(text)
    if normal and not rest:
        return replace(spec, representation=0, normal=_basis(spec.field, normal))
    try:
        return replace(spec, representation=_other_modulus(spec.field, text), normal=None)
    except InputError as error:
        raise InputError(
            f"{REPRESENTATION} takes a polynomial: {error}. "
            "It also takes 'polynomial', 'normal' and 'normal type T'"
        ) from None


def _basis(field: BinaryField, draft: NormalDraft) -> NormalBasis:
    own = field.normal
    if own and draft.type is None and not draft.optimal:
        return own
    kind = checked_type(field.degree, draft)
    return own if own and own.type == kind else checked_basis(field.modulus, NormalDraft(kind))


def _other_modulus(field: BinaryField, text: str) -> int:
    """0 for the field's own."""
    if plain(text) in ("polynomial", "polynomial basis"):
        return 0
    modulus, degree = parse_polynomial(text), field.degree
    if gf2.degree(modulus) != degree:
        raise InputError(f"its degree is {gf2.degree(modulus)}, but the field's is {degree}")
    if modulus == field.modulus:
        return 0
    if degree > MAX_MAPPED_DEGREE:
        raise InputError(f"the degree {degree} is above the limit of {MAX_MAPPED_DEGREE} for this")
    return checked_field(modulus).modulus
