"""Writes a curve's parameters in DER or PEM, as X9.62 and SEC 1 define them."""

import re
from typing import Any

from asn1crypto import pem
from asn1crypto.core import Integer, Null, ObjectIdentifier
from asn1crypto.keys import Pentanomial, SpecifiedECDomain

from ..algebra import gf2
from ..errors import InputError
from . import dstu
from .model import BinaryField, ExtensionField, Spec
from .normal import x962_basis

# X9.62's OIDs. asn1crypto's names for these bases have a wrong arc.
GAUSSIAN, TRINOMIAL, PENTANOMIAL = (f"1.2.840.10045.1.2.3.{number}" for number in (1, 2, 3))


def parameters_pem(spec: Spec, explicit: bool = False) -> str:
    """The PEM text. It names the curve by its OID if there is one, unless `explicit`."""
    if not spec.curve:
        raise InputError(f"{spec.name} is a field alone, and PEM parameters are those of a curve")
    if (oids := oids_of(spec)) and not explicit:
        data = ObjectIdentifier(oids[0]).dump()
    elif not (data := explicit_parameters(spec)):
        raise InputError(f"{spec.name} has no PEM form: X9.62 {_what_x962_lacks(spec.field)}")
    return str(pem.armor("EC PARAMETERS", data).decode())


def oids_of(spec: Spec) -> list[str]:
    """The curve's OIDs for an EC key. DSTU's are left out, as OpenSSL refuses them there."""
    oids = (name for name in spec.aliases if re.fullmatch(r"\d+(\.\d+)+", name))
    return [oid for oid in oids if not oid.startswith(dstu.ARC)]


def explicit_parameters(spec: Spec) -> bytes:
    """SEC 1's SpecifiedECDomain in DER, or nothing where it cannot describe the spec."""
    field, curve = spec.field, spec.curve
    if not curve or _what_x962_lacks(field):
        return b""
    elements = curve.a, curve.b, curve.gx, curve.gy
    a, b, x, y = (field.written(n).to_bytes(field.byte_length) for n in elements)
    domain = {
        "version": 1,
        "field_id": _field_id(field),
        "curve": {"a": a, "b": b},
        "base": b"\x04" + x + y,
        "order": curve.order,
        "cofactor": curve.cofactor,
    }
    return bytes(SpecifiedECDomain(domain).dump())


def _what_x962_lacks(field: BinaryField | ExtensionField) -> str:
    if isinstance(field, ExtensionField):
        return "has no extension fields of odd characteristic" if field.degree > 1 else ""
    if field.tower:
        return "has no towers"
    if field.normal:
        inferred = x962_basis(field.degree).type
        reason = f"names no type of normal basis, and a reader would take type {inferred}"
        return "" if field.normal.type == inferred else reason
    return "" if field.modulus.bit_count() in (3, 5) else "has only trinomials and pentanomials"


def _field_id(field: BinaryField | ExtensionField) -> dict[str, Any]:
    if isinstance(field, ExtensionField):
        return {"field_type": "prime_field", "parameters": field.characteristic}
    middle = sorted(gf2.exponents(field.modulus)[1:-1])
    if field.normal:
        basis, terms = GAUSSIAN, Null()
    elif len(middle) == 1:
        basis, terms = TRINOMIAL, Integer(*middle)
    else:
        basis, terms = PENTANOMIAL, Pentanomial(dict(zip(("k1", "k2", "k3"), middle, strict=True)))
    parameters = {"m": field.degree, "basis": basis, "parameters": terms}
    return {"field_type": "characteristic_two_field", "parameters": parameters}
