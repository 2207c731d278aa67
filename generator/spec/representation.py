"""Picks the basis to compute in, by default or as `--set representation=...` asks."""

from dataclasses import replace

from ..algebra import gf2
from ..algebra.towers import Tower
from ..errors import InputError
from .draft import NormalDraft
from .model import BinaryField, NormalBasis, Spec
from .modulus import MAX_MAPPED_DEGREE, checked_field, sparsest
from .normal import checked_basis, checked_type
from .notation import split_basis
from .polynomial import parse_polynomial
from .text import plain

REPRESENTATION, TOWER = "representation", "tower"
SHORTEST_BASE, LONGEST_STEP, SPARSE_TERMS = 33, 8, 12  # for computing by steps


def represented(spec: Spec, text: str) -> Spec:
    if not isinstance(spec.field, BinaryField):
        raise InputError(f"{REPRESENTATION} applies only to binary fields, not {spec.field.text}")
    rest, normal = split_basis(text)
    if spec.field.tower:
        return _for_tower(spec, "normal" if normal else plain(text))
    if normal and not rest:
        return replace(spec, representation=0, normal=_basis(spec.field, normal))
    try:
        return replace(spec, representation=_other_modulus(spec.field, text), normal=None)
    except InputError as error:
        raise InputError(
            f"{REPRESENTATION} takes a polynomial: {error}. "
            "It also takes 'polynomial', 'normal' and 'normal type T'"
        ) from None


def in_usual_basis(spec: Spec) -> Spec:
    """A binary tower's default: over its base field if that wastes little, or else flat."""
    tower = spec.binary.tower
    assert tower
    if not _can_step(tower):
        return _flat(spec)
    first, second = tower.steps
    wasted = second.degree * -(-first.degree // 64) - -(-tower.degree // 64)
    is_sparse = sum(first.tail) + sum(map(int.bit_count, second.tail)) <= SPARSE_TERMS
    return _by_steps(spec) if is_sparse and wasted <= 1 else _flat(spec)


def _can_step(tower: Tower) -> bool:
    degrees = [step.degree for step in tower.steps]
    return len(degrees) == 2 and degrees[0] >= SHORTEST_BASE and degrees[1] <= LONGEST_STEP


def _for_tower(spec: Spec, text: str) -> Spec:
    assert spec.binary.tower
    if text == TOWER and _can_step(spec.binary.tower):
        return _by_steps(spec)
    if text in (TOWER, "normal"):
        raise InputError(
            f"{REPRESENTATION} takes 'polynomial' or a polynomial here. It takes '{TOWER}' for two "
            f"steps, of degrees from {SHORTEST_BASE} and up to {LONGEST_STEP}"
        )
    if text.startswith("polynomial"):
        return _flat(spec)
    return replace(spec, representation=_other_modulus(spec.binary, text), twist=None)


def _flat(spec: Spec) -> Spec:
    return replace(spec, representation=sparsest(spec.field.degree), twist=None)


def _by_steps(spec: Spec) -> Spec:
    """Computes over the base field, with the twist that makes b's fourth root sparsest.

    The curve formulas multiply by that root.
    """
    field, b = spec.binary, spec.curve.b if spec.curve else 1
    square = gf2.Residues(field.modulus).square

    def weight(twist: int) -> int:
        return field.coordinates(square(b, (twist - 2) % field.degree)).bit_count()

    return replace(spec, representation=0, twist=min(range(3), key=weight))


def _basis(field: BinaryField, draft: NormalDraft) -> NormalBasis:
    own = field.normal
    if own and draft.type is None and not draft.optimal:
        return own
    kind = checked_type(field.degree, draft)
    return own if own and own.type == kind else checked_basis(field.modulus, NormalDraft(kind))


def _other_modulus(field: BinaryField, text: str) -> int:
    """The polynomial that the text names, or 0 if it is the field's own."""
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
