"""`export openssl`: an OpenSSL provider. `harness/output/provider.py` also builds it."""

from collections.abc import Sequence

from ..errors import InputError
from ..library.variant import Variant
from ..spec.model import BinaryField
from .project import Kind, Values

_MAX_DEGREE = 661  # OPENSSL_ECC_MAX_FIELD_BITS


def _values(variants: Sequence[Variant]) -> Values:
    # A modulus or an order can be one bit longer than an element.
    return {"number_bytes": max(variant.spec.field.byte_length for variant in variants) + 1}


def _spec_values(variant: Variant) -> Values:
    field, curve = variant.spec.field, variant.spec.curve
    refusal = f"OpenSSL cannot use {variant.spec.name}"
    if curve is None:
        raise InputError(f"{refusal}: it is a field alone, and a provider needs a curve")
    if isinstance(field, BinaryField) and (field.normal or field.tower):
        raise InputError(f"{refusal}: OpenSSL reads and writes points in a polynomial basis only")
    if not isinstance(field, BinaryField) or field.modulus.bit_count() not in (3, 5):
        raise InputError(f"{refusal}: its field must be binary, modulo a trinomial or pentanomial")
    if field.degree > _MAX_DEGREE:
        raise InputError(f"{refusal}: OpenSSL's curves end at degree {_MAX_DEGREE}")
    return {
        "generator": curve.gx.to_bytes(field.byte_length) + curve.gy.to_bytes(field.byte_length)
    }


KIND = Kind(
    "openssl",
    vendor="curves/{p}",
    usage="To switch it on, set OPENSSL_CONF to the path of its openssl.cnf.",
    values=_values,
    spec_values=_spec_values,
    linked=True,
)
