"""Assembles the kernels and curves of GF(2^m) in a polynomial basis."""

from typing import Any

from ..arrays.entries import Arrays
from ..choices import OPTIMISE, Decisions, on_gls
from ..curves.base import base_point
from ..curves.general.compact import Compact
from ..curves.general.points import GENERAL_CHOICES, General
from ..curves.gls.points import Gls
from ..curves.koblitz.points import KOBLITZ_CHOICES, Koblitz
from ..curves.packed import COORDINATES
from ..curves.points import CURVE_CHOICES, Points
from ..fields.binary.compact import CompactField, CompactWordField
from ..fields.binary.elements import BinaryElements
from ..fields.binary.field import BinaryField, layouts, narrow_field, wide_field
from ..fields.binary.maps import MULTISQUARE
from ..fields.binary.multiply import MULTIPLY
from ..fields.binary.reduce import REDUCE
from ..fields.binary.ring import RING, RingField
from ..fields.binary.square import SQUARE
from ..fields.binary.steps import SteppedField
from ..fields.field import Field
from .kernels import Kernels

LOOP_CHOICES = *CURVE_CHOICES, *KOBLITZ_CHOICES, *GENERAL_CHOICES
CHOICES = OPTIMISE, MULTIPLY, REDUCE, SQUARE, MULTISQUARE, RING, *LOOP_CHOICES
# The choices that still steer something under `optimise=size`.
SMALL_CHOICES = {OPTIMISE.name, REDUCE.name}
# One step of the loop on a Koblitz curve. Other curves gain more from a ring.
STEP_BITS, STEP_PRODUCTS, STEP_SQUARES = 4, 7, 14


def assemble(decisions: Decisions) -> Kernels:
    if compact := decisions[OPTIMISE] == "size":
        small = CompactField if decisions.site.target.lanes > 1 else CompactWordField
        narrow: BinaryField = small(decisions, *layouts(decisions))
        wide = narrow
    else:
        kind = SteppedField if decisions.site.spec.by_steps else BinaryField
        narrow, wide = narrow_field(decisions, kind), wide_field(decisions, kind)
    elements, arrays = BinaryElements(narrow), Arrays(decisions, narrow, wide)
    loops = wide if wide is narrow else _loop_field(wide)
    below = [narrow.below] if isinstance(narrow, SteppedField) else []
    fields = list(dict.fromkeys((narrow, wide, loops, *below)))
    return Kernels(
        arrays,
        elements,
        points_over(decisions, elements, arrays, loops, compact),
        fields,
        lambda: [law for field in fields for law in field.formulas],
    )


def points_over(
    decisions: Decisions,
    elements: BinaryElements,
    arrays: Arrays,
    wide: Field,
    compact: bool = False,
) -> Points[Any] | None:
    spec = decisions.site.spec
    if not spec.curve:
        return None
    base = base_point(spec.working_modulus, elements.field.basis.curve(spec.curve))
    general = Gls if on_gls(decisions.site) else General
    loops = Compact if compact else Koblitz if spec.curve.is_koblitz else general
    return loops(decisions, base, elements, arrays.inversion, wide)


def _loop_field(wide: BinaryField) -> BinaryField:
    """The field that a curve's loops compute in: the wide one, or a ring that holds it."""
    if wide.decisions[RING] == "off":
        return wide
    fields = {"on": RingField(wide, wide.layout), "off": wide}
    return fields[wide.decisions.cheapest(RING, "loops", lambda key: loop_cycles(fields[key]))]


def loop_cycles(field: BinaryField) -> float:
    """The modelled cycles of one kP's loop, with the maps into and out of a ring."""
    step = STEP_PRODUCTS * field.cycles(field.mul) + STEP_SQUARES * field.cycles(field.sqr)
    cycles = step * field.period / STEP_BITS / field.lanes
    if isinstance(field, RingField):
        cycles += -(-COORDINATES // field.lanes) * (field.maps.cycles + field.plain.maps.cycles)
    return cycles
