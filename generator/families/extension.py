"""Assembles the kernels and curves of GF(p)[x]/(x^m - omega), in odd characteristic."""

from ..arrays.entries import Arrays
from ..choices import AUTO, Decisions, Site
from ..curves.base import odd_base_point
from ..curves.odd.points import ODD_CHOICES, Odd
from ..errors import InputError
from ..fields.extension.blocks import SINGLE, BlockField
from ..fields.extension.elements import ExtensionElements
from ..fields.extension.field import MULTIPLY, REDUCE, ExtensionField
from ..fields.layout import Layout
from ..spec import model
from ..targets.target import Target
from .kernels import Kernels

CHOICES = MULTIPLY, REDUCE, SINGLE, *ODD_CHOICES


def assemble(decisions: Decisions) -> Kernels:
    spec, target = decisions.site.spec, decisions.site.target
    assert isinstance(spec.field, model.ExtensionField)
    if target.assembly:
        raise InputError(f"the target {target.name} serves binary fields only")
    layouts, ring = _layouts(target, spec.field), spec.field.ring
    if decisions[SINGLE] == "vector":
        layouts[0] = Layout.narrow(target)

    def fields_with(reducer: str) -> list[ExtensionField]:
        kinds = (BlockField if layout.limb_words > 1 else ExtensionField for layout in layouts)
        return [
            kind(decisions, layout, ring, reducer)
            for kind, layout in zip(kinds, layouts, strict=True)
        ]

    def cost(reducer: str) -> float:
        return sum(field.product_cycles("schoolbook") for field in fields_with(reducer))

    fields = fields_with(decisions.cheapest(REDUCE, "products", cost))
    elements, arrays = ExtensionElements(fields[0]), Arrays(decisions, fields[0], fields[-1])
    if not spec.curve:
        return Kernels(arrays, elements, None)
    base = odd_base_point(spec.field, spec.curve)
    return Kernels(arrays, elements, Odd(decisions, base, elements, arrays.inversion, arrays.wide))


def product_cycles(field: model.ExtensionField, target: Target) -> float:
    """A rough cost of one product in a batch, for ranking fields."""
    decisions = Decisions(Site(model.Spec("", field), target), {})
    layout = _layouts(target, field)[-1]
    reducers = (option for option in REDUCE.options_at(decisions.site) if option != AUTO)
    fields = (ExtensionField(decisions, layout, field.ring, reducer) for reducer in reducers)
    return min(field.product_cycles("schoolbook") for field in fields) / layout.lanes


def _layouts(target: Target, field: model.ExtensionField) -> list[Layout]:
    """The scalar layout, and the wide one if it has enough lanes to pay."""
    # A coefficient above 32 bits takes four vector products, which two lanes do not repay.
    fewest_lanes = 4 if field.characteristic >> 32 else 2
    scalar = Layout(target, 1, 1)
    return [scalar, Layout.wide(target)] if target.lanes >= fewest_lanes else [scalar]
