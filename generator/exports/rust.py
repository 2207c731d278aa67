"""`export rust`: a crate with a module for each spec: a field in Rust, or a curve over C."""

from collections.abc import Sequence

from ..algebra import gf2
from ..errors import InputError
from ..library.declarations import Declaration, Direction, Type, declarations_of
from ..library.variant import Variant
from ..printers.rust import identifier
from .answers import COLUMNS, Answers
from .project import Kind, Values, project_name
from .rust_native import is_native, native_files, raw_name
from .rust_slices import METHODS, wrappers

NO_RAW_FORM = "self", "Self", "super", "crate"  # keywords that `r#` does not free
TYPES = {
    Type.ELEMENT: "Item",
    Type.POINT: "point",
    Type.BYTE: "u8",
    Type.SIZE: "usize",
    Type.BASE: "Base",
    Type.INT: "c_int",
    Type.TEXT: "*const c_char",
}
POINTERS = {Direction.IN: "*const ", Direction.OUT: "*mut ", Direction.VALUE: ""}


def _signature(function: Declaration) -> str:
    parameters = ", ".join(
        f"{identifier(each.name)}: {'*const ' if each.rows else ''}"
        f"{POINTERS[each.direction]}{TYPES[each.type]}"
        for each in function.parameters
    )
    result = "" if function.result == Type.VOID else f" -> {TYPES[function.result]}"
    return f"({parameters}){result}"


def _literal(data: bytes) -> str:
    return '*b"' + "".join(f"\\x{byte:02x}" for byte in data) + '"'


def _values(variants: Sequence[Variant]) -> Values:
    return {
        "crate": project_name(variants),
        "has_c": not all(map(is_native, variants)),
        "has_native": any(map(is_native, variants)),
        "signature": _signature,
        "raw_name": raw_name,
        "identifier": identifier,
        "literal": _literal,
        "columns": COLUMNS,
    }


def _spec_values(variant: Variant) -> Values:
    name, spec, curve = variant.prefix.lower(), variant.spec, variant.spec.curve
    if name in (*NO_RAW_FORM, "shared"):
        raise InputError(f"'{name}' cannot name a module of the crate; give another with --prefix")
    reserved = *NO_RAW_FORM, "FieldElement", "Base", *(f"{own}_in_place" for own in spec.kernels)
    if taken := next((kernel for kernel in spec.kernels if kernel in reserved), None):
        raise InputError(f"'{taken}' cannot name a function in Rust; give the kernel another name")
    order = curve.order.to_bytes(curve.scalar_bytes) if curve else b""
    declared = declarations_of(spec)
    is_plain = spec.field.characteristic == 2 and not spec.leaves_its_polynomial
    return {
        "module": identifier(name),
        "order": ", ".join(f"{byte:#04x}" for byte in order),
        "polynomial": gf2.to_text(spec.binary.modulus) if spec.field.characteristic == 2 else "",
        "native": is_native(variant),
        "is_laid_out": bool(spec.layout) or is_plain,
        "methods": list(wrappers({method: declared[own] for own, method in METHODS.items()})),
        "kernels": list(wrappers({kernel: declared[kernel] for kernel in spec.kernels})),
        "answers": Answers(spec),
    }


KIND = Kind(
    name="rust",
    vendor="c/{p}",
    usage="In it, run: cargo test",
    values=_values,
    spec_values=_spec_values,
    linked=True,
    printed=native_files,
)
