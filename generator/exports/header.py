"""`export header`: one C header for each field, whose functions are all static."""

from dataclasses import replace

from ..errors import InputError
from ..library.answers import known_answers
from ..library.declarations import DECLARATIONS, Declaration, Type
from ..library.interface import Generated, Interface
from ..library.variant import Variant
from ..printers.inline import InlineEmitter, prefixed
from ..printers.rendering import render
from ..printers.text import wrapped
from .field_code import FieldCode, TargetCode
from .project import Kind, Values

_BACKEND = replace(DECLARATIONS["backend"], doc="The target that the compiler's options chose.")


class _Inline(Interface):
    def prototype(self, function: Declaration, end: str = "") -> str:
        return wrapped(" ".join(["static inline", *super().prototype(function, end).split()]))

    def call(self, function: Declaration, code: TargetCode) -> str:
        arguments = ", ".join(map(self._passed, function.parameters))
        call = f"{code.entries[function.name].name}({arguments});"
        return call if function.result == Type.VOID else f"return ({function.result}){call}"


def _condition(code: TargetCode) -> str:
    extras = (e.enabled or f"defined(__{e.feature.upper()}__)" for e in code.extras)
    parts = code.target.guard, code.target.enabled, *extras
    return " \\\n    && ".join(dict.fromkeys(filter(None, parts)))


def _section(code: TargetCode, prefix: str) -> Values:
    listing = InlineEmitter(code.target, prefix, code.inlined).listing(code.functions)
    return {"code": code, "condition": _condition(code), "listing": listing}


def _printed(library: Generated) -> dict[str, str]:
    code, spec, p = FieldCode(library), library.variant.spec, library.variant.prefix
    functions, sizes = {"backend": _BACKEND} | code.declarations, library.interface.sizes
    opening = library.files[f"{p}.h"].partition("*/")[0] + "*/"
    values = {
        "banner": opening.replace("fieldsmith generate", "fieldsmith export header", 1),
        "p": p,
        "P": p.upper(),
        "spec": spec,
        "field": spec.field,
        "curve": None,
        "has_msvc": False,
        "interface": _Inline(p, functions, library.interface.storage, 0, sizes),
        "answers": known_answers(spec.field, None),
    }
    bodies = values | {
        "common": render("internal.h.j2", values | {"banner": "", "backends": [], "tables": []}),
        "declarations": code.declarations,
        "tables": code.tables,
        "sections": [_section(each, p) for each in code.targets],
    }
    public = [f"{p}_{name}" for name in (*functions, *(table.name for table in code.tables))]
    public += (f"{p.upper()}_{name}" for name in ("INTERNAL_H", "BODIES_H"))
    text = prefixed(render("exports/parts/header.h.j2", bodies), p, public)
    return {
        f"{p}.h": f"{render('public.h.j2', values)}\n{text}",
        f"{p}_selftest.c": render("selftest.c.j2", values).replace("*.c", f"{p}_selftest.c"),
    }


def _spec_values(variant: Variant) -> Values:
    if target := next((target for target in variant.targets if target.assembly), None):
        raise InputError(f"export header leaves all to the compiler, so it has no {target.name}")
    return {}


KIND = Kind(
    name="header",
    vendor="",
    usage="Include a header, and compile with -O2 -march=native or such; see README.md",
    spec_values=_spec_values,
    printed=_printed,
)
