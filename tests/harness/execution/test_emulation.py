import json
import re
import shutil
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import pytest

from fieldsmith.cli import main
from fieldsmith.generator.ir.nodes import reachable, walk
from fieldsmith.generator.library.files import Library
from fieldsmith.harness.cases.suites import suites_for
from fieldsmith.harness.evidence import validate as validation
from fieldsmith.harness.evidence.checks import Check
from fieldsmith.harness.evidence.validate import validate
from fieldsmith.harness.execution import simde
from fieldsmith.harness.execution.ir import Driver
from fieldsmith.harness.system.host import cpu_flags, machine
from fieldsmith.harness.system.processes import run
from fieldsmith.harness.toolchain import foreign, programs
from fieldsmith.harness.toolchain.compiled import Compiled
from tests.harness.faults import edited

pytestmark = pytest.mark.skipif(machine() != "x86_64", reason="these are an x86-64 host's means")
SWEEP = pytest.mark.sweep
TARGET_OF = {"qemu": "pmull", "unicorn": "pmull", "bochs": "avx512", "simde": "avx512"}
FIELD = "z^65 + z^18 + 1"


@pytest.fixture(params=["all", "avx2", "none"])
def borrowing(request, toolchain, monkeypatch):
    """The emulation differs with what the host can lend it."""
    if not simde.available(toolchain):
        pytest.skip("SIMDe is not installed")
    kept = {"all": cpu_flags(), "avx2": {"avx2", "pclmulqdq"}, "none": set()}[request.param]
    monkeypatch.setattr(simde, "cpu_flags", lambda: cpu_flags() & kept)


def test_the_shim_agrees_with_simde(borrowing, toolchain):
    files = {"shim.c": Path(__file__).with_name("shim_against_simde.c").read_text()}
    program = toolchain.link("shim", simde.emulated_objects(toolchain, "shim.c", files))
    assert run([program]).stdout == b"done\n"


def test_forced_emulation_is_recorded(borrowing, sources_of, toolchain, monkeypatch):
    monkeypatch.setenv("FIELDSMITH_EMULATE", "1")
    monkeypatch.setattr(validation, "bochs_toolchain", lambda _: None)
    sources = sources_of(FIELD, "avx512", "avx2", "portable")
    verdict = validate(sources, suites_for(sources.variant.spec), toolchain)
    assert verdict.passed
    ran = {c.target: (c.execution, c.means) for c in verdict.checks if c.name == "field operations"}
    assert ran.pop("portable") == ("native", "cpu")
    assert ran == dict.fromkeys(["avx512", "avx2"], ("emulated", "simde"))


@pytest.fixture
def checks_by(toolchain, monkeypatch):
    """Runs the suites that `only` matches, by one means, and gives the target's checks by name."""
    installed = {
        "qemu": lambda: shutil.which("qemu-aarch64") and installed["unicorn"](),
        "unicorn": lambda: foreign.cross_toolchain(toolchain, "aarch64"),
        "bochs": lambda: foreign.bochs_toolchain(toolchain),
        "simde": lambda: simde.available(toolchain),
        "interpreter": lambda: True,
    }

    def check(means, sources, only="", spec=None):
        monkeypatch.setenv("FIELDSMITH_EMULATE", means)
        monkeypatch.setattr(validation, "check_leaks", lambda *_: Check("timing", "", "skipped"))
        if not installed[means]():
            pytest.skip(f"what {means} needs is not installed")
        suites = [s for s in suites_for(spec or sources.variant.spec) if re.search(only, s.name)]
        checks = [c for c in validate(sources, suites, toolchain).checks if c.target]
        assert {c.means for c in checks} == {None, means}
        return {c.name: c for c in checks}

    return check


def having(status, checks):
    return {name for name, check in checks.items() if check.status == status}


@pytest.mark.parametrize("means", ["unicorn", "bochs"])
def test_a_curve_runs_as_machine_code(means, checks_by, koblitz, sources_of):
    sources = sources_of(koblitz("z^7 + z + 1", 1), TARGET_OF[means], threads="on")
    checks = checks_by(means, sources, "scalar mul|self|6979")
    assert not having("failed", checks)
    assert having("passed", checks) >= {"self-test", "kP by halves", *validation.residue.NAMES}
    assert "kP by worker" in having("skipped", checks)


