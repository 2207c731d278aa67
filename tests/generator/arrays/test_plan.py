"""What a loop computes beforehand, and how often it reduces."""

import pytest

import fieldsmith
from fieldsmith.generator.arrays.plan import planned
from fieldsmith.generator.spec.statement import parse_statement


@pytest.mark.parametrize(
    ("term", "products", "reductions"),
    [
        ("c * a[i] * d * c^5", 1, 1),
        ("a[i] * b[i] - c * a[i] + d * d + c", 2, 1),
        ("a[i]^7 + a[i]^3", 4, 4),
        ("(a[i] + b[i]) * c * (a[i] + b[i])", 2, 2),
    ],
)
def test_the_work_for_each_index(term, products, reductions):
    steps = planned(parse_statement(f"r[i] = {term}").term).steps()
    own = [len(step.products) for step in steps if step.varies and step.products]
    assert (sum(own), len(own)) == (products, reductions)


@pytest.mark.parametrize(
    ("spec", "layout", "target", "features"),
    [
        ("babybear4", "words", "avx2", "bmi,bmi2,avx2"),
        ("AES", "packed", "avx2", "bmi,bmi2,avx2,pclmul"),
        ("GHASH", "words", "avx2", "bmi,bmi2,avx2,pclmul,vpclmulqdq"),
    ],
)
def test_a_target_asks_for_the_features_that_it_uses(spec, layout, target, features):
    files = fieldsmith.generate(spec, targets=target, choices={"layout": layout}, prefix="p")
    text = files[f"p_{target}.c"]
    assert f'#define TARGET __attribute__((target("{features}")))' in text
    assert ("bit_VPCLMULQDQ" in text) == ("vpclmulqdq" in features)
