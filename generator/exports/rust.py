"""A crate with the C vendored and a module for each spec."""

from ..errors import InputError
from ..library.declarations import Declaration, Direction, Type
from ..library.variant import Variant
from .project import Kind, Values, project_name

KEYWORDS = (
    "abstract as async await become box break const continue do dyn else enum extern false final "
    "fn for gen if impl in let loop macro match mod move mut override priv pub ref return static "
    "struct trait true try type typeof unsafe unsized use virtual where while yield"
)
# Three keywords that have no raw form, and the crate's own module.
TAKEN = ("self", "super", "crate", "shared")
TYPES = {
    Type.ELEMENT: "fe",
    Type.POINT: "point",
    Type.BYTE: "u8",
    Type.SIZE: "usize",
    Type.BASE: "base",
    Type.INT: "c_int",
    Type.TEXT: "*const c_char",
}
POINTERS = {Direction.IN: "*const ", Direction.OUT: "*mut ", Direction.VALUE: ""}


def _identifier(name: str) -> str:
    return f"r#{name}" if name in KEYWORDS.split() else name


def _signature(function: Declaration) -> str:
    parameters = ", ".join(
        f"{_identifier(each.name)}: {'*const ' * bool(each.rows)}"
        f"{POINTERS[each.direction]}{TYPES[each.type]}"
        for each in function.parameters
    )
    result = "" if function.result == Type.VOID else f" -> {TYPES[function.result]}"
    return f"({parameters}){result}"


def _spec_values(variant: Variant) -> Values:
    name, curve = variant.prefix.lower(), variant.spec.curve
    if name in TAKEN:
        raise InputError(f"'{name}' cannot name a module of the crate; give another with --prefix")
    order = curve.order.to_bytes(curve.scalar_bytes) if curve else b""
    return {"module": _identifier(name), "order": ", ".join(f"{byte:#04x}" for byte in order)}


KIND = Kind(
    name="rust",
    vendor="c/{p}",
    usage="In it, run: cargo test",
    values=lambda variants: {"crate": project_name(variants), "signature": _signature},
    spec_values=_spec_values,
    linked=True,
)
