"""Prints a field as pure Rust: a module for each target, and the dispatch between them."""

import re
from functools import cached_property

from ..ir.nodes import Function, reachable, walk
from ..library.declarations import DECLARATIONS
from ..library.interface import Generated
from ..library.variant import Variant
from ..printers import rust
from ..printers.rendering import render
from ..targets.rust import Feature, dialect, features, has_rust
from .field_code import SINGLES, FieldCode, TargetCode

RECENT = 'feature = "wide"'  # Cargo's switch for what Rust 1.85 lacks


def is_native(variant: Variant) -> bool:
    return not variant.spec.curve and all(map(has_rust, variant.target_names))


def raw_name(name: str) -> str:
    """A function's name in Rust. A user's kernel gets a prefix, so that it cannot clash."""
    return name if name in DECLARATIONS else f"kernel_{name}"


def _cfg(operator: str, parts: list[str]) -> str:
    return parts[0] if len(parts) == 1 else f"{operator}({', '.join(parts)})"


class _Module:
    def __init__(self, code: TargetCode, spare: dict[str, str]) -> None:
        self.code, self.name, self.dialect = code, code.target.name, dialect(code.target.name)
        self.needs = self.dialect.needs(code.extras)
        self.welcome = features(self.dialect.scalar_features)
        self.bits = sorted({(w, bit) for f in self.needs + self.welcome for w, bit in f.bits})
        guards = [self.dialect.guard]
        if any(feature.is_recent for feature in self.needs):
            guards.append(RECENT)
        if better := spare.get(self.name):
            guards = [f"any(test, not({dialect(better).guard}))"]
        self.guard = _cfg("all", guards)
        on = [f'target_feature = "{feature.name}"' for feature in self.needs]
        # Whether the compiler's options let any function run its code.
        self.enabled, self.is_on = _cfg("all", on), _cfg("all", guards + on)

    @cached_property
    def helpers(self) -> str:
        attributes = self._attributes("inline", self.needs + self.welcome)
        return re.sub("(?m)^(?=unsafe fn)", attributes, self.dialect.helpers)

    def definition(self, function: Function) -> str:
        inline = "inline(never)" if function.out_of_line else "inline"
        inline = "inline(always)" if function in self.code.inlined else inline
        wanted = self.welcome if function.scalar else self.needs + self.welcome
        timing = "Variable time." if function.vartime else "Constant time."
        comment = f"// {' '.join(function.doc.split())} {timing}\n"
        attributes = self._attributes(inline, wanted)
        return comment + attributes + rust.definition(function, self.code.target)

    def _attributes(self, inline: str, wanted: list[Feature]) -> str:
        if not wanted:
            return f"#[{inline}]\n"
        enable = f'target_feature(enable = "{",".join(feature.name for feature in wanted)}")'
        if inline == "inline(always)":  # Rust refuses it beside `target_feature`
            first, enable = f"#[cfg_attr({self.enabled}, {inline})]", f"inline, {enable}"
        else:
            first = f"#[{inline}]"
        return f"{first}\n#[cfg_attr(not({self.enabled}), {enable})]\n"


def _needs_clmul(code: FieldCode, name: str) -> bool:
    called = reachable([each.entries[name] for each in code.targets])
    return any(node.op == "clmul" for function in called for node in walk(function.body))


def native_files(library: Generated) -> dict[str, str]:
    if not is_native(variant := library.variant):
        return {}
    code = FieldCode(library)
    modules = [_Module(each, variant.spare_targets) for each in code.targets]
    singles = [name for op in SINGLES if (name := f"fe_{op}") in code.declarations]
    values = {
        "modules": modules,
        "tables": code.tables,
        "rust": rust,
        "raw_name": raw_name,
        "singles": [name for name in singles if not _needs_clmul(code, name)],
        "products": [name for name in singles if _needs_clmul(code, name)],
        "others": [name for name in code.declarations if name not in singles],
    }
    texts = {
        name: render(f"exports/parts/rust-{name}.rs.j2", values) for name in ("native", "tables")
    }
    texts["mod"] = texts.pop("native")
    for module in modules:
        texts[module.name] = render("exports/parts/rust-target.rs.j2", values | {"module": module})
    return {f"src/specs/{variant.prefix}/native/{name}.rs": text for name, text in texts.items()}
