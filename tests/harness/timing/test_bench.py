"""What the benchmark reports, not how fast anything is."""

import json
from dataclasses import replace

import pytest
from rich.console import Console

from fieldsmith.generator.library.backend import Part
from fieldsmith.generator.library.files import Library
from fieldsmith.generator.library.variant import Variant
from fieldsmith.generator.spec import read_spec
from fieldsmith.harness.cases import openssl
from fieldsmith.harness.output.report import bench_table
from fieldsmith.harness.timing import bench
from fieldsmith.harness.timing.sizes import sizes
from fieldsmith.harness.timing.timer import Timer
from fieldsmith.harness.toolchain.compiled import Compiled


@pytest.fixture(autouse=True)
def briefly(monkeypatch):
    monkeypatch.setattr(bench, "SECONDS", 0)


def test_every_target_is_timed_or_excused(capsys):
    targets = ["pclmul", "pmull", "portable"]
    result = json.loads(json.dumps(bench.bench(Variant.of(read_spec("K-163"), targets))))
    assert sorted([*result["timings"], *result["not_measured"]]) == targets
    assert all(check["execution"] != "emulated" for check in result["checks"])
    Console(width=200).print(bench_table(result))
    assert result["cpu"] in capsys.readouterr().out
    rows = result["timings"]["portable"]
    for name in ("kP, encoding included", "fe_mul_batch, each", "point_from_bytes, compressed"):
        assert rows[name]["ns"] > 0
        if result["openssl"]:
            ratio = rows[name]["openssl_ns"] / rows[name]["ns"]
            assert rows[name]["ratio"] == pytest.approx(ratio, abs=0.01)
    details = result["details"]["portable"]
    assert {"recoding", "table", "loop", "fold", "inversion"} < details["parts"].keys()
    assert (details["x25519_ratio"] is None) == (result["openssl"] is None)
    for target in result["timings"].keys() - {"portable"}:
        product, clmul = (result["details"][target][key] for key in ("parts", "clmul_ns"))
        limit = product["product"]["clmuls"] * clmul["128"]
        assert product["product"]["limit_ns"] == pytest.approx(limit, abs=0.01)


def test_two_threads_and_each_half(koblitz):
    spec = read_spec(koblitz("z^17 + z^3 + 1", 1))
    rows = bench.bench(Variant.of(spec, ["portable"], {"threads": "on"}))["timings"]["portable"]
    halves = (f"point_mul_half_vartime, half {half}" for half in (0, 1))
    assert all(rows[name]["ns"] > 0 for name in ("point_mul_threads_vartime", *halves))


def test_a_planted_frame_and_table_are_measured(sources_of, toolchain):
    sources = sources_of("GHASH", "portable", prefix="g")
    planted = """
        const char planted[30000] = {1};
        void planted_part(char *p) { volatile char a[50000]; a[+*p] = 0; *p = a[+*p]; }
    """
    files = sources.files | {"g_portable.c": sources.files["g_portable.c"] + planted}
    compiled = Compiled(replace(sources, files=files), toolchain)
    found = Timer(compiled, "portable", [Part("planted", "planted_part", (1,), 0)]).run(0)
    assert 50000 <= found["planted"].stack_bytes < 50300
    library = Library(sources.variant)
    before, after = (
        sizes(library, toolchain.compile("g_portable.c", f)) for f in (sources.files, files)
    )
    assert 30000 < after["code_bytes"] - before["code_bytes"] < 30300


def test_the_widest_timer_compiles_on_any_cpu(sources_of, toolchain):
    sources = sources_of("GHASH", "avx512")
    parts = Library(sources.variant).backends["avx512"].parts
    assert b"clmul512" in Timer(Compiled(sources, toolchain), "avx512", parts).program.read_bytes()


def test_without_openssl(monkeypatch):
    def absent():
        raise openssl.Unavailable("not installed")

    monkeypatch.setattr(openssl, "_library", absent)
    result = bench.bench(Variant.of(read_spec("GHASH"), ["portable"]))
    [check] = [check for check in result["checks"] if check["evidence"] == "outsiders"]
    assert (check["status"], check["detail"], result["openssl"]) == (
        "skipped",
        "not installed",
        None,
    )
    assert {row["ratio"] for row in result["timings"]["portable"].values()} == {None}
