import json
import os
import re
import shutil
from functools import cache
from pathlib import Path

import pytest

from fieldsmith.generator.spec import read_spec
from fieldsmith.generator.variant import Variant, all_variants
from fieldsmith.harness.build import build
from fieldsmith.harness.calls import SIGNATURES, Suite
from fieldsmith.harness.oracle import Group
from fieldsmith.harness.suites import suites_for
from fieldsmith.harness.toolchain import CompileError, find_toolchain
from fieldsmith.harness.vector_file import read_vectors

CAVP_CASES = {
    "KeyPair.rsp": 10,
    "PKV.rsp": 12,
    "SigGen.txt": 75,
    "SigGenComponent.txt": 50,
    "SigVer.rsp": 75,
    "KAS_ECC_CDH_PrimitiveTest.txt": 25,
}
NIST = ["K-163", "K-233", "K-283", "K-409", "K-571"]
SANITIZERS = ("-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")


@cache
def nist_suites(name):
    """With the published answers too, where their folders are given."""
    spec, vectors = read_spec(name), []
    if folder := os.environ.get("FIELDSMITH_VECTORS"):
        vectors = [read_vectors(Path(folder, file)) for file in CAVP_CASES]
    return suites_for(spec, vectors)


def expected_names(name):
    return {"kernels on a basis", *(suite.name for suite in nist_suites(name) if suite.count)}


def curves(*quick):
    """All five, of which `make test` takes those named, if any are."""
    slow = [pytest.mark.sweep]
    cases = (pytest.param(n, marks=slow if quick and n not in quick else []) for n in NIST)
    return pytest.mark.parametrize("name", list(cases))


class TestNistCurves:
    @curves()
    def test_default_compiler(self, name, sources_of, assert_valid):
        assert assert_valid(sources_of(name), nist_suites(name)) >= expected_names(name)

    @curves()
    def test_gcc(self, name, sources_of, assert_valid, monkeypatch):
        if not shutil.which("gcc"):
            pytest.skip("GCC is not installed")
        monkeypatch.setenv("CC", "gcc")
        passed = assert_valid(sources_of(name), nist_suites(name), using=find_toolchain())
        assert passed >= expected_names(name)

    @curves("K-163", "K-283")
    def test_sanitizers(self, name, sources_of, assert_valid, sanitizers):
        passed = assert_valid(sources_of(name), nist_suites(name), SANITIZERS)
        assert passed >= expected_names(name)

    @curves()
    def test_every_published_case_is_read(self, name, vectors_folder):
        notes = {suite.name: suite.note for suite in nist_suites(name)}
        assert notes.items() >= {file: f"{n} cases" for file, n in CAVP_CASES.items()}.items()

    @curves()
    def test_published_exceptional_scalars(self, name, sources_of, assert_valid, facts_folder):
        spec = read_spec(name)
        facts = json.loads((facts_folder / "koblitz-facts.json").read_text())
        g, suite = Group(spec), Suite("outsiders", "exceptional")
        for case in facts["exceptional_scalars_w5_4way"][f"sect{spec.field.degree}k1"]:
            k, base = g.scalars(int(case["k"], 16)), g.padded(g.generator)
            kg = g.padded(case["kG"] and tuple(int(c, 16) for c in case["kG"]))
            suite.expect("point_mul_base", k, gives=kg)
            suite.expect("point_mul", k, base, gives=kg)
            suite.expect("point_mul_vartime", k, base, gives=kg)
            suite.expect("point_mul_batch", k, base, gives=kg, n=1)
        assert "exceptional" in assert_valid(sources_of(name), [suite])


@pytest.fixture(scope="session")
def sanitizers(toolchain):
    try:
        trial = toolchain.compile("trial.c", {"trial.c": "int main(void) { return 0; }"})
        toolchain.link("trial", [trial], *SANITIZERS)
    except CompileError:
        pytest.skip("the compiler has no sanitizer libraries")


def test_the_model_calls_every_public_function(tiny):
    declared = set(re.findall(r"\btiny_(\w+)\(", tiny.files["tiny.h"])) - {"backend", "wipe_stack"}
    suites = [s for s in suites_for(tiny.variant.spec) if s.name != "every element"]
    called = {
        call.split()[0] for s in suites if s.evidence != "outsiders" for call, _ in s._calls()
    }
    assert declared == called == set(SIGNATURES)


@pytest.mark.parametrize(
    ("polynomial", "a", "checks"),
    [
        ("z^7 + z + 1", 1, {"every scalar", "every encoding"}),
        ("z^6 + z + 1", 0, {"every scalar", "every encoding"}),
        ("z^17 + z^3 + 1", 1, {"every scalar", "every element"}),
    ],
)
def test_tiny_curves_in_full(polynomial, a, checks, koblitz, sources_of, assert_valid):
    assert assert_valid(sources_of(koblitz(polynomial, a))) >= checks


def test_large_cofactor(koblitz, sources_of, assert_valid):
    sources = sources_of(koblitz("z^71 + z^6 + 1", 0))
    assert sources.variant.spec.curve.cofactor > 1000
    assert {"encodings", "scalar multiplication"} <= assert_valid(sources)


@pytest.mark.parametrize(
    ("name", "targets"),
    [
        ("tiny", ["pclmul"]),
        pytest.param("tiny", [], marks=pytest.mark.sweep),
        pytest.param("K-283", [], marks=pytest.mark.sweep),
    ],
)
def test_all_variants(name, targets, koblitz, tmp_path):
    spec = read_spec(koblitz("z^11 + z^2 + 1", 1) if name == "tiny" else name)
    variant = Variant.of(spec, targets)
    [manifest] = build([variant], tmp_path, all_variants=True)
    assert [check for check in manifest["checks"] if check["status"] == "failed"] == []
    labels = {check["variant"] for check in manifest["checks"]}
    assert labels == {v.label for v in [variant, *all_variants(variant)]}
    assert len(labels) > 10
