"""Derives safe Rust wrappers, on slices, from the declarations of the array functions."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..library.declarations import Declaration, Parameter, Type
from ..printers.rust import identifier

# The standard loops, by the names that `FieldElement` gives them.
METHODS = {
    "fe_add_batch": "add_batch",
    "fe_sub_batch": "sub_batch",
    "fe_mul_batch": "mul_batch",
    "fe_inv_batch": "inverse_batch",
    "fe_scale_batch": "scale_batch",
    "fe_axpy_batch": "axpy_batch",
    "fe_dot": "dot",
}


@dataclass(frozen=True)
class Wrapper:
    name: str
    declaration: Declaration
    doc: str
    replaced: Parameter | None = None  # the input that the result overwrites

    @property
    def result(self) -> Parameter:
        return self.declaration.parameters[0]

    @property
    def inputs(self) -> list[Parameter]:
        return [each for each in self.declaration.inputs if each != self.replaced]

    @property
    def arrays(self) -> list[str]:
        return [each.name for each in (self.result, *self.inputs) if each.length]

    @property
    def signature(self) -> str:
        listed = [f"{self.result.name}: &mut [FieldElement]"] if self.result.length else []
        for each in self.inputs:
            item = "Base" if each.type == Type.BASE else "FieldElement"
            listed.append(f"{each.name}: &[{item}]" if each.length else f"{each.name}: &{item}")
        returned = "" if self.result.length else " -> FieldElement"
        return f"{identifier(self.name)}({', '.join(listed)}){returned}"

    @property
    def arguments(self) -> Iterator[str]:
        for each in self.declaration.inputs:
            if each == self.replaced:
                yield "result"
            elif each.length:
                yield f"{each.name}.as_ptr().cast()"
            else:
                yield f"core::ptr::from_ref({each.name}).cast()"


def wrappers(declarations: dict[str, Declaration]) -> Iterator[Wrapper]:
    """A wrapper for each, and an in-place one where it helps: Rust's slices cannot overlap."""
    for name, declaration in declarations.items():
        statement = declaration.doc.rpartition(" for ")[0].rstrip(",")
        doc = f"`{statement}`" + ("; zero gives zero." if "gives 0" in declaration.doc else ".")
        yield (usual := Wrapper(name, declaration, doc))
        first = next((x for x in usual.inputs if x.length and x.type == Type.ELEMENT), None)
        result, variant = usual.result, f"{name}_in_place"
        if first and result.length and not result.is_read:
            doc = f"The same, where `{result.name}` is `{first.name}` too."
            yield Wrapper(variant, declaration, doc, first)
