"""Lists the redundant rings that hold GF(2^m), and prices them against its standard polynomial."""

from itertools import islice
from typing import Any

from ..algebra import gf2
from ..algebra.rings import LARGEST_DEGREE, rings
from ..choices import Decisions, Site
from ..families.binary import STEP_PRODUCTS, STEP_SQUARES, loop_cycles
from ..fields.binary.field import BinaryField
from ..fields.binary.ring import RingField, is_quick_to_map
from ..fields.layout import Layout
from ..spec import model
from ..targets import TARGETS
from .survey import Question, Row

LISTED = 3
SLOW_DEGREE = 512  # above it a further ring takes seconds to find, so one fewer is listed


def redundant_rings(q: Question, standard: int) -> dict[str, Any]:
    """`taken` is the ring that the generator uses: the first found, not always the cheapest."""
    m, target = q.degree, q.targets[0]
    most = LISTED - 1 if m > SLOW_DEGREE else LISTED
    found = list(islice(rings(m), min(q.leaders, most)))
    rows: list[Row] = [
        _named(ring.modulus) | {"factor": gf2.exponents(ring.factor), "taken": ring is found[0]}
        for ring in found
    ]
    plain, lanes, default = _named(standard), TARGETS[target].lanes, False
    if found and lanes > 1:
        wide = _wide(standard, target)
        plain |= _costs(wide)
        for row, ring in zip(rows, found, strict=True):
            row |= _costs(_wide(standard, target, ring.modulus))
        rows.sort(key=lambda r: STEP_PRODUCTS * r["mul_cycles"] + STEP_SQUARES * r["sqr_cycles"])
        is_faster = loop_cycles(RingField(wide, wide.layout)) < loop_cycles(wide)
        default = is_faster and is_quick_to_map(m)
    taken = gf2.to_text(found[0].modulus) if found else None
    return {
        "taken": taken,
        "default": default,
        "lanes": lanes,
        "candidates": rows,
        "standard": plain,
        "summary": _summary(m, target, taken, default),
    }


def _named(modulus: int) -> Row:
    return {"modulus": gf2.to_text(modulus), "exponents": gf2.exponents(modulus)}


def _wide(standard: int, target: str, ring: int = 0) -> BinaryField:
    spec = model.Spec("candidate", model.BinaryField(standard), representation=ring)
    layout = Layout.wide(TARGETS[target])
    return BinaryField(Decisions(Site(spec, TARGETS[target]), {}), layout, layout)


def _costs(field: BinaryField) -> Row:
    kernels = {"mul_cycles": field.mul, "sqr_cycles": field.sqr}
    return {key: round(field.cycles(kernel), 1) for key, kernel in kernels.items()}


def _summary(m: int, target: str, taken: str | None, default: bool) -> str:
    if not taken:
        if not 64 < m <= LARGEST_DEGREE:
            return f"Degree {m} has no ring: they are sought for degrees 65 to {LARGEST_DEGREE}."
        return f"Degree {m} has no ring: the search found no sparse modulus of whole words."
    start = f"For the loops of a curve, the generator takes the ring modulo {taken}."
    if TARGETS[target].lanes == 1:
        return f"{start} But {target} has no lanes, so no ring is used or priced there."
    if default:
        return f"{start} It is used by default on {target}."
    if not is_quick_to_map(m):
        return f"{start} Its maps take minutes to find, so only `--set ring=on` uses it."
    return (
        f"{start} It is not used by default on {target}, where the model finds no saving once "
        "the way in and out is paid for. `--set ring=on` uses it."
    )
