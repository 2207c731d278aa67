"""Reads the explicit curve parameters of DSTU 4145, Ukraine's standard for signatures."""

from typing import Any, ClassVar, Literal

from asn1crypto.core import Choice, Integer, OctetString, Sequence
from asn1crypto.keys import NamedCurve, Pentanomial

from ..algebra.affine import AffineCurve, Point
from ..errors import InputError
from .counting import trace
from .draft import CurveDraft, Draft
from .modulus import checked_field, modulus_with_terms

ARC = "1.2.804.2.1.1.1.1.3."  # of its algorithms
BYTE_ORDERS: dict[str, Literal["little", "big"]] = {f"{ARC}1.1": "little", f"{ARC}1.1.1.1": "big"}
_Parts = list[tuple[Any, ...]]


class _Terms(Choice):  # type: ignore[misc]
    _alternatives: ClassVar[_Parts] = [("trinomial", Integer), ("pentanomial", Pentanomial)]


class _Field(Sequence):  # type: ignore[misc]
    _fields: ClassVar[_Parts] = [("m", Integer), ("terms", _Terms, {"optional": True})]


class _Explicit(Sequence):  # type: ignore[misc]
    _fields: ClassVar[_Parts] = [
        ("version", Integer, {"explicit": 0, "default": 0}),
        ("field", _Field),
        ("a", Integer),
        ("b", OctetString),
        ("order", Integer),
        ("base", OctetString),
    ]


class _Curve(Choice):  # type: ignore[misc]
    _alternatives: ClassVar[_Parts] = [("named", NamedCurve), ("explicit", _Explicit)]


class Parameters(Sequence):  # type: ignore[misc]
    _fields: ClassVar[_Parts] = [("curve", _Curve), ("s_box", OctetString, {"optional": True})]


def explicit_draft(given: dict[str, Any], byte_order: Literal["little", "big"]) -> Draft:
    """The byte order is that of b and the generator. Integers are big-endian, as ever in DER."""
    m, terms, a = given["field"]["m"], given["field"]["terms"], given["a"]
    if terms is None:
        raise InputError(
            "the DSTU 4145 key is in a normal basis, and only polynomial ones are read"
        )
    modulus = checked_field(modulus_with_terms(m, terms)).modulus
    if m % 2 == 0 or a not in (0, 1):
        raise InputError("a curve of DSTU 4145 has an odd degree, and its a is 0 or 1")
    b, base = (int.from_bytes(given[key], byte_order) for key in ("b", "base"))
    if (b | base) >> m or not (point := _decompress(AffineCurve(modulus, a, b), base)):
        raise InputError(f"read as {byte_order}-endian, the generator is not on the curve")
    return Draft(modulus, CurveDraft(a, b, given["order"], None, *point))


def _decompress(curve: AffineCurve, packed: int) -> Point:
    """Expands a compressed point: x, with the trace of y/x in place of its lowest bit.

    That bit of x can be recovered, because x has the same trace as a.
    """
    field = curve.field
    x = packed ^ trace(field.modulus, packed ^ curve.a)
    if not x or not (point := curve.lift(x, 0)):
        return None
    is_meant = trace(field.modulus, field.multiply(point[1], field.invert(x))) == packed & 1
    return point if is_meant else curve.negate(point)
