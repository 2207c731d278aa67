"""`export relic`: an arithmetic back end for RELIC's `src/low/`, one for each spec."""

from ..algebra import gf2
from ..errors import InputError
from ..library.variant import Variant
from .project import Kind, Values, has_plain_words, polynomial_field

_DIGIT_BITS = 64


def _spec_values(variant: Variant) -> Values:
    spec = variant.spec
    field = polynomial_field(spec, "RELIC's fb module")
    if spec.leaves_its_polynomial:
        raise InputError(
            "RELIC reads the words of an element itself, so export relic takes no representation; "
            "give the polynomial that RELIC is to use as the SPEC"
        )
    if not has_plain_words(spec):
        raise InputError(
            f"RELIC reads the words of an element itself, so it cannot use layout={spec.layout}"
        )
    if variant.prefix != variant.prefix.lower():
        raise InputError("RELIC looks for a back end in lower case, so the prefix must be too")
    # As in RELIC, the leading term is lost where the degree fills the last digit.
    shifts = range(0, field.degree, _DIGIT_BITS)
    return {
        "polynomial": gf2.to_text(field.modulus),
        "modulus_digits": tuple((field.modulus >> s) % 2**_DIGIT_BITS for s in shifts),
    }


KIND = Kind(
    name="relic",
    vendor="fieldsmith-{p}/kernels",
    usage="copy a fieldsmith-* folder into RELIC's src/low/, and configure as README.md says",
    values=lambda variants: {"methods": "INTEG;INTEG;QUICK;QUICK;QUICK;QUICK;LOWER;SLIDE;QUICK"},
    spec_values=_spec_values,
)
