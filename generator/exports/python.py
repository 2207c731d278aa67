"""A pip-installable project with a cffi package for each spec."""

import re

from asn1crypto.core import Integer, Null
from asn1crypto.keys import Pentanomial, SpecifiedECDomain

from ..algebra import gf2
from ..library.declarations import Type
from ..library.variant import Variant
from ..spec.model import BinaryField, ExtensionField, Spec
from ..spec.normal import x962_basis
from .project import Kind, Values, project_name

RESULTS = {Type.VOID: "None", Type.INT: "int", Type.SIZE: "int", Type.TEXT: "Any"}
# X9.62's OIDs. asn1crypto's names for these bases have a wrong arc.
GAUSSIAN, TRINOMIAL, PENTANOMIAL = (f"1.2.840.10045.1.2.3.{number}" for number in (1, 2, 3))


def _spec_values(variant: Variant) -> Values:
    spec = variant.spec
    return {
        "package": f"fieldsmith_{variant.prefix}",
        "results": RESULTS,
        "oids": [name for name in spec.aliases if re.fullmatch(r"\d+(\.\d+)+", name)],
        "explicit": _explicit_parameters(spec).hex(),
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


KIND = Kind(
    name="python",
    vendor="c/{p}",
    usage="In it, run: pip install .",
    values=lambda variants: {"project": project_name(variants).replace("_", "-")},
    spec_values=_spec_values,
)
