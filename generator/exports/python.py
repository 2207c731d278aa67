"""A pip-installable project with a cffi package for each spec."""

import re
from collections.abc import Sequence
from dataclasses import replace
from importlib.resources import files

from asn1crypto.core import Integer, Null
from asn1crypto.keys import Pentanomial, SpecifiedECDomain

from ..algebra import gf2
from ..library.declarations import Type
from ..library.interface import Generated
from ..library.variant import Variant, options_for
from ..spec.model import BinaryField, ExtensionField, Spec
from ..spec.normal import x962_basis
from ..spec.storage import PACKED, laid_out, layouts_of, storage_of
from .project import Kind, Values, project_name

RESULTS = {Type.VOID: "None", Type.INT: "int", Type.SIZE: "int", Type.TEXT: "Any"}
# X9.62's OIDs. asn1crypto's names for these bases have a wrong arc.
GAUSSIAN, TRINOMIAL, PENTANOMIAL = (f"1.2.840.10045.1.2.3.{number}" for number in (1, 2, 3))


def for_numpy(variant: Variant) -> Variant:
    """Where no layout is named, one in which numpy's integers serve as they lie."""
    spec, field = variant.spec, variant.spec.field
    # Wider elements gain nothing: `words` is such a layout already, or none is.
    is_narrow = field.byte_length <= 4 if field.characteristic == 2 else field.degree == 1
    if spec.layout or spec.curve or not is_narrow or PACKED not in layouts_of(spec):
        return variant
    packed = laid_out(spec, PACKED)
    for target in variant.target_names:  # a choice, the user's or a profile's, may rule it out
        offered = options_for(packed, [target])
        for name, option in variant.on(target).choices.items():
            if name not in offered or option not in offered[name].options:
                return variant
    return replace(variant, spec=packed)


def native_values(spec: Spec) -> Values:
    """The plain data of the arrays' `Native`."""
    field, storage = spec.field, storage_of(spec)
    p, is_mapped, bits = field.characteristic, False, 0
    if isinstance(field, BinaryField):
        modulus, bits = 0 if field.normal or field.tower else field.modulus, field.bits
        is_mapped = bool(spec.representation) or spec.normal != field.normal
        is_mapped = not spec.layout if field.tower else is_mapped
    elif field.tower:
        first, *others = field.tower.steps
        modulus = 0 if others else field.tower.index([*first.tail, 1])
    else:
        modulus = p**field.degree + -field.omega % p
    return {
        "name": field.text,
        "identity": " ".join(field.identity.values()),
        "characteristic": p,
        "degree": field.degree,
        "modulus": modulus,
        "bits": bits,
        "byte_length": field.byte_length,
        "size": storage.bytes,
        "item_size": storage.bits // 8,
        "base_size": storage.base_bits // 8,
        "layout": storage.layout,
        "is_scaled": bool(storage.shift),
        "is_mapped": is_mapped,
    }


def statement_values(spec: Spec) -> Values:
    """The plain data of the arrays' `Kernels`."""
    return {
        name: (s.text, [tuple(operand) for operand in (s.result, *s.inputs)], s.reads_result)
        for name, s in spec.kernels.items()
    }


def _spec_values(variant: Variant) -> Values:
    spec = variant.spec
    return {
        "package": f"fieldsmith_{variant.prefix}",
        "results": RESULTS,
        "oids": [name for name in spec.aliases if re.fullmatch(r"\d+(\.\d+)+", name)],
        "explicit": _explicit_parameters(spec).hex(),
        "native": native_values(spec),
        "statements": statement_values(spec),
    }


def _explicit_parameters(spec: Spec) -> bytes:
    """SEC 1's SpecifiedECDomain in DER, or nothing where it cannot describe the field."""
    field, curve = spec.field, spec.curve
    if not (curve and (field_id := _field_id(field))):
        return b""
    elements = curve.a, curve.b, curve.gx, curve.gy
    a, b, x, y = (field.written(n).to_bytes(field.byte_length) for n in elements)
    domain = {
        "version": 1,
        "field_id": field_id,
        "curve": {"a": a, "b": b},
        "base": b"\x04" + x + y,
        "order": curve.order,
        "cofactor": curve.cofactor,
    }
    return bytes(SpecifiedECDomain(domain).dump())


def _field_id(field: BinaryField | ExtensionField) -> Values | None:
    if isinstance(field, ExtensionField):
        prime = {"field_type": "prime_field", "parameters": field.characteristic}
        return prime if field.degree == 1 else None
    if not (basis := _basis(field)):
        return None
    return {"field_type": "characteristic_two_field", "parameters": {"m": field.degree, **basis}}


def _basis(field: BinaryField) -> Values | None:
    if field.tower:
        return None
    if field.normal:
        # X9.62 names no type, so only the one that a reader infers can be written.
        is_inferred = field.normal.type == x962_basis(field.degree).type
        return {"basis": GAUSSIAN, "parameters": Null()} if is_inferred else None
    match gf2.exponents(field.modulus):
        case [_, k, 0]:
            return {"basis": TRINOMIAL, "parameters": Integer(k)}
        case [_, k3, k2, k1, 0]:
            return {"basis": PENTANOMIAL, "parameters": Pentanomial({"k1": k1, "k2": k2, "k3": k3})}
    return None


class _Python(Kind):
    def files(self, libraries: Sequence[Generated]) -> dict[str, str]:
        """The array class is no template, because `fieldsmith.load` runs the same files."""
        shared = files("fieldsmith.generator.exports.python_arrays")
        return super().files(libraries) | {
            f"src/fieldsmith_{library.variant.prefix}/_arrays/{file.name}": file.read_text("utf-8")
            for library in libraries
            for file in sorted(shared.iterdir(), key=lambda file: file.name)
            if file.name.endswith(".py")
        }


KIND = _Python(
    name="python",
    vendor="c/{p}",
    usage="In it, run: pip install .",
    values=lambda variants: {"project": project_name(variants).replace("_", "-")},
    spec_values=_spec_values,
    adapted=for_numpy,
)
