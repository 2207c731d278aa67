"""Assembles the kernels and curves of GF(2^m) in a Gaussian normal basis."""

from ..arrays.entries import Arrays
from ..choices import Decisions
from ..errors import InputError
from ..fields.binary.elements import BinaryElements
from ..fields.binary.field import narrow_field, wide_field
from ..fields.layout import Layout
from ..fields.normal.field import MULTIPLY, NormalField
from .binary import LOOP_CHOICES, points_over
from .kernels import Kernels

CHOICES = MULTIPLY, *LOOP_CHOICES


def assemble(decisions: Decisions) -> Kernels:
    site, target = decisions.site, decisions.site.target
    if target.assembly:
        raise InputError(f"the target {target.name} computes in a polynomial basis only")
    own = Decisions(site, {})
    twins = [narrow_field(own), wide_field(own)]
    narrow = wide = NormalField(decisions, Layout(target, 1, 1), *twins)
    # GFNI converts a register of elements for the price of one.
    if twins[1].matrices.by_blocks and decisions[MULTIPLY] in ("auto", "convert"):
        wide = NormalField(decisions, twins[1].layout, *twins)
    elements, arrays = BinaryElements(narrow), Arrays(decisions, narrow, wide)
    return Kernels(
        arrays,
        elements,
        points_over(decisions, elements, arrays, wide),
        list(dict.fromkeys((narrow, wide, *twins))),
        lambda: [law for twin in twins if twin.built for law in twin.formulas],
    )
