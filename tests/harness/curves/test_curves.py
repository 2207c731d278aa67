import json
import os
import re
import shutil
from functools import cache
from pathlib import Path

import pytest

from fieldsmith.generator.library.declarations import DECLARATIONS
from fieldsmith.generator.library.variant import Variant, all_variants
from fieldsmith.generator.spec import read_spec
from fieldsmith.harness.build import build
from fieldsmith.harness.cases.calls import Suite
from fieldsmith.harness.cases.suites import suites_for
from fieldsmith.harness.cases.vector_file import read_vector_files
from fieldsmith.harness.oracle import group_of
from fieldsmith.harness.toolchain.compiler import CompileError, find_toolchain

CAVP_CASES = {
    "KeyPair.rsp": 10,
    "PKV.rsp": 12,
    "SigGen.txt": 75,
    "SigGenComponent.txt": 50,
    "SigVer.rsp": 75,
    "KAS_ECC_CDH_PrimitiveTest.txt": 25,
}
SWEEP = pytest.mark.sweep
NIST = ["K-163", "K-233", "K-283", "K-409", "K-571"]
SANITIZERS = ("-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")


@cache
def nist_suites(name):
    """With the published answers too, where their folders are given."""
    spec, vectors = read_spec(name), []
    if folder := os.environ.get("FIELDSMITH_VECTORS"):
        vectors = [read_vector_files([Path(folder, file)])[0] for file in CAVP_CASES]
    facts = os.environ.get("FIELDSMITH_FACTS")
    return suites_for(spec, vectors) + ([exceptional_scalars(spec, Path(facts))] if facts else [])


def exceptional_scalars(spec, folder):
    facts = json.loads((folder / "koblitz-facts.json").read_text())
    g, suite = group_of(spec), Suite("outsiders", "exceptional")
    for case in facts["exceptional_scalars_w5_4way"][f"sect{spec.field.degree}k1"]:
        k, base = g.scalars(int(case["k"], 16)), g.padded(g.generator)
        kg = g.padded(case["kG"] and tuple(int(c, 16) for c in case["kG"]))
        suite.expect("point_mul_base", k, gives=kg)
        suite.expect("point_mul", k, base, gives=kg)
        suite.expect("point_mul_vartime", k, base, gives=kg)
        suite.expect("point_mul_batch", k, base, gives=kg, n=1)
    return suite


def expected_names(name):
    return {"kernels on a basis", *(suite.name for suite in nist_suites(name) if suite.count)}


def curves(**quick):
    """`make test` takes these targets of these curves, and the sweep all targets of all five."""
    cases = [(name.replace("k", "K-"), targets.split()) for name, targets in quick.items()]
    cases += [pytest.param(name, [], marks=SWEEP) for name in NIST]
    return pytest.mark.parametrize(("name", "targets"), cases, ids=str)


class TestNistCurves:
    @curves(k163="", k233="portable32", k283="avx512 avx2", k571="avx2")
    def test_default_compiler(self, name, targets, sources_of, assert_valid):
        passed = assert_valid(sources_of(name, *targets), nist_suites(name))
        assert passed >= expected_names(name)

    @curves(k163="avx512 avx2 portable32")
    def test_gcc(self, name, targets, sources_of, assert_valid, monkeypatch):
        if not shutil.which("gcc"):
            pytest.skip("GCC is not installed")
        monkeypatch.setenv("CC", "gcc")
        sources = sources_of(name, *targets)
        assert assert_valid(sources, nist_suites(name), using=find_toolchain()) >= expected_names(
            name
        )

    @curves(k163="avx2 portable32")
    def test_sanitizers(self, name, targets, sources_of, assert_valid, sanitizers):
        passed = assert_valid(sources_of(name, *targets), nist_suites(name), SANITIZERS)
        assert passed >= expected_names(name)

    def test_every_published_case_is_read(self, vectors_folder, facts_folder):
        suites = {suite.name: suite for suite in nist_suites("K-163")}
        assert all(suites[file].note == f"{n} cases" for file, n in CAVP_CASES.items())
        assert suites["exceptional"].count


@pytest.fixture(scope="session")
def sanitizers(toolchain):
    try:
        trial = toolchain.compile("trial.c", {"trial.c": "int main(void) { return 0; }"})
        toolchain.link("trial", [trial], *SANITIZERS)
    except CompileError:
        pytest.skip("the compiler has no sanitizer libraries")


def test_the_model_calls_every_public_function(tiny):
    uncalled = {"backend", "wipe_stack"}
    with_callback = {"generate_key", "random"}  # the self-test calls it
    declared = set(re.findall(r"\btiny_(\w+)\(", tiny.files["tiny.h"])) - uncalled - with_callback
    suites = [s for s in suites_for(tiny.variant.spec) if s.name != "every element"]
    called = {call.function for s in suites if s.evidence != "outsiders" for call in s.calls()}
    odd = {"fe_sub", "fe_neg", "fe_frobenius"}
    normal = {"fe_from_polynomial_bytes", "fe_to_polynomial_bytes"}
    optional = {"point_mul_half_vartime", "point_to_crrl_bytes", "point_from_crrl_bytes"}
    assert declared == called == DECLARATIONS.keys() - uncalled - odd - normal - optional


@pytest.mark.parametrize(
    ("polynomial", "a", "targets", "checks"),
    [
        ("z^7 + z + 1", 1, ["avx512", "pmull"], {"every scalar", "every encoding"}),
        ("z^6 + z + 1", 0, ["avx2"], {"every scalar", "every encoding"}),
        pytest.param("z^17 + z^3 + 1", 1, [], {"every scalar", "every element"}, marks=SWEEP),
    ],
)
def test_tiny_curves_in_full(polynomial, a, targets, checks, koblitz, sources_of, assert_valid):
    assert assert_valid(sources_of(koblitz(polynomial, a), *targets)) >= checks


@pytest.mark.parametrize("optimise", ["speed", "size"])
def test_large_cofactor(optimise, koblitz, sources_of, assert_valid):
    sources = sources_of(koblitz("z^71 + z^6 + 1", 0), "portable32", optimise=optimise)
    assert sources.variant.spec.curve.cofactor > 1000
    assert {"encodings", "scalar multiplication"} <= assert_valid(sources)


@pytest.mark.parametrize(
    ("name", "targets"),
    [
        pytest.param("tiny", [], marks=SWEEP),
        pytest.param("K-283", [], marks=SWEEP),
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


def test_all_variants_of_a_field(tmp_path):
    variant = Variant.of(read_spec("z^67 + z^5 + z^2 + z + 1"), ["portable"])
    [manifest] = build([variant], tmp_path, all_variants=True)
    assert manifest["passed"]
    assert {c["variant"] for c in manifest["checks"]} == {v.label for v in all_variants(variant)}


@pytest.mark.parametrize(
    ("target", "settings"),
    [
        ("avx2", "window=3 interleave=2 alpha=additions base-table=8 multisquare=matrix"),
        ("pclmul", "window=7 interleave=3 lazy=off multisquare=table square=shuffle"),
        ("portable32", "window=8 interleave=4 vartime=regular base-table=256 reduce=barrett"),
    ],
)
def test_options_together(target, settings, koblitz, sources_of, assert_valid):
    choices = dict(setting.split("=") for setting in settings.split())
    assert "every scalar" in assert_valid(
        sources_of(koblitz("z^11 + z^2 + 1", 1), target, **choices)
    )
