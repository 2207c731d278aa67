import json

import pytest

from fieldsmith.generator.algebra import gf2
from fieldsmith.generator.algebra.isomorphism import change_of_basis
from fieldsmith.generator.errors import InputError
from fieldsmith.generator.library.variant import Variant
from fieldsmith.generator.spec import read_spec
from fieldsmith.harness.cases.suites import suites_for
from fieldsmith.harness.toolchain.sources import generate


def over(spec, polynomial, *targets):
    return Variant.of(read_spec(spec), targets, {"representation": polynomial})


def test_the_map_is_the_published_one(facts_folder):
    facts = json.loads((facts_folder / "koblitz-facts.json").read_text())
    for case in facts["basis_conversion"][:4]:
        moduli = (gf2.from_exponents(case[key]) for key in ("nist_poly", "new_poly"))
        assert hex(change_of_basis(*moduli)[1]) == case["image_of_z"]


@pytest.mark.parametrize(
    ("spec", "polynomial", "targets"),
    [
        ("K-163", "z^163 + z^57 + z^49 + z^29 + 1", ["pclmul"]),
        ("z^8 + z^4 + z^3 + z + 1", "0x11d", ["avx512", "portable32"]),
        ("GHASH", "x^128 + x^127 + x^126 + x^121 + 1", ["avx2"]),
        pytest.param("K-283", "[283, 97, 89, 87, 0]", [], marks=pytest.mark.sweep),
        pytest.param("K-571", "z^571 + z^193 + z^185 + z^5 + 1", [], marks=pytest.mark.sweep),
    ],
)
def test_bytes_stay_those_of_the_spec(spec, polynomial, targets, assert_valid):
    variant = over(spec, polynomial, *targets)
    assert variant.spec.working_modulus != variant.spec.field.modulus
    assert "kernels on a basis" in assert_valid(generate(variant), suites_for(read_spec(spec)))


def test_every_encoding_of_a_tiny_curve(koblitz, assert_valid):
    variant = over(koblitz("z^7 + z + 1", 1), "z^7 + z^6 + z^5 + z^4 + 1", "portable")
    assert {"every scalar", "every encoding"} <= assert_valid(generate(variant))


def test_the_field_itself_needs_no_conversion():
    assert over("K-233", "z^233 + z^74 + 1") == Variant.of(read_spec("K-233"))


@pytest.mark.parametrize(
    ("spec", "polynomial", "message"),
    [
        ("K-233", "z^233 + z^75 + 1", "reducible"),
        ("K-233", "z^239 + z^81 + 1", "degree is 239"),
        ("K-233", "fast", "takes a polynomial"),
        ("z^1223 + z^255 + 1", "z^1223 + z^968 + 1", "limit"),
    ],
)
def test_refusals(spec, polynomial, message):
    with pytest.raises(InputError, match=message):
        over(spec, polynomial)
