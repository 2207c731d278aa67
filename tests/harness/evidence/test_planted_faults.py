"""Each check can fail, and says on what."""

import importlib
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from rich.console import Console

from fieldsmith.generator.ir import linearity
from fieldsmith.harness import build
from fieldsmith.harness.cases.suites import suites_for
from fieldsmith.harness.evidence.validate import _run_somehow, validate, validate_to_ship
from fieldsmith.harness.output.report import bench_table, evidence_table, failure_text
from fieldsmith.harness.timing import bench
from fieldsmith.harness.toolchain.compiled import Compiled
from fieldsmith.harness.toolchain.sources import generate
from tests.harness.faults import edited


def wrong_shift(sources):
    pattern = r"(void gf_mul\(.*?<< )(\d+)"
    return edited(sources, "tiny_portable.c", pattern, lambda m: f"{m[1]}{int(m[2]) + 1}")


@pytest.fixture(scope="module")
def failures(tiny, toolchain):
    """The detail of each failed check, by its name."""
    suites = suites_for(tiny.variant.spec)
    impatient = replace(toolchain, flags=(*toolchain.flags, "-DPATIENCE=1"))

    def run(sources, only=""):
        checks = validate(sources, [s for s in suites if only in s.name], impatient).checks
        return {check.name: check.detail for check in checks if check.status == "failed"}

    assert run(tiny) == {}
    return run


def test_wrong_shift(tiny, failures):
    found = failures(wrong_shift(tiny))
    assert {"kernels on a basis", "field operations", "self-test"} <= found.keys()
    assert re.search(
        r"gf_mul\n.*input 1: \w+\ninput 2: \w+", found["kernels on a basis"], re.DOTALL
    )


@pytest.mark.parametrize("kernel", ["mul", "mul2"])
def test_random_operands_find_a_product_that_is_wrong_on_one_pair(kernel, tiny, toolchain):
    def verdict(sources):
        compiled, target = Compiled(sources, toolchain), sources.variant.targets[0]
        return _run_somehow(compiled, [], target, brief=True)[0]

    pattern = rf"(void gf_{kernel}\(.*?r\[0\] = )"
    assert verdict(tiny).status == "passed"
    found = verdict(edited(tiny, "tiny_portable.c", pattern, r"\1(a[0] >> 3 & b[0] >> 7 & 1) ^ "))
    assert (found.status, found.detail.split()[0]) == ("failed", f"tiny_portable_gf_{kernel}")


@pytest.mark.parametrize(
    ("table", "check"), [("solve", "kernels on a basis"), ("generator", "every scalar")]
)
def test_wrong_table_entry(table, check, tiny, failures):
    pattern = rf"(tiny_{table}\w*\[\d+\] = \{{[^,]*,\s*)(\w+)"
    assert check in failures(edited(tiny, "tiny_tables.c", pattern, r"\1\2 ^ 4"))


def test_wrong_formula(tiny, failures, monkeypatch):
    formulas = importlib.import_module("fieldsmith.generator.formulas.formula")
    entry = formulas._entries("formula")["complete_add"]
    monkeypatch.setitem(entry, "steps", entry["steps"].replace("X3 = ", "X3 = S1 + "))
    formulas.formula.cache_clear()
    try:
        sources = generate(tiny.variant)
    finally:
        formulas.formula.cache_clear()
    found = failures(sources)
    assert "complete_add" in found["formulas"]
    assert {"point addition", "scalar multiplication"} <= found.keys()


def test_a_kernel_that_analysis_rejects(tiny, failures, monkeypatch):
    def reject(*_):
        raise linearity.NotProved("a carry")

    monkeypatch.setattr(linearity, "prove", reject)
    assert "a carry" in failures(generate(tiny.variant), "self-test")["kernels are (bi)linear"]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("__builtin_trap();", "crashed"),
        ("for (volatile int spin = 1; spin;) {}", "did not return"),
        ("((volatile tiny_fe *)r)[1].w[0] = 0;", "crashed|wrote outside its output"),
        ("((volatile tiny_fe *)r)[-1].w[0] = 0;", "wrote outside its output"),
        ("if (r != a) ((tiny_fe *)a)->w[0] = 1;", "wrote to an input"),
        ("r->w[0] = 0;", r"also the output.*\nexpected: \w+\ngot: 0000"),
    ],
)
def test_misbehaviour_names_the_input(fault, message, tiny, failures):
    planted = rf"\1 if (a->w[0] == 0x7ff) {{ {fault} }}"
    sources = edited(tiny, "tiny.c", r"(void tiny_fe_sqrt\(.*?\{)", planted)
    detail = failures(sources, "field operations")["field operations"]
    assert re.match(r"fe_sqrt\ninput 1.*: 07ff", detail)
    assert re.search(message, detail)


