from pathlib import Path

import pytest

from fieldsmith.harness import emulation
from fieldsmith.harness.compiled import Compiled
from fieldsmith.harness.host import cpu_flags
from fieldsmith.harness.processes import run
from fieldsmith.harness.suites import suites_for
from fieldsmith.harness.validate import validate

FIELD = "z^65 + z^18 + 1"


@pytest.fixture(params=["all", "avx2", "none"])
def borrowing(request, toolchain, monkeypatch):
    """The emulation differs with what the host can lend it."""
    if not emulation.available(toolchain):
        pytest.skip("SIMDe is not installed")
    kept = {"all": cpu_flags(), "avx2": {"avx2", "pclmulqdq"}, "none": set()}[request.param]
    monkeypatch.setattr(emulation, "cpu_flags", lambda: cpu_flags() & kept)


def test_the_shim_agrees_with_simde(borrowing, toolchain):
    files = {"shim.c": Path(__file__).with_name("shim_against_simde.c").read_text()}
    program = toolchain.link("shim", emulation.emulated_objects(toolchain, "shim.c", files))
    assert run([program]).stdout == b"done\n"


def test_forced_emulation_is_recorded(borrowing, sources_of, toolchain, monkeypatch):
    monkeypatch.setenv("FIELDSMITH_EMULATE", "1")
    sources = sources_of(FIELD, "avx512", "avx2", "portable")
    verdict = validate(sources, suites_for(sources.variant.spec), toolchain)
    assert verdict.passed
    ran = {c.target: c.execution for c in verdict.checks if c.name == "field operations"}
    assert ran == {"avx512": "emulated", "avx2": "emulated", "portable": "native"}


def test_a_target_that_cannot_run_is_skipped(sources_of, toolchain, monkeypatch):
    monkeypatch.setattr(emulation, "available", lambda _: False)
    monkeypatch.setattr(Compiled, "supported", [])
    sources = sources_of(FIELD, "avx512")
    checks = validate(sources, suites_for(sources.variant.spec), toolchain).checks
    statuses = {c.name: c.status for c in checks if c.evidence != "proof" or "basis" in c.name}
    assert statuses.pop("compiles") == "passed"
    assert statuses.pop("constant time") != "failed"  # it does not need the CPU's support
    assert set(statuses.values()) == {"skipped"}
    assert any("SIMDe is not installed" in c.detail for c in checks)


@pytest.mark.skipif(not cpu_flags(), reason="the system does not list the CPU's features")
def test_the_cpu_check_agrees_with_the_operating_system(sources_of, toolchain):
    needs = {
        "avx512": {"avx512vl", "avx512vbmi", "avx512_vbmi2", "vpclmulqdq", "gfni"},
        "avx2": {"avx2", "bmi2", "vpclmulqdq"},
        "pclmul": {"pclmulqdq"},
        "portable": set(),
        "portable32": set(),
    }
    expected = [target for target, flags in needs.items() if flags <= cpu_flags()]
    assert Compiled(sources_of(FIELD), toolchain).supported == expected
