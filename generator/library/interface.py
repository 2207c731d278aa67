"""The public functions of a variant."""

import tomllib
from collections.abc import Iterable
from typing import Any

from ..ir.nodes import Buffer, Function
from ..printers.rendering import template_text
from .variant import Variant


def entries(variant: Variant, offered: Iterable[str]) -> list[dict[str, Any]]:
    p = variant.prefix
    declared = tomllib.loads(template_text("interface.toml").format(p=p, P=p.upper()))
    if variant.spec.field.characteristic > 2:
        declared |= declared["odd"]
    if (curve := variant.spec.curve) and curve.cofactor == 1:
        declared["ecdh_cofactor"]["doc"] = f"The same as {p}_ecdh, because the cofactor is 1."
    return [
        {"name": name, "returns": "void", "passed_to": _passed_to} | declared[name]
        for name in offered
    ]


def _passed_to(function: Function, declared: list[str]) -> str:
    args = []
    for param, declaration in zip(function.params, declared, strict=True):
        words = isinstance(param, Buffer) and param.bits == 64
        cast = f"({'const ' * declaration.startswith('const')}uint64_t *)" * words
        args.append(cast + declaration.split()[-1].lstrip("*"))
    return ", ".join(args)
