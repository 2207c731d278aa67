"""The public interface of one variant, and how C spells it."""

from collections.abc import Collection
from dataclasses import dataclass

from ..ir.builder import Leak
from ..printers.text import INDENT, wrapped
from ..protocols.der import der_bytes
from ..protocols.scalars import SEED_MARGIN
from ..spec.storage import Storage, storage_of
from .backend import Backend
from .declarations import (
    DER_BYTES,
    FE_BYTES,
    POINT_BYTES,
    SCALAR_BYTES,
    SEED_BYTES,
    Declaration,
    Direction,
    Parameter,
    Type,
    declarations_of,
)
from .variant import Variant


@dataclass(frozen=True)
class Interface:
    prefix: str
    functions: dict[str, Declaration]  # in the header's order
    storage: Storage  # of an element
    point_words: int
    sizes: dict[str, int]  # the macros, without the prefix

    @property
    def types(self) -> dict[Type, tuple[int, int]]:
        """For each prefixed type, an item's bits and the number of items; 0 for no array."""
        storage = self.storage
        types = {Type.ELEMENT: (storage.bits, 0 if storage.is_integer else storage.size)}
        types[Type.BASE] = storage.base_bits, 0
        return types | ({Type.POINT: (64, self.point_words)} if self.point_words else {})

    def size_of(self, type_: Type) -> int:
        bits, items = self.types[type_]
        return bits // 8 * max(1, items)

    def typedef(self, type_: Type) -> str:
        (bits, items), name = self.types[type_], f"{self.prefix}_{type_}"
        if not items:
            return f"typedef uint{bits}_t {name};"
        return f"typedef struct {name} {{\n{INDENT}uint{bits}_t w[{items}];\n}} {name};"

    def doc(self, function: Declaration) -> str:
        return function.doc.format(p=self.prefix, P=self.prefix.upper())

    def prototype(self, function: Declaration, end: str = "") -> str:
        parameters = ", ".join(map(self._declared, function.parameters)) or "void"
        result = function.result if function.result == Type.TEXT else f"{function.result} "
        return wrapped(f"{result}{self.prefix}_{function.name}({parameters}){end}")

    def forwarding(self, function: Declaration, backends: Collection[Backend]) -> str:
        """The body of the dispatcher's function, which hands a call to one of the targets."""
        arguments = ", ".join(map(self._passed, function.parameters))
        lead = "(void)" if function.result == Type.VOID else f"return ({function.result})"
        names = {each.target.name: each.entries[function.name].name for each in backends}
        if len(alike := set(names.values())) == 1:
            return wrapped(f"DISPATCH({lead}, {alike.pop()}({arguments}));", INDENT)
        cases = (f"FOR_{t.upper()}({lead}, {name}({arguments}));" for t, name in names.items())
        lines = "switch (target()) {", "default:", *cases, "}"
        return "\n".join(wrapped(line, INDENT) for line in lines)

    def _declared(self, parameter: Parameter) -> str:
        item = parameter.type
        spelled = f"{self.prefix}_{item}" if item in self.types else item
        if parameter.direction == Direction.VALUE:
            return f"{spelled} {parameter.name}"
        stars = "*const *" if parameter.rows else "*"
        return f"{_qualifier(parameter)}{spelled} {stars}{parameter.name}"

    def _passed(self, parameter: Parameter) -> str:
        if parameter.rows:
            return f"(const any_pointer *){parameter.name}"
        if parameter.type in self.types:
            bits = self.types[parameter.type][0]
            return f"({_qualifier(parameter)}uint{bits}_t *){parameter.name}"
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
    functions = {name: each for name, each in declarations_of(spec).items() if name in names}
    for backend in backends:
        for name, entry in backend.entries.items():
            if entry.vartime and not functions[name].vartime:
                raise Leak(f"{name} is constant-time, but {backend.emitter.symbol(entry)} is not")
    sizes = {FE_BYTES: spec.field.byte_length}
    if spec.curve:
        sizes[SCALAR_BYTES] = spec.curve.scalar_bytes
        sizes[POINT_BYTES] = 1 + 2 * spec.field.byte_length
        sizes[SEED_BYTES] = spec.curve.scalar_bytes + SEED_MARGIN
        sizes[DER_BYTES] = der_bytes(spec.curve.scalar_bytes)
    return Interface(variant.prefix, functions, storage_of(spec), first.point_words, sizes)
