"""The public interface of one variant, and how C spells it."""

from collections.abc import Collection
from dataclasses import dataclass

from ..ir.builder import Leak
from ..printers.text import INDENT, wrapped
from .backend import Backend
from .declarations import (
    FE_BYTES,
    POINT_BYTES,
    SCALAR_BYTES,
    Declaration,
    Direction,
    Parameter,
    Type,
    declaration_for,
)
from .variant import Variant


@dataclass(frozen=True)
class Interface:
    prefix: str
    functions: dict[str, Declaration]  # in the header's order
    structs: dict[Type, int]  # each is an array of so many 64-bit words
    sizes: dict[str, int]  # the macros, without the prefix

    def doc(self, function: Declaration) -> str:
        return function.doc.format(p=self.prefix, P=self.prefix.upper())

    def prototype(self, function: Declaration, end: str = "") -> str:
        parameters = ", ".join(map(self._declared, function.parameters)) or "void"
        result = function.result if function.result == Type.TEXT else f"{function.result} "
        return wrapped(f"{result}{self.prefix}_{function.name}({parameters}){end}")

    def forwarding(self, function: Declaration, backend: Backend) -> str:
        """The statement of the dispatcher that hands a call to one target."""
        arguments = ", ".join(map(self._passed, function.parameters))
        statement = f"{backend.emitter.symbol(backend.entries[function.name])}({arguments})"
        if function.result != Type.VOID:
            statement = f"return ({function.result}){statement}"
        return wrapped(f"FOR_{backend.target.name.upper()}({statement});", INDENT)

    def _declared(self, parameter: Parameter) -> str:
        item = parameter.type
        spelled = f"{self.prefix}_{item}" if item in self.structs else item
        if parameter.direction == Direction.VALUE:
            return f"{spelled} {parameter.name}"
        return f"{_qualifier(parameter)}{spelled} *{parameter.name}"

    def _passed(self, parameter: Parameter) -> str:
        if parameter.type in self.structs:
            return f"({_qualifier(parameter)}uint64_t *){parameter.name}"
        return parameter.name


@dataclass(frozen=True)
class Generated:
    """A variant's C, as plain data."""

    variant: Variant
    interface: Interface
    files: dict[str, str]


def _qualifier(pointer: Parameter) -> str:
    return "const " if pointer.direction == Direction.IN else ""


def interface_of(variant: Variant, backends: Collection[Backend]) -> Interface:
    """Raises Leak if a target would serve a constant-time function with variable-time code."""
    spec, first = variant.spec, next(iter(backends))
    names = "backend", "selftest", *first.entries
    functions = {name: declaration_for(spec, name) for name in names}
    for backend in backends:
        for name, entry in backend.entries.items():
            if entry.vartime and not functions[name].vartime:
                raise Leak(f"{name} is constant-time, but {backend.emitter.symbol(entry)} is not")
    structs, sizes = {Type.ELEMENT: first.words}, {FE_BYTES: spec.field.byte_length}
    if spec.curve:
        structs[Type.POINT] = first.point_words
        sizes[SCALAR_BYTES] = spec.curve.scalar_bytes
        sizes[POINT_BYTES] = 1 + 2 * spec.field.byte_length
    return Interface(variant.prefix, functions, structs, sizes)
