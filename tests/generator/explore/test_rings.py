import pytest

from fieldsmith.generator.algebra import gf2
from fieldsmith.generator.choices import Decisions, Site
from fieldsmith.generator.explore.rings import redundant_rings
from fieldsmith.generator.explore.survey import Question
from fieldsmith.generator.families.binary import assemble
from fieldsmith.generator.spec import read_spec
from fieldsmith.generator.targets import TARGETS


@pytest.mark.parametrize("curve", ["K-233", "K-283"])
def test_the_ring_taken_is_the_generators(curve):
    spec = read_spec(curve)
    listed = redundant_rings(Question(spec.field.degree, ("avx2",), top=2), spec.field.modulus)
    [taken] = (row for row in listed["candidates"] if row["taken"])
    assert len(listed["candidates"]) == 2 and taken["modulus"] == listed["taken"]
    loops = assemble(Decisions(Site(spec, TARGETS["avx2"]), {})).points.wide.field
    emitted = taken if listed["default"] else listed["standard"]
    assert emitted["exponents"] == gf2.exponents(loops.residues.modulus)
    assert emitted["mul_cycles"] == round(loops.cycles(loops.mul), 1)
    assert emitted["sqr_cycles"] == round(loops.cycles(loops.sqr), 1)


@pytest.mark.parametrize(
    ("field", "target", "why"), [("17,3", "avx2", "has no ring"), ("K-283", "portable", "no lanes")]
)
def test_it_says_why_no_ring_is_used(field, target, why):
    field = read_spec(field).field
    listed = redundant_rings(Question(field.degree, (target,), top=1), field.modulus)
    assert why in listed["summary"] and not listed["default"]
    assert all("mul_cycles" not in row for row in listed["candidates"])
