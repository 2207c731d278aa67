"""Picks out a library's field functions, for the exports that print them as a header or Rust."""

from collections.abc import Iterable
from functools import cached_property

from ..ir.nodes import Buffer, Function, buffers, reachable, walk
from ..library.backend import Backend
from ..library.declarations import Declaration
from ..library.files import Library
from ..library.interface import Generated

SINGLES = "add", "sub", "neg", "mul", "mul_add", "sqr", "from_bytes", "to_bytes"
# In operations of the IR. For a longer function, the cost of the call hardly matters.
LONGEST_INLINED = 600


class TargetCode:
    def __init__(self, backend: Backend, names: Iterable[str]) -> None:
        self.target = backend.target
        self.entries = {name: backend.entries[name] for name in names}
        self.functions = reachable(list(self.entries.values()))
        self.extras = self.target.extras_for(self.functions)
        singles = filter(None, (self.entries.get(f"fe_{op}") for op in SINGLES))
        self.inlined = set(reachable([f for f in singles if _length(f) <= LONGEST_INLINED]))


class FieldCode:
    def __init__(self, library: Generated) -> None:
        self.declarations = field_declarations(library)
        backends = Library(library.variant).backends.values()
        self.targets = [TargetCode(backend, self.declarations) for backend in backends]

    @cached_property
    def tables(self) -> list[Buffer]:
        used = (b for code in self.targets for f in code.functions for b in buffers(f.body))
        named = {buffer.name: buffer for buffer in used if buffer.role == "table"}
        return [named[name] for name in sorted(named)]


def field_declarations(library: Generated) -> dict[str, Declaration]:
    kernels, every = library.variant.spec.kernels, library.interface.functions
    return {name: each for name, each in every.items() if name.startswith("fe_") or name in kernels}


def _length(function: Function) -> int:
    return sum(_length(node.attr) if node.op == "call" else 1 for node in walk(function.body))
