"""Towers, and odd moduli that are no binomials."""

import pytest

import fieldsmith
from fieldsmith.generator.library.variant import Variant
from fieldsmith.generator.spec import read_spec
from fieldsmith.generator.spec.checking import with_kernels
from fieldsmith.harness.build import build
from fieldsmith.harness.toolchain.sources import generate

KERNELS = {"fold": "r[i] = a[i] + beta * (b[i] - a[i])", "weigh": "r = sum(a[i] * base(w[i]))"}
M31_2 = "GF(2^31-1)[i]/(i^2+1)"
THREE_LEVELS = "GF(2)[z]/(z^3+z+1)[u]/(u^2+u+1)[v]/(v^3+u*z+1)"
# Each with the one target and the settings that the quick tests give it.
TOWERS = [
    ("GF(7)[i]/(i^2+1)[u]/(u^2-2-i)[v]/(v^3-u)", "portable", ""),
    (THREE_LEVELS, "pclmul", ""),
    ("GF(2^64)[y]/(y^3+y+1)", "avx2", ""),
    ("GF(3)[x]/(x^5-x+1)", "portable32", "layout=packed"),
    ("QM31", "avx2", "layout=packed"),
    ("Binius128", "avx512", "layout=packed"),
]
MORE = [
    *("Binius8", "Binius16", "Binius32", "Binius64", "KoalaBear^5", "Goldilocks^3"),
    "GF(2^61-1)[x]/(x^3+123456789*x^2+987654321987*x+55555555557)",
    "GF(2^64-2^32+1)[i]/(i^2-7)[u]/(u^2-i)",
    "GF(2)[z]/(z^9+z+1)[u]/(u^2+u+1)",
    "GF(2)[z]/(z^61+z^5+z^2+z+1)[u]/(u^5+u^2+1)",
]


def variant_of(spec, targets, settings):
    choices = dict(setting.split("=") for setting in settings.split())
    return Variant.of(with_kernels(read_spec(spec), KERNELS), targets, choices)


@pytest.mark.parametrize(("spec", "target", "settings"), TOWERS)
def test_a_tower_agrees_with_the_model_and_flint(spec, target, settings, assert_valid):
    passed = assert_valid(generate(variant_of(spec, [target], settings)))
    assert {"FLINT field", "field operations", "loops over arrays", "own kernels"} <= passed


@pytest.mark.sweep
@pytest.mark.parametrize("spec", [*(spec for spec, *_ in TOWERS), *MORE])
@pytest.mark.parametrize("settings", ["", "layout=packed"])
def test_all_variants(spec, settings, tmp_path):
    [manifest] = build([variant_of(spec, [], settings)], tmp_path, all_variants=not settings)
    assert [check for check in manifest["checks"] if check["status"] == "failed"] == []


def test_products_that_a_library_got_wrong():
    field = fieldsmith.load("Binius8", targets="portable").field
    pairs = (0x10, 0x10), (0x07, 0x07), (0x53, 0xCA)
    assert [int(field(a) * field(b)) for a, b in pairs] == [0x41, 0x0B, 0x6E]


@pytest.mark.parametrize(("rule", "square"), [("2-i", [3, 1, 2, 0]), ("1-2*i", [2, 2, 2, 0])])
def test_two_towers_over_one_field_differ(rule, square):
    field = fieldsmith.load(f"{M31_2}[u]/(u^2-{rule})", targets="portable").field
    assert field([1, 0, 1, 0]) ** 2 == field(square)
