"""What the benchmark reports, not how fast anything is."""

import json
from dataclasses import replace
from io import StringIO

import pytest
from rich.console import Console

from fieldsmith.generator.library.backend import Part
from fieldsmith.generator.library.files import Library
from fieldsmith.generator.library.variant import Variant
from fieldsmith.generator.spec import read_spec
from fieldsmith.harness.cases import openssl
from fieldsmith.harness.output.report import bench_table
from fieldsmith.harness.timing import bench, gls254
from fieldsmith.harness.timing.gls254 import reference as built_reference
from fieldsmith.harness.timing.sizes import sizes
from fieldsmith.harness.timing.timer import Timer
from fieldsmith.harness.toolchain.compiled import Compiled


@pytest.fixture(autouse=True)
def briefly(monkeypatch):
    monkeypatch.setattr(bench, "SECONDS", 0)
    monkeypatch.setattr(gls254, "reference", lambda: gls254.Reference(obstacle="slow to build"))


def assert_fits_80_columns(result):
    """Each row is whole and on one line, even with the times of the largest curves."""
    result = json.loads(json.dumps(result))
    rows = [row for timings in result["timings"].values() for row in timings.items()]
    for _, row in rows:
        row.update(ns=123456789, peer_ns=987654321, peer_ratio=1234)
    console = Console(width=80, file=StringIO())
    console.print(bench_table(result), crop=False)
    text = console.file.getvalue()
    assert max(map(len, text.splitlines())) <= 80 and "…" not in text
    lines = [" ".join(line.split()) for line in text.splitlines()]
    for name, row in rows:
        assert f"{name} 123,456,789 987,654,321 1,234" in lines
        assert (row["peer"] or "") in text
    for details in result["details"].values():
        assert all(part in text for part in details["parts"])
    return " ".join(lines)


def test_every_target_is_timed_or_excused(capsys):
    targets = ["pclmul", "pmull", "portable"]
    result = json.loads(json.dumps(bench.bench(Variant.of(read_spec("K-163"), targets))))
    assert sorted([*result["timings"], *result["not_measured"]]) == targets
    assert all(check["execution"] != "emulated" for check in result["checks"])
    Console(width=200).print(bench_table(result))
    assert result["cpu"] in capsys.readouterr().out
    assert_fits_80_columns(result)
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
    result = bench.bench(Variant.of(spec, ["portable"], {"threads": "on"}))
    assert_fits_80_columns(result)
    rows = result["timings"]["portable"]
    halves = (f"point_mul_half_vartime, half {half}" for half in (0, 1))
    assert all(rows[name]["ns"] > 0 for name in ("point_mul_threads_vartime", *halves))


def test_a_field_has_no_reference_and_fits(monkeypatch):
    monkeypatch.delattr(gls254, "reference")
    result = bench.bench(Variant.of(read_spec("GHASH"), ["portable"]))
    assert result["gls254"] is result["gls254_not_measured"] is None
    assert "GLS254" not in assert_fits_80_columns(result)


def test_a_curve_is_set_beside_gls254(tiny, monkeypatch):
    monkeypatch.setattr(gls254, "reference", built_reference)
    obstacle = built_reference().obstacle
    if obstacle and "build crrl" not in obstacle:  # a wrapper that does not compile is our fault
        pytest.skip(obstacle)
    result = bench.bench(tiny.variant)
    assert result["gls254_not_measured"] is None and "crrl 0.9.0" in result["gls254"]
    rows = {name: row for name, row in result["timings"]["portable"].items() if row["gls254_ns"]}
    assert rows.keys() == bench.BESIDE.keys()
    assert rows[bench.KP]["gls254_ns"] == rows["point_mul_batch, each of 256"]["gls254_ns"]
    for row in rows.values():
        assert row["gls254_ratio"] == pytest.approx(row["gls254_ns"] / row["ns"], abs=0.01)
    assert "GLS254 ns" in assert_fits_80_columns(result)


@pytest.mark.parametrize(
    ("reference", "why"),
    [
        (gls254.Reference(obstacle="cargo is not installed"), "cargo is not installed"),
        (gls254.Reference("/no/such/library.so", "crrl"), "the timer could not load"),
    ],
)
def test_a_curve_without_gls254(tiny, monkeypatch, reference, why):
    monkeypatch.setattr(gls254, "reference", lambda: reference)
    result = bench.bench(tiny.variant)
    row = result["timings"]["portable"][bench.KP]
    assert row["ns"] and result["gls254"] is row["gls254_ns"] is row["gls254_ratio"] is None
    assert f"GLS254, was not measured: {why}" in assert_fits_80_columns(result)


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