@pytest.mark.parametrize("means", TARGET_OF)
def test_each_means_catches_a_wrong_product(means, checks_by, sources_of):
    target = TARGET_OF[means]
    pattern = r"(void gf_mul\([^;]*?\{.*?clmul\w*?[^;]*?)0x00"
    sources = edited(sources_of(FIELD, target, prefix="f"), f"f_{target}.c", pattern, r"\g<1>0x11")
    checks = checks_by(means, sources, "field operations")
    assert having("failed", checks) == {"kernels on a basis", "field operations"}
    assert checks["field operations"].execution == "emulated"


@pytest.mark.parametrize("means", ["unicorn", "bochs"])
@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("((volatile uint64_t *)(r + 1))[8] = 0;", "Segmentation fault"),
        ("for (volatile int spin = 1; spin;) {}", "did not return"),
        pytest.param("__builtin_trap();", "Illegal instruction", marks=SWEEP),
        pytest.param("__builtin_abort();", "Abort", marks=SWEEP),
    ],
)
def test_an_emulator_names_the_input_of_a_crash(
    fault, message, means, checks_by, sources_of, monkeypatch
):
    monkeypatch.setattr(validation, "_patience", lambda _: 1)
    planted = rf"\1 if (a->w[0] == 0xff) {{ {fault} }}"
    sources = sources_of("AES", TARGET_OF[means], prefix="f")
    sources = edited(sources, "f.c", r"(void f_fe_sqrt\(.*?\{)", planted)
    detail = checks_by(means, sources, "field operations")["field operations"].detail
    assert re.match(rf"fe_sqrt\ninput 1.*: ff\n.*{message}", detail)


@pytest.mark.skipif(not find_spec("ziglang"), reason="ziglang is not installed")
@SWEEP
def test_pmull_runs_with_nothing_but_what_pip_installs(checks_by, sources_of, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda *_: None)
    checks = checks_by("unicorn", sources_of("AES", "pmull"))
    assert "ziglang" in checks["compiles"].detail
    assert not having("failed", checks) and "every element" in having("passed", checks)


def test_the_probe_of_an_emulator_expects_what_a_real_cpu_gives(toolchain):
    if not {"avx512_vbmi2", "avx512ifma", "gfni", "vpclmulqdq", "sha_ni"} <= cpu_flags():
        pytest.skip("this CPU cannot run the probe")
    probe = toolchain.compile("probe.c", {"probe.c": programs.source("probe.c")})
    assert run([toolchain.program("probe", [probe])]).returncode == 0


def test_a_bochs_that_computes_wrongly_is_not_used(toolchain, monkeypatch):
    if not foreign.bochs_toolchain(toolchain):
        pytest.skip("Bochs 3 is not installed")
    real = programs.source
    monkeypatch.setattr(programs, "source", lambda name: real(name).replace("b, 0);", "b, 1);"))
    assert foreign.bochs_toolchain(replace(toolchain, version="not yet tried")) is None


def test_a_bochs_that_does_not_start_is_not_used(toolchain, monkeypatch):
    false, real = shutil.which("false"), shutil.which
    monkeypatch.setattr(shutil, "which", lambda name: false if name == "bochs" else real(name))
    assert foreign.bochs_toolchain(toolchain) is None


@pytest.mark.parametrize(
    "name", ["tiny", *(pytest.param(n, marks=SWEEP) for n in ("B-163", "K-163 normal", "p61_m5"))]
)
def test_the_interpreter_says_what_it_ran(name, checks_by, koblitz, sources_of):
    spec = koblitz("z^7 + z + 1", 1) if name == "tiny" else name
    checks = checks_by("interpreter", sources_of(spec, "avx512"))
    assert not having("failed", checks)
    assert having("passed", checks) >= {"field batches", "scalar multiplication", "ECDSA"}
    assert having("skipped", checks) >= {"self-test", *validation.residue.NAMES}
    assert re.fullmatch(r"shortened to \d+ of \d+ calls", checks["ECDSA"].detail)


@pytest.mark.parametrize("target", ["avx512", "portable32"])
def test_the_interpreter_calls_every_function(target, koblitz, sources_of, monkeypatch):
    monkeypatch.setattr("fieldsmith.harness.execution.ir.BUDGET", 1)
    variant = sources_of(koblitz("z^7 + z + 1", 1), target).variant
    driver = Driver(Library(variant).backends[target], variant.spec)
    assert "failed" not in {driver.check(suite).status for suite in suites_for(variant.spec)}
    assert driver.entries.keys() - driver.spent.keys() == {"wipe_stack"}


