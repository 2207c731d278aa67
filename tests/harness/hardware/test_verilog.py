"""The Verilog, under the tools that `export verilog` runs."""

import json
import shutil

import pytest

from fieldsmith.cli import main
from fieldsmith.generator.errors import InputError
from fieldsmith.generator.exports.verilog import Sources
from fieldsmith.generator.hardware import circuits
from fieldsmith.generator.hardware.design import Design
from fieldsmith.generator.spec import read_spec
from fieldsmith.harness.hardware import tools
from fieldsmith.harness.hardware.export import examine, files_of

SWEEP = pytest.mark.sweep
needs_tools = pytest.mark.skipif(
    not all(map(shutil.which, ("iverilog", "verilator", "yosys"))),
    reason="needs iverilog, verilator and yosys",
)


def sources_of(spec, settings=""):
    return Sources(Design(read_spec(spec), dict(s.split("=") for s in settings.split())))


def passing(spec, settings="", scalars=8):
    sources = sources_of(spec, settings)
    record, checks = examine(sources, files_of(sources, scalars), scalars)
    assert [check for check in checks if check.status != "passed"] == []
    return record


def simulated(sources, folder, edit=lambda text: text):
    (folder / "rtl").mkdir()
    for name, text in files_of(sources).items():
        (folder / name).write_text(edit(text) if name in sources.rtl else text)
    return tools.simulate(folder, sources.bench, list(sources.rtl), 0)


@needs_tools
@pytest.mark.parametrize(
    ("polynomial", "a", "settings"),
    [
        ("z^7+z+1", 1, "leaf=2"),
        ("z^5+z^2+1", 0, "loop=tau window=3 multiplier=digit-serial"),
        ("z^7+z+1", 0, "loop=two-sided representation=z^7+z^3+1"),
        ("z^5+z^2+1", 1, "loop=two-sided window=6 multiplier=digit-serial digit=3"),
        ("z^3+z+1", 1, "window=5 multiplier=massey-omura"),
    ],
)
def test_every_scalar_of_a_tiny_curve(polynomial, a, settings, koblitz):
    record = passing(koblitz(polynomial, a), settings)
    assert 0 < record["cycles"]["loop"] < record["cycles"]["whole"]


@needs_tools
@pytest.mark.parametrize("loop", ["regular", "tau", "two-sided"])
def test_a_small_curve(loop, koblitz, tmp_path):
    run = simulated(sources_of(koblitz("z^23+z^5+1", 0), f"loop={loop} leaf=6"), tmp_path)
    assert (len(set(run.cycles)) == 1) == (loop == "regular")


@needs_tools
@pytest.mark.parametrize(
    ("spec", "settings"),
    [
        ("2,1", "leaf=1"),
        ("AES", "multiplier=digit-serial digit=3 sharing=none"),
        ("GF(2^10) normal", ""),
        ("GF(2^11) normal", "multiplier=digit-serial"),
        ("GF(2)[z]/(z^3+z+1)[u]/(u^2+u+1)", ""),
        ("z^41+z^3+1", "sharing=area leaf=5"),  # under Verilator
    ],
)
def test_fields(spec, settings):
    assert passing(spec, settings)["cycles"] is None


@needs_tools
@pytest.mark.parametrize("sharing", ["none", "depth", "area"])
def test_explore_counts_the_gates_that_yosys_finds(sharing):
    spec = "z^19+z^5+z^2+z+1"
    sizes, f = passing(spec, f"sharing={sharing}")["modules"], read_spec(spec).field.modulus
    costs = circuits.shared_costs(f, sharing)
    if sharing == "none":
        costs = {k.replace("_", "_shared_"): n for k, n in circuits.unshared_costs(f).items()}
    for name, module in zip(circuits.MAPS, ("sqr", "sqrt", "reduce"), strict=True):
        found = sizes[f"gf2_19_5_2_1_{module}"]
        assert found["gates"] == found["xors"] == costs[f"{name}_shared_xors"]
        assert found["depth"] == costs[f"{name}_shared_depth"]


@needs_tools
@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("a[6] & mirror[0]", "a[6] | mirror[0]", "the product"),
        ("<= -half", "<= half", "kP"),
        ("{7{done}} & point_X", "point_X", "an early output"),
    ],
)
def test_a_planted_fault_is_caught(old, new, complaint, koblitz, tmp_path):
    with pytest.raises(tools.Failed, match=complaint):
        simulated(sources_of(koblitz("z^7+z+1", 1)), tmp_path, lambda t: t.replace(old, new))


@needs_tools
def test_a_latch_and_an_unused_wire_are_caught(tmp_path):
    (tmp_path / "t.v").write_text(
        "module t(input e, input d, input u, output reg q); always @* if (e) q = d; endmodule\n"
    )
    with pytest.raises(tools.Failed, match="latch"):
        tools.size(tmp_path, "t", ["t.v"])
    with pytest.raises(tools.Failed, match="UNUSED"):
        tools.lint(tmp_path, ["t.v"])


def test_a_missing_tool_is_skipped_by_name(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert main(["export", "verilog", "AES", "--out", str(tmp_path), "--json"]) == 0
    checks = json.loads(capsys.readouterr().out)["checks"]
    assert {(check["status"], check["detail"].split()[-1]) for check in checks} == {
        ("skipped", package) for package in ("iverilog", "verilator", "yosys")
    }
    assert (tmp_path / "verilog/rtl/aes_mul.v").exists()
    assert (tmp_path / "verilog/aes_tb.v").exists()


def test_a_file_name_stays_in_its_comment(tmp_path):
    (path := tmp_path / "a\n`define verilator x.toml").write_text("[field]\npolynomial = '7,1'")
    head = sources_of(path).rtl["rtl/gf2_7_1_sqr.v"].partition("\n\n")[0]
    assert all(line.startswith("// ") for line in head.splitlines()) and "`" not in head


@pytest.mark.parametrize(
    ("spec", "settings", "message"),
    [
        ("BabyBear", "", "needs a binary field"),
        ("AES", "multiply=karatsuba", "did you mean 'multiplier'"),
        ("AES", "loop=tau", "needs a Koblitz curve"),
        ("AES", "digit=2", "needs multiplier=digit-serial"),
        ("AES", "leaf=0", "from 1 to 8"),
        ("AES", "sharing=some", "depth\\+1"),
        ("AES", "multiplier=massey-omura", "8"),
        ("K-163", "multiplier=karatsuba representation=normal", "cannot compute in"),
    ],
)
def test_refusals(spec, settings, message):
    with pytest.raises(InputError, match=message):
        sources_of(spec, settings)


@SWEEP
@needs_tools
@pytest.mark.parametrize(
    ("spec", "settings"),
    [
        ("K-163", ""),
        ("K-163", "loop=two-sided representation=z^163+z^65+z^35+z^33+1"),
        ("K-163", "multiplier=digit-serial"),
        ("K-233", ""),
        ("z^131+z^8+z^3+z^2+1", "window=5"),
        ("Binius128", ""),
    ],
)
def test_large_designs(spec, settings, koblitz):
    passing(koblitz(spec, 0) if "^" in spec else spec, settings)


@SWEEP
@needs_tools
@pytest.mark.parametrize(("loop", "in_the_paper"), [("tau", 451), ("two-sided", 373)])
def test_no_more_cycles_than_the_paper(loop, in_the_paper):
    assert passing("K-233", f"loop={loop}", scalars=100)["cycles"]["loop"] <= in_the_paper
