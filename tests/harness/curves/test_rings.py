"""Curves whose loops compute in a ring: the results, and that the evidence covers the ring."""

import re
from dataclasses import replace

import pytest

from fieldsmith.generator.errors import InputError
from fieldsmith.generator.library.variant import Variant
from fieldsmith.generator.spec import read_spec
from fieldsmith.harness.evidence.validate import validate

TWO_WORDS = "z^67 + z^5 + z^2 + z + 1"
SWEEP = pytest.mark.sweep


@pytest.mark.parametrize(
    ("target", "settings"),
    [
        ("avx512", ""),
        ("avx2", "multisquare=pieces interleave=2"),
        ("pclmul", "multisquare=pieces window=6 square=mixed"),
        pytest.param("pmull", "multisquare=pieces", marks=SWEEP),
        pytest.param("avx2", "multisquare=matrix window=8 representation=67,8,2,1,0", marks=SWEEP),
    ],
)
def test_a_koblitz_curve(target, settings, koblitz, sources_of, assert_valid):
    choices = dict(setting.split("=") for setting in settings.split())
    sources = sources_of(koblitz(TWO_WORDS, 0), target, ring="on", **choices)
    assert {"inward", "outward", "mul"} <= {k.meaning for k in sources.kernels[target] if k.ring}
    assert {"kernels on a basis", "scalar multiplication", "ECDSA"} <= assert_valid(sources)


@pytest.mark.parametrize(
    ("target", "method"),
    [
        ("avx512", "ladder-lanes"),
        pytest.param("avx2", "ladder-lanes", marks=SWEEP),
        pytest.param("pclmul", "ladder-lanes", marks=SWEEP),
        pytest.param("avx2", "window", marks=SWEEP),
    ],
)
def test_a_general_curve(target, method, sources_of, assert_valid):
    sources = sources_of("sect113r1", target, ring="on", method=method)
    assert "scalar multiplication" in assert_valid(sources)


def test_the_words_of_an_element_stay_out_of_the_ring(koblitz, sources_of):
    def public_kernels(ring):
        text = sources_of(koblitz(TWO_WORDS, 0), "pclmul", ring=ring).files["tiny_pclmul.c"]
        return re.findall(r"(?s)void gf_(?:mul|from_bytes|inv)\(.*?\n\}", text)

    assert public_kernels("on") == public_kernels("off") != []


def test_a_ring_is_the_default_only_where_it_wins(sources_of):
    assert sources_of("K-283", "avx2").decisions["avx2"]["ring (loops)"] == "on"
    assert sources_of("K-233", "avx2").decisions["avx2"]["ring (loops)"] == "off"


def test_a_field_of_one_word_has_no_ring(koblitz):
    with pytest.raises(InputError, match="ring=on does not apply"):
        Variant.of(read_spec(koblitz("z^11 + z^2 + 1", 1)), ["avx2"], {"ring": "on"})


@pytest.fixture
def failures(toolchain):
    def find(sources):
        checks = validate(sources, [], toolchain).checks
        return {check.name: check.detail for check in checks if check.status == "failed"}

    return find


@pytest.mark.parametrize("way", ["inward", "outward"])
def test_a_wrong_entry_of_a_map_is_caught(way, koblitz, sources_of, failures):
    sources = sources_of(koblitz(TWO_WORDS, 0), "pclmul", ring="on")
    first = re.compile(rf"(tiny_ring_{way}\w*\[\d*\] = \{{\s*0x[0-9a-f]{{7}})([0-9a-f])")
    text = first.sub(lambda f: f"{f[1]}{int(f[2], 16) ^ 1:x}", sources.files["tiny_tables.c"], 1)
    assert text != sources.files["tiny_tables.c"]
    found = failures(replace(sources, files=sources.files | {"tiny_tables.c": text}))
    assert f"gr_{way}" in found["kernels on a basis"]


def test_a_claimed_map_that_is_no_embedding_is_caught(koblitz, sources_of, failures):
    sources = sources_of(koblitz(TWO_WORDS, 0), "pclmul", ring="on")
    kernels = (
        replace(k, ring=k.ring and k.ring._replace(one=1)) for k in sources.kernels["pclmul"]
    )
    found = failures(replace(sources, kernels={"pclmul": tuple(kernels)}))
    assert "do not keep the field's laws" in found["kernels on a basis"]
