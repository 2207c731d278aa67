"""Choices that act together, for every scalar of tiny curves, where exceptions are common."""

from itertools import product

import pytest

from fieldsmith.generator.library.variant import Variant
from fieldsmith.generator.spec import read_spec
from fieldsmith.harness.toolchain.sources import generate

CURVES = [
    ("z^11 + z^2 + 1", 1),
    ("z^13 + z^4 + z^3 + z + 1", 0),
    ("z^5 + z^2 + 1", 0),
    ("z^9 + z + 1", 1),
]
SETTINGS = [
    {"vartime": loop, "coordinates": system, "interleave": ways, "naf-window": width}
    for loop, system, ways, width in product(
        ("naf", "two-sided"),
        ("complete", "complete-affine", "lambda", "lopez-dahab"),
        "1234",
        "247",
    )
]
# Seven is prime to the length of every list above, so the quick cases take in each option.
CASES = [
    pytest.param(
        *CURVES[i // 7 % len(CURVES)],
        choices,
        marks=[pytest.mark.sweep] * (i % 7 > 0),
        id=" ".join(choices.values()),
    )
    for i, choices in enumerate(SETTINGS)
]


@pytest.mark.parametrize(("polynomial", "a", "choices"), CASES)
def test_every_scalar(polynomial, a, choices, koblitz, assert_valid):
    variant = Variant.of(read_spec(koblitz(polynomial, a)), ["portable"], choices)
    assert "every scalar" in assert_valid(generate(variant))
