"""A crate with the C vendored and a module for each spec."""

from ..errors import InputError
from ..library.variant import Variant
from .bindings import Binding, project_name
from .project import Values

KEYWORDS = (
    "abstract as async await become box break const continue do dyn else enum extern false final "
    "fn for gen if impl in let loop macro match mod move mut override priv pub ref return static "
    "struct trait true try type typeof unsafe unsized use virtual where while yield"
)
# Three keywords that have no raw form, and the crate's own module.
TAKEN = ("self", "super", "crate", "shared")
TYPES = {
    "char": "c_char",
    "int": "c_int",
    "size_t": "usize",
    **{f"uint{bits}_t": f"u{bits}" for bits in (8, 16, 32, 64)},
}


def _identifier(name: str) -> str:
    return f"r#{name}" if name in KEYWORDS.split() else name


def _spec_values(variant: Variant) -> Values:
    name, curve = variant.prefix.lower(), variant.spec.curve
    if name in TAKEN:
        raise InputError(f"'{name}' cannot name a module of the crate; give another with --prefix")
    order = curve.order.to_bytes(curve.scalar_bytes) if curve else b""
    return {"module": _identifier(name), "order": ", ".join(f"{byte:#04x}" for byte in order)}


KIND = Binding(
    name="rust",
    vendor="c/{p}",
    usage="In it, run: cargo test",
    values=lambda variants: {
        "crate": project_name(variants),
        "types": TYPES,
        "identifier": _identifier,
    },
    spec_values=_spec_values,
    linked=True,
)
