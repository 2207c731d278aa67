"""A pip-installable project with a cffi package for each spec."""

import re

from asn1crypto.core import Integer, Null, ObjectIdentifier, OctetString
from asn1crypto.parser import emit

from ..algebra import gf2
from ..library.declarations import Type
from ..library.variant import Variant
from ..spec.model import BinaryField, ExtensionField, Spec
from ..spec.normal import x962_basis
from .project import Kind, Values, project_name

RESULTS = {Type.VOID: "None", Type.INT: "int", Type.SIZE: "int", Type.TEXT: "Any"}
PRIME_FIELD, CHARACTERISTIC_TWO = "1.2.840.10045.1.1", "1.2.840.10045.1.2"
BASES = {1: f"{CHARACTERISTIC_TWO}.3.2", 3: f"{CHARACTERISTIC_TWO}.3.3"}  # by middle terms
GAUSSIAN = f"{CHARACTERISTIC_TWO}.3.1"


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
    return _sequence(
        Integer(1).dump(),
        field_id,
        _sequence(OctetString(a).dump(), OctetString(b).dump()),
        OctetString(b"\x04" + x + y).dump(),
        Integer(curve.order).dump(),
        Integer(curve.cofactor).dump(),
    )


def _field_id(field: BinaryField | ExtensionField) -> bytes:
    if isinstance(field, ExtensionField):
        members = ObjectIdentifier(PRIME_FIELD).dump(), Integer(field.characteristic).dump()
        return _sequence(*members) if field.degree == 1 else b""
    if not (basis := _basis(field)):
        return b""
    parameters = _sequence(Integer(field.degree).dump(), basis)
    return _sequence(ObjectIdentifier(CHARACTERISTIC_TWO).dump(), parameters)


def _basis(field: BinaryField) -> bytes:
    if field.normal:
        # X9.62 names no type, so only the one that a reader infers can be written.
        named = bytes(ObjectIdentifier(GAUSSIAN).dump() + Null().dump())
        return named if field.normal.type == x962_basis(field.degree).type else b""
    terms = [Integer(k).dump() for k in sorted(gf2.exponents(field.modulus))[1:-1]]
    if len(terms) not in BASES:
        return b""
    middle = terms[0] if len(terms) == 1 else _sequence(*terms)
    return bytes(ObjectIdentifier(BASES[len(terms)]).dump() + middle)


def _sequence(*members: bytes) -> bytes:
    return bytes(emit(class_=0, method=1, tag=16, contents=b"".join(members)))


KIND = Kind(
    name="python",
    vendor="c/{p}",
    usage="In it, run: pip install .",
    values=lambda variants: {"project": project_name(variants).replace("_", "-")},
    spec_values=_spec_values,
)
