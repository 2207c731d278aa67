"""`export cryptopp`: a subclass of Crypto++'s binary fields, and curves over it."""

from ..algebra import gf2
from ..library.variant import Variant
from .project import Kind, Values, has_plain_words, polynomial_field

# By the number of terms. Only these two classes can write their polynomial in DER.
_SPARSE_CLASSES = {3: "GF2NT", 5: "GF2NPP"}


def _spec_values(variant: Variant) -> Values:
    field = polynomial_field(variant.spec, "Crypto++'s GF2NP")
    exponents = gf2.exponents(field.modulus)
    return {
        "polynomial": gf2.to_text(field.modulus),
        "exponents": exponents,
        "plain_words": has_plain_words(variant.spec),
        "base": _SPARSE_CLASSES.get(len(exponents), "GF2NP"),
    }


KIND = Kind(
    name="cryptopp",
    vendor="{p}",
    usage="cmake -B build && cmake --build build, or add_subdirectory() it; see README.md",
    spec_values=_spec_values,
)
