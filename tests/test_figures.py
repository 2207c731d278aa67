"""The scripts that write the manual's figures, on canned results."""

from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
ZEN3, ZEN4 = "AMD EPYC (family 25, model 1)", "AMD EPYC (family 25, model 17)"


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    return import_module


@pytest.fixture
def run_on(script, tmp_path):
    """Records a run, and gives the lines of the page."""
    measured, speeds, file = script("measured"), script("speeds"), tmp_path / "figures.json"

    def run(cpu, targets, over_gls254, curves=("K-163", "K-283")):
        row = {"ns": 5000, "ratio": 60, "gls254_ratio": over_gls254, "stack_bytes": 2048}
        details = {"parts": {"loop": {"ns": 9}}, "code_bytes": None, "table_bytes": 1024}
        names = [*speeds.COLUMNS.values(), "point_from_bytes"]
        result = {
            "compiler": {"version": "clang"},
            "openssl": "OpenSSL 3",
            "gls254": over_gls254 and "crrl",
            "timings": dict.fromkeys(targets, dict.fromkeys(names, row)),
            "details": dict.fromkeys(targets, details | {"x25519_ratio": 4}),
        }
        measured.record("speeds", cpu, speeds.summary(dict.fromkeys(curves, result)), file)
        return "\n".join(speeds.page(measured.read("speeds", file))).splitlines()

    return run


def beside_gls254(lines):
    rows = (line.split(" | ") for line in lines if line.endswith("× |") and "| Zen" in line)
    return [[cpu, target, ratio] for cpu, target, _, ratio, *_ in rows]


def test_a_run_replaces_only_its_own_cpu(run_on):
    first = run_on(ZEN4, ["avx512", "avx2", "portable"], 1.5)
    both = run_on(ZEN3, ["avx2", "portable"], 0.87)
    assert set(first) < set(both)
    again = run_on(ZEN4, ["avx512", "avx2", "portable"], 1.75)
    assert all("Zen 4" in line for line in set(both) ^ set(again))
    assert beside_gls254(again) == [
        ["| Zen 4", "`avx512`", "1.75×"],
        ["| Zen 4", "`avx2`, on a CPU with AVX-512", "1.75×"],
        ["| Zen 3", "`avx2`", "0.87×"],
    ]


def test_cpus_without_cargo_or_with_other_curves(run_on):
    assert not any("GLS254" in line for line in run_on(ZEN4, ["pclmul"], None))
    lines = run_on("Unknown", ["portable"], 2, ["K-233"])
    assert "| Unknown | `portable` |  |  | 5.00 (60.0×) |" in lines


def test_cpus_with_one_core_keep_their_names(script):
    twin = ZEN4.replace("EPYC", "EPYC 9654")
    assert script("measured").short_name(ZEN4, [ZEN4, twin]) == ZEN4


def test_generation_keeps_each_cpu_and_the_speeds(script, run_on, tmp_path):
    measured, file = script("measured"), tmp_path / "figures.json"
    run_on(ZEN4, ["portable"], 1)
    for cpu, seconds in ((ZEN4, "1.0"), (ZEN3, "2.0"), (ZEN4, "3.0")):
        measured.record("scaling", cpu, [["Field", "a", seconds, "b", "c", "d"]], file)
    _, table = script("scaling").section(measured.read("scaling", file))
    assert "seconds on Zen 3" in table and table.endswith("| Field | a | 3.0 | b | c | d | 2.0 |")
    assert list(measured.read("speeds", file)) == [ZEN4]


@pytest.mark.parametrize("page", ["README.md", "docs/performance.md"])
def test_the_pages_have_their_markers(script, tmp_path, page):
    (copy := tmp_path / "page.md").write_bytes((ROOT / page).read_bytes())
    script("pages").fill(copy, {"figures": ["planted"]})
    assert "planted" in copy.read_text("utf-8")
