from dataclasses import replace

import pytest

from fieldsmith.generator.formulas import Formula, formula, formulas
from fieldsmith.generator.formulas.formula import parse_steps
from fieldsmith.generator.formulas.prover import FormulaError, prove

LOPEZ_DAHAB_DOUBLE = """xx = X1^2; zz = Z1^2; q = b*zz^2
Z3 = xx*zz; X3 = xx^2 + q; Y3 = q*Z3 + X3*(a*Z3 + Y1^2 + q)"""
AFFINE_DOUBLE = "s = X1 + Y1/X1; X3 = s^2 + s + a; Y3 = X1^2 + (s + 1)*X3"
PLUS_TAU = """u = X1^2 + X1; s = (Y1^2 + Y1)/u
X3 = s^2 + s + u + a; Y3 = s*(X1 + X3) + X3 + Y1"""


def edited(name, steps):
    """The formula with some of its steps replaced."""
    original = formula(name)
    return replace(original, steps=tuple((dict(original.steps) | dict(parse_steps(steps))).items()))


@pytest.mark.parametrize("each", formulas(), ids=lambda each: each.name)
def test_every_formula_is_proved_and_not_once_its_last_step_is_off_by_one(each):
    prove(each)
    name, expression = each.steps[-1]
    with pytest.raises(FormulaError, match=each.name):
        prove(replace(each, steps=(*each.steps[:-1], (name, ("+", expression, 1)))))


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (edited("complete_add", "e = 0"), "S3 is wrong"),  # right only for a = 0
        (edited("complete_add", "e = a*T1*T2"), "S3 is wrong"),  # only for a = 0 or 1
        (edited("kummer_double", "X3 = (X1 + Z1)^4"), "is wrong"),  # only for b = 1
        (edited("kummer_double_by_b", "X3 = xx^2 + c*zz^2"), "is wrong"),
        (replace(formula("complete_minus_tau"), computes="P1 - tau(P1)"), "wrong for a = 0"),
        (replace(formula("complete_minus_tau"), computes="P1 + tau(P1)"), "wrong for a = 1"),
        (replace(formula("kummer_add"), points=("P1", "P2", "P2")), "is wrong"),
        (replace(formula("kummer_recover"), points=("P1", "P1 - P2", "P2")), "Y3 is wrong"),
        (replace(formula("lambda_quintuple"), computes="-(5*P1)"), "L3 is wrong"),
        (replace(formula("lambda_triple"), computes="5*P1"), "is wrong"),
        (edited("complete_add", "T3 = X3*Z1"), "T3 is wrong"),
        (edited("complete_add", "g = Z1^2"), "is wrong"),  # right only when Z2 = 1
        (edited("complete_add", "X3 = 0; S3 = 0; Z3 = 0"), "degenerate"),
        (edited("complete_add", "g = nothing"), "nothing has no value"),
        (edited("complete_add", "X1 = X2"), "assigned twice"),
        (edited("complete_add", "g = zz/(T1 + X1*Z1)"), "always zero"),
        (edited("complete_add", "g = zz*zz"), r"costs 8M \+ 1S, not 7M \+ 2S"),
        (replace(formula("complete_add"), cost=("7M + 2S", "7M + 2S")), r"costs 8M \+ 2S"),
        (replace(formula("complete_add"), computes="P1 - P2"), "is wrong"),
        (replace(formula("complete_add"), computes="P1 * P2"), "cannot compute"),
        (replace(formula("complete_negate"), computes="P1"), "S3 is wrong"),
        (replace(formula("karatsuba_2"), cost=("2M",)), "costs 3M"),
        (replace(formula("karatsuba_2"), ways=3), "c2 is wrong|has no value"),
        (edited("karatsuba_2", "c1 = (a0 + a1)*(b0 + b1) + c0 + c2"), "c1 is wrong"),
        (edited("five_way", "c5 = both + m10 + c2 + c0"), "c5 is wrong"),
    ],
)
def test_bad_formulas_are_rejected(bad, reason):
    with pytest.raises(FormulaError, match=reason):
        prove(bad)


@pytest.mark.parametrize(
    ("system", "steps", "cost", "right", "wrong"),
    [
        ("lopez_dahab", LOPEZ_DAHAB_DOUBLE, "3M + 5S", "P1 + P1", "tau(P1)"),
        ("affine", AFFINE_DOUBLE, "1I + 2M + 2S", "mu*tau(P1) - tau(tau(P1))", "3*P1"),
        ("affine", PLUS_TAU, "1I + 2M + 3S", "P1 + tau(P1)", "P1 + mu*tau(P1)"),
    ],
    ids=["lopez_dahab", "characteristic_equation", "plus_tau"],
)
def test_other_systems_and_operations(system, steps, cost, right, wrong):
    good = Formula("f", "", right, (cost,), parse_steps(steps), inputs=(system,), output=system)
    prove(good)
    with pytest.raises(FormulaError, match="is wrong"):
        prove(replace(good, computes=wrong))