def test_the_interpreter_signs_with_and_without_entropy(koblitz, sources_of):
    variant = sources_of(koblitz("z^7 + z + 1", 1), "avx2").variant
    driver = Driver(Library(variant).backends["avx2"], variant.spec)
    calls = (call for suite in suites_for(variant.spec) for call in suite.calls())
    signing = {bool(c.inputs[1]): c for c in calls if c.function == "ecdsa_sign" and c.returns}
    assert len(signing) == 2
    for call in signing.values():
        assert driver._answer(call) == (1, call.gives)


def test_the_interpreter_catches_a_wrong_reduction(checks_by, sources_of):
    other = sources_of("z^65 + z^32 + 1", "avx2")
    checks = checks_by("interpreter", other, "field", sources_of(FIELD, "avx2").variant.spec)
    assert having("failed", checks) >= {"field operations", "field batches"}


def test_the_interpreter_catches_a_loop_that_ends_early(koblitz, sources_of):
    variant = sources_of(koblitz("z^11 + z^2 + 1", 1), "avx2").variant
    backend = Library(variant).backends["avx2"]
    [suite] = [s for s in suites_for(variant.spec) if s.name == "scalar multiplication"]
    assert Driver(backend, variant.spec).check(suite).status == "passed"
    own = set(reachable([backend.entries["point_mul"]]))
    own -= set(reachable([backend.entries["point_mul_base"]]))
    for node in (node for function in own for node in walk(function.body) if node.op == "loop"):
        node.args = node.args[0], node.args[0]
    found = Driver(backend, variant.spec).check(suite)
    assert (found.status, found.detail.split()[0]) == ("failed", "point_mul")


@pytest.fixture
def build_without_avx(tmp_path, monkeypatch, capsys):
    """Gives the manifest and the summary, on a machine with no SIMDe or cross-compiler."""
    monkeypatch.setenv("FIELDSMITH_EMULATE", "interpreter")
    if "pclmulqdq" not in cpu_flags():
        pytest.skip("this CPU lacks pclmul too")

    def build(*options):
        assert main(["build", "AES", "-o", str(tmp_path), *options]) == 0
        manifest = json.loads((tmp_path / "aes/manifest.json").read_text())
        return manifest, " ".join(capsys.readouterr().out.split())

    return build


def test_the_summary_says_how_each_target_was_run(build_without_avx):
    manifest, summary = build_without_avx("--target", "avx2", "--target", "portable")
    assert "Run natively: portable." in summary
    assert re.search(r"Run only in the IR's interpreter[^:]*: avx2\.", summary)
    ran = {(c["target"], c["execution"], c["means"]) for c in manifest["checks"]}
    assert ran >= {("avx2", "emulated", "interpreter"), ("portable", "native", "cpu")}


def test_a_target_that_nothing_can_run_is_left_out(build_without_avx, tmp_path, monkeypatch):
    monkeypatch.setattr(validation, "MOST_INTERPRETED", 0)
    manifest, summary = build_without_avx()
    assert manifest["targets"] == ["pclmul", "portable", "portable32"]
    assert "target avx512, target avx2, target pmull: left out" in summary
    assert b"aes_pclmul_" in (library := (tmp_path / "aes/libaes.a").read_bytes())
    assert b"avx" not in library and not list(tmp_path.glob("aes/*avx*"))

    manifest, summary = build_without_avx("--target", "avx2", "--target", "portable")
    assert manifest["targets"] == ["avx2", "portable"]
    assert "Not run: avx2." in summary
    assert {
        c["status"]
        for c in manifest["checks"]
        if c["evidence"] == "model" and c["target"] == "avx2"
    } == {"skipped"}


@pytest.mark.skipif(not cpu_flags(), reason="the system does not list the CPU's features")
def test_the_cpu_check_agrees_with_the_operating_system(sources_of, toolchain):
    needs = {
        "avx512": {"avx512vl", "avx512vbmi", "avx512_vbmi2", "vpclmulqdq", "gfni", "sha_ni"},
        "avx2": {"avx2", "bmi2", "vpclmulqdq", "sha_ni"},
        "pclmul": {"pclmulqdq"},
        "portable": set(),
        "portable32": set(),
    }
    expected = [target for target, flags in needs.items() if flags <= cpu_flags()]
    assert Compiled(sources_of(FIELD), toolchain).supported == expected
