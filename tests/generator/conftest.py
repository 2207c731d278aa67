import ctypes

import pytest

from fieldsmith.generator.ir.nodes import buffers, reachable
from fieldsmith.generator.passes import fit
from fieldsmith.generator.printers.c import Emitter
from fieldsmith.generator.printers.rendering import render
from fieldsmith.generator.printers.text import initializer
from fieldsmith.harness.toolchain.compiler import find_toolchain


@pytest.fixture(scope="session")
def compile_alone():
    """Loads some functions of one target, outside any library."""

    def load(roots, target):
        emitter, toolchain = Emitter(target, "t"), find_toolchain()
        functions = [fit(function, target) for function in reachable(roots)]
        listing = emitter.listing(functions, exported=functions)
        tables = {b for f in functions for b in buffers(f.body) if b.role == "table"}
        empty = {"banner": "", "p": "t", "P": "T", "backends": [], "tables": [], "has_msvc": False}
        parts = [
            render("internal.h.j2", empty),
            "#undef INTERNAL",
            *(f"#define {word}" for word in ("INTERNAL", "TARGET", "SCALAR", "LOCAL")),
            *(f"#define {word} static inline MAYBE_UNUSED" for word in ("HELPER", "PLAIN_HELPER")),
            target.helpers,
            *listing.macros,
            *(f"const uint64_t t_{t.name}[] = {{{initializer(t.data, 64)}}};" for t in tables),
            *listing.definitions.values(),
        ]
        objects = [toolchain.compile("t.c", {"t.c": "\n".join(parts)})]
        return ctypes.CDLL(str(toolchain.shared_library("libt.so", objects)))

    return load
