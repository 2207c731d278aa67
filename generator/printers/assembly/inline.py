"""Prints the field's kernels as C functions whose whole body is one `asm` statement."""

from collections.abc import Iterable
from functools import lru_cache

from ...fields.field import Field
from ...ir.nodes import Function
from ...targets.target import Target
from ..c import Body, Emitter
from ..rendering import render
from .kernel import can_lower, lower

ARITHMETIC = ("add", "mul", "mul2", "sqr", "squarings", "sqrt", "scale")


class AssemblyEmitter(Emitter):
    def __init__(self, target: Target, prefix: str, fields: Iterable[Field]) -> None:
        super().__init__(target, prefix)
        self.kernels = {
            function
            for field in fields
            for function in field.built.values()
            if function.claim and function.claim.name in ARITHMETIC and can_lower(function)
        }

    def body(self, function: Function) -> Body:
        if function in self.kernels:
            return Body(assembly_body(function), set())
        return super().body(function)


@lru_cache(64)
def assembly_body(function: Function) -> list[str]:
    return render("assembly.c.j2", {"kernel": lower(function)}).splitlines()