def test_a_wipe_that_is_left_out(tiny, failures):
    pattern = r"(wipe_after_key_sign\(void\)\n\{)"
    found = failures(edited(tiny, "tiny_portable.c", pattern, r"\1 return;"), "self")
    assert found.keys() == {"stack is wiped"}
    assert re.match(r"ecdsa_sign leaves \d+ bytes that", found["stack is wiped"])


def test_registers_that_are_not_cleared(tiny, failures):
    pattern = r"(clear_registers\(void\)\n\{)"
    found = failures(edited(tiny, "tiny_wipe.h", pattern, r"\1 return;"), "self")
    assert "ecdsa_sign leaves" in found["registers are cleared"]


def test_a_nonce_that_forgets_the_extra_entropy(tiny, failures):
    sources = edited(tiny, "tiny_portable.c", r"given\(extra\)", "0 * given(extra)")
    assert failures(sources, "RFC").keys() == {"RFC 6979"}


def test_a_signature_check_that_forgets_the_range(tiny, failures):
    sources = edited(
        tiny, "tiny_portable.c", r"(mod_in_range\(const uint8_t \*a\)\n\{)", r"\1 return -1;"
    )
    assert {"ECDSA", "public keys and ECDH"} <= failures(sources, "EC").keys()


def test_a_warning(tiny, failures):
    sources = edited(tiny, "tiny.c", r"\Z", "static int unused;\n")
    assert "unused" in failures(sources)["compiles"]


def test_dispatch_that_passes_over_the_best_target(sources_of, toolchain):
    sources = sources_of("z^8 + z^4 + z^3 + z + 1", "pclmul", "portable", prefix="f")
    sources = edited(sources, "f.c", r"f_pclmul_supported\(\)", "0")
    [failure] = [c for c in validate(sources, [], toolchain).checks if c.status == "failed"]
    assert (failure.name, failure.detail) == ("dispatch", "picks portable, not pclmul")


def printed(renderable):
    console = Console(width=200)
    with console.capture() as capture:
        console.print(renderable)
    return capture.get()


def test_a_failed_build_leaves_no_library_and_spares_the_last(tiny, tmp_path, monkeypatch):
    [manifest] = build.build([tiny.variant], tmp_path)
    good = {path: path.read_bytes() for path in tmp_path.glob("tiny/*")}
    assert len(list(tmp_path.glob("tiny/lib*"))) == 2
    assert "failed" not in printed(evidence_table(manifest))

    monkeypatch.setattr(build, "PythonWorkers", ThreadPoolExecutor)
    monkeypatch.setattr(build, "generate", lambda _: wrong_shift(tiny))
    [manifest] = build.build([tiny.variant], tmp_path)
    assert (manifest["passed"], list(tmp_path.glob("tiny.failed/lib*"))) == (False, [])
    assert (tmp_path / "tiny.failed/tiny_portable.c").exists()
    assert {path: path.read_bytes() for path in tmp_path.glob("tiny/*")} == good
    assert "failed" in printed(evidence_table(manifest))
    report = printed(failure_text(manifest))
    assert f"{tiny.variant.label}: kernels on a basis failed on portable" in report
    assert "input 1: " in report


def test_a_function_with_no_case_fails_the_build(tiny, toolchain):
    suites = [suite for suite in suites_for(tiny.variant.spec) if suite.name != "point addition"]
    checks = validate_to_ship(tiny, suites, toolchain).checks
    missed = {f"no case calls point_{name}" for name in ("add", "neg", "equal")}
    assert {c.detail for c in checks if c.status == "failed"} == missed


def test_wrong_code_is_not_timed(tiny, monkeypatch):
    monkeypatch.setattr(bench, "generate", lambda _: wrong_shift(tiny))
    result = bench.bench(tiny.variant)
    assert (result["passed"], result["timings"]) == (False, {})
    assert "Nothing was timed" in printed(bench_table(result))
