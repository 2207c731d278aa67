"""The polynomial that `--set representation=...` names."""

from dataclasses import replace

from ..algebra import gf2
from ..errors import InputError
from .model import BinaryField, Spec
from .modulus import checked_field
from .polynomial import parse_polynomial

REPRESENTATION = "representation"
MAX_DEGREE = 1024  # finding the map between two bases takes a minute here, and grows as m^4


def represented(spec: Spec, text: str) -> Spec:
    if not isinstance(spec.field, BinaryField):
        raise InputError(f"{REPRESENTATION} applies only to binary fields, not {spec.field.text}")
    try:
        modulus, degree = parse_polynomial(text), spec.field.degree
        if gf2.degree(modulus) != degree:
            raise InputError(f"its degree is {gf2.degree(modulus)}, but the field's is {degree}")
        if modulus == spec.field.modulus:
            return replace(spec, representation=0)
        if degree > MAX_DEGREE:
            raise InputError(f"the degree {degree} is above the limit of {MAX_DEGREE} for this")
        return replace(spec, representation=checked_field(modulus).modulus)
    except InputError as error:
        raise InputError(f"{REPRESENTATION} takes a polynomial: {error}") from None
