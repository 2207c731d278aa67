"""Checks a draft and turns it into a spec, recognising standard fields and curves."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from ..algebra import gf2
from ..algebra.towers import binary_images
from ..errors import InputError
from .binomial import checked_extension
from .catalogue import find_named, named_specs
from .curve import checked_curve, weaknesses
from .draft import CurveDraft, Draft, NormalDraft
from .model import BinaryField, Curve, ExtensionField, Spec
from .modulus import checked_field
from .normal import checked_basis, checked_type, in_polynomial_basis
from .odd_curve import caveats, checked_odd_curve
from .prefix import default_prefix
from .representation import in_usual_basis
from .statement import MAX_KERNELS, check_name, parse_statement
from .tower import check_tower


def checked(draft: Draft, argument: str = "") -> Spec:
    field: BinaryField | ExtensionField
    curve: Curve | None = None
    warnings: tuple[str, ...] = ()
    if draft.extension:
        field = checked_extension(draft.extension)
        if draft.curve:
            curve = checked_odd_curve(field, draft.curve)
            warnings = tuple(caveats(field, curve))
    elif draft.tower:
        check_tower(draft.tower)
        field = BinaryField(binary_images(draft.tower)[0], tower=draft.tower)
        if draft.curve:
            curve = checked_curve(field, _with_values(draft.curve, field.of_index))
            warnings = tuple(weaknesses(field, curve))
    else:
        field = checked_field(draft.modulus)
        if draft.normal:
            field = replace(field, normal=checked_basis(field.modulus, draft.normal))
        if given := draft.curve:
            curve = _normal_curve(field, given) if field.normal else checked_curve(field, given)
            warnings = tuple(weaknesses(field, curve))
    spec = Spec(
        name=draft.name or default_prefix(field, curve),
        field=field,
        curve=curve,
        choices=dict(draft.choices),
        argument=argument
        or (gf2.to_text(draft.modulus) if draft.modulus and not draft.normal else field.text),
        warnings=warnings,
        description=draft.description,
    )
    spec = (_recognised_normal if draft.normal else _recognised)(spec, draft)
    return with_kernels(in_usual_basis(spec) if draft.tower else spec, draft.kernels)


def with_kernels(spec: Spec, statements: Mapping[str, str]) -> Spec:
    """Adds the user's kernels to a spec. Each replaces any earlier one of the same name."""
    kernels, field = dict(spec.kernels), spec.field
    if len(kernels | dict(statements)) > MAX_KERNELS:
        raise InputError(f"there are more kernels than the limit of {MAX_KERNELS}")
    for name, text in statements.items():
        check_name(name)
        try:
            kernels[name] = parse_statement(text, field.characteristic, field.degree)
            if isinstance(field, BinaryField):
                kernels[name] = kernels[name].with_constants(field.of_index)
        except InputError as error:
            raise InputError(f"the kernel {name}: {error}") from None
    return replace(spec, kernels=kernels)


def _normal_curve(field: BinaryField, given: CurveDraft) -> Curve:
    try:
        return checked_curve(field, in_polynomial_basis(field, given))
    except InputError as error:
        raise InputError(
            f"{error}. The values were read in {field.text}; a TOML file can give another `type`"
        ) from None


def as_written(field: BinaryField | ExtensionField, curve: Curve | CurveDraft) -> CurveDraft:
    """The curve with its values in the basis that the user writes them in."""
    return _with_values(curve, field.coordinates if isinstance(field, BinaryField) else int)


def _with_values(curve: Curve | CurveDraft, change: Callable[[int], int]) -> CurveDraft:
    gx, gy = (value and change(value) for value in (curve.gx, curve.gy))
    return CurveDraft(change(curve.a), change(curve.b), curve.order, curve.cofactor, gx, gy)


def _recognised_normal(spec: Spec, draft: Draft) -> Spec:
    """Like `_recognised`, for a spec in a normal basis.

    A named curve that was moved to a normal basis has other encodings, so it gets no aliases.
    """
    field, basis = spec.binary, spec.binary.normal
    assert basis
    if not spec.curve:
        spec = _recognised(replace(spec, normal=basis), draft)
        named = find_named(spec.aliases[0]) if spec.aliases else None
        is_plain = named and not draft.name and not draft.choices
        return _as_named(spec, named.aliases[0], named.description) if named and is_plain else spec
    if (same := _recognised(spec, draft)).aliases:
        return same
    twin = _recognised(replace(spec, field=BinaryField(field.modulus)), Draft())
    if not twin.aliases or basis != checked_basis(field.modulus, NormalDraft(basis.type)):
        return replace(same, warnings=tuple(dict.fromkeys(same.warnings + twin.warnings)))
    is_smallest = basis.type == checked_type(field.degree, NormalDraft())
    name = f"{twin.name}_normal{'' if is_smallest else basis.type}"
    if draft.name not in ("", name) or draft.choices:
        return replace(spec, name=draft.name or name)
    title = f"{twin.aliases[0]} normal" + ("" if is_smallest else f" type {basis.type}")
    return _as_named(replace(spec, name=name), title, f"{twin.aliases[0]} in a normal basis")


def _as_named(spec: Spec, title: str, description: str) -> Spec:
    """Labels the spec by its standard name, so that a file and the name give the same output."""
    return replace(spec, argument=title, description=description)


def _recognised(spec: Spec, draft: Draft) -> Spec:
    """Adds the standard names, found by parameters, so that an edited copy loses them."""
    for named in named_specs():
        if named.field != (draft.field if draft.tower else spec.field):
            continue
        if not named.curve and not spec.curve:
            return replace(spec, aliases=named.aliases)
        own = spec.curve and as_written(spec.field, spec.curve)
        if named.curve and own and (named.curve.a, named.curve.b) == (own.a, own.b):
            title = named.aliases[0]
            if named.curve != own:
                note = f"this is the curve of {title} with another generator, so keys will differ"
                return replace(spec, warnings=(*spec.warnings, note))
            spec = replace(spec, name=draft.name or named.name, aliases=named.aliases)
            is_plain = spec.name == named.name and not spec.choices
            return _as_named(spec, title, named.description) if is_plain else spec
    return spec
