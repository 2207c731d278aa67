"""What `threads=on` adds is checked with the rest."""

from dataclasses import replace

import pytest

from fieldsmith.generator.library.variant import Variant
from fieldsmith.generator.spec import read_spec
from fieldsmith.harness.cases.suites import suites_for
from fieldsmith.harness.evidence.validate import validate
from fieldsmith.harness.system.processes import run
from fieldsmith.harness.toolchain.compiler import CompileError
from fieldsmith.harness.toolchain.sources import generate

BOTH = {"kP by halves", "kP by worker"}


@pytest.fixture(scope="module")
def threaded(tiny):
    return generate(Variant.of(tiny.variant.spec, ["portable"], {"threads": "on"}))


def test_every_scalar(threaded, toolchain):
    spec = threaded.variant.spec
    checks = [c for c in validate(threaded, suites_for(spec), toolchain).checks if c.name in BOTH]
    assert [check.status for check in checks] == ["passed"] * 2
    assert all(int(check.detail.split()[0]) > spec.curve.order for check in checks)


def test_exceptional_scalars(assert_valid):
    variant = Variant.of(read_spec("K-163"), ["pclmul"], {"threads": "on"})
    assert assert_valid(generate(variant)) >= BOTH


def test_thread_sanitizer(threaded, toolchain, assert_valid):
    try:
        trial = toolchain.compile("trial.c", {"trial.c": "int main(void) { return 0; }"})
        broken = run([toolchain.link("trial", [trial], "-fsanitize=thread")]).returncode
    except CompileError:
        broken = True
    if broken:
        pytest.skip("ThreadSanitizer does not run here")
    assert assert_valid(threaded, flags=["-fsanitize=thread"]) >= BOTH


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("worker->p, 1)", "worker->p, 0)", "expected"),
        ("pthread_cond_signal(&worker->posted);", "", "Alarm"),
    ],
)
def test_a_faulty_worker(old, new, message, threaded, toolchain):
    text = threaded.files["tiny_threads.c"]
    assert old in text
    sources = replace(threaded, files={**threaded.files, "tiny_threads.c": text.replace(old, new)})
    impatient = replace(toolchain, flags=(*toolchain.flags, "-DPATIENCE=2"))
    checks = validate(sources, suites_for(sources.variant.spec), impatient).checks
    [failure] = [check for check in checks if check.status == "failed"]
    assert failure.name == "kP by worker"
    assert message in failure.detail
