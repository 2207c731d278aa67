"""`export tiny-ecdh`: the two functions of tiny-ECDH-c, with its macros and its byte layout."""

from collections.abc import Sequence

from ..errors import InputError
from ..library.variant import Variant
from ..spec import read_spec
from ..spec.model import BinaryField, Spec
from .project import Kind, Values, polynomial_field

_WORD_BITS = 32
_SPARE_BITS = 3  # tiny-ECDH-c leaves these above the degree
# In the order in which tiny-ECDH-c numbers them, from 1. The first is its default.
_NIST_CURVES = [f"{kind}{degree}" for degree in (163, 233, 283, 409, 571) for kind in "BK"]


def _nist_name(spec: Spec) -> str | None:
    """The NIST name, found by the parameters, so that a curve from a file is recognised too."""
    for name in _NIST_CURVES:
        if name[1:] == str(spec.field.degree):
            named = read_spec(name)
            if (named.field, named.curve) == (spec.field, spec.curve):
                return name
    return None


def _values(variants: Sequence[Variant]) -> Values:
    selectors: dict[str, str] = {}
    for number, variant in enumerate(variants, len(_NIST_CURVES) + 1):
        name = _nist_name(variant.spec) if isinstance(variant.spec.field, BinaryField) else None
        selector = f"NIST_{name}" if name else str(number)
        if selector in selectors.values():
            raise InputError(f"two specs are the curve {selector}; ECC_CURVE can select only one")
        selectors[variant.prefix.upper()] = selector
    usual = (prefix for prefix, chosen in selectors.items() if chosen == f"NIST_{_NIST_CURVES[0]}")
    return {
        "nist_curves": _NIST_CURVES,
        "selectors": selectors,
        "default": next(usual, variants[0].prefix.upper()),
    }


def _spec_values(variant: Variant) -> Values:
    spec = variant.spec
    field = polynomial_field(spec, "tiny-ECDH-c")
    if not spec.curve:
        raise InputError(f"tiny-ECDH-c needs a curve, and {spec.name} is a field alone")
    key_bits = -(-(field.degree + _SPARE_BITS) // _WORD_BITS) * _WORD_BITS
    # Where a = 0, tiny-ECDH-c's doubling also negates, so the odd bits of a key count negatively.
    negative_bits = sum(1 << i for i in range(1, _WORD_BITS, 2)) if spec.curve.a == 0 else 0
    return {
        "key_bytes": key_bits // 8,
        "order_bits": spec.curve.order.bit_length(),
        "negative_bits": hex(negative_bits),
    }


KIND = Kind(
    name="tiny-ecdh",
    vendor="{p}",
    usage="make, then include ecdh.h and link libecdh.a; see README.md",
    values=_values,
    spec_values=_spec_values,
    linked=True,
)
