"""The model against published answers, so that it is not its own judge."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import GF, Poly, symbols

from fieldsmith.generator.spec import read_spec
from fieldsmith.harness.cases.curves import exceptional_scalars
from fieldsmith.harness.oracle import field_of, group_of

GHASH = field_of(1 << 128 | 0x87)
elements = st.integers(0, 2**128 - 1)


def polynomial(a):
    return Poly(list(map(int, f"{a:b}")), symbols("z"), domain=GF(2))


@settings(max_examples=15, derandomize=True, deadline=None)
@given(elements, elements)
def test_field_laws(a, b):
    f = GHASH
    assert polynomial(f.mul(a, b)) == (polynomial(a) * polynomial(b)).rem(polynomial(f.modulus))
    assert f.mul(a, f.inv(a)) == (a != 0)
    assert f.sqrt(f.sqr(a)) == a
    assert f.solve(f.sqr(a) ^ a) == a & ~1
    total = 0
    for _ in range(f.m):
        total, a = total ^ a, f.sqr(a)
    assert f.trace(a) == total


def test_multiples_of_the_k163_generator():
    g = group_of(read_spec("K-163"))
    triple = (
        0x02ACFCFCC9A2AF8E3F2828024F820033DB20F69520,
        0x05729C47F915BADC7B4C17DF14E5804109FFECDFE4,
    )
    assert g.mul(3, g.generator) == g.mul_base(3) == triple
    assert g.mul(g.curve.order, g.generator) is None
    assert g.lift(triple[0]) in (triple, g.neg(triple))


@pytest.mark.parametrize("name", ["sect113r1", "wtls1"])
def test_exceptional_scalars_come_with_their_multiples(name):
    g = group_of(read_spec(name))
    for k, kg in exceptional_scalars(g):
        assert g.mul_base(k) == kg
        assert all(g.decode(g.encode(kg, form)) == kg for form in (2, 4, 6))


@pytest.mark.parametrize("name", ["sect163k1", "sect233k1", "sect283k1", "sect409k1", "sect571k1"])
def test_derived_scalars_include_the_known_doubling(name, facts_folder):
    facts = json.loads((facts_folder / "koblitz-facts.json").read_text())
    case = facts["exceptional_scalars_w5_4way"][name][1]
    derived = dict(exceptional_scalars(group_of(read_spec(name))))
    assert derived[int(case["k"], 16)] == tuple(int(c, 16) for c in case["kG"])
