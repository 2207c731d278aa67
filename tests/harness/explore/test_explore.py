import csv
import shlex
from dataclasses import replace
from pathlib import Path

import pytest

from fieldsmith.generator.algebra import gf2
from fieldsmith.generator.explore.search import search
from fieldsmith.generator.explore.survey import Question
from fieldsmith.harness.explore import measure, sweep


def test_all_candidates_without_a_compiler(explored, monkeypatch):
    monkeypatch.setenv("CC", "/nowhere/cc")
    result, found = explored("17", "--top", "0", "--csv", "new/rows.csv"), search(17)
    rows = result["candidates"]
    moduli = sorted(gf2.from_exponents(row["exponents"]) for row in rows)
    assert moduli == sorted(found.trinomials + found.pentanomials)
    assert result["search"]["exhaustive"] and "exhaustive" in result["search"]["summary"]
    cycles = [row.get("cycles", 1e9) for row in rows]
    assert cycles == sorted(cycles)
    lines = list(csv.DictReader(Path("new/rows.csv").read_text().splitlines()))
    assert [(line["spec"], int(line["sqrt_xors"])) for line in lines] == [
        (row["spec"], row["sqrt_xors"]) for row in rows
    ]


def test_a_bounded_search_says_so_and_its_specs_generate(run):
    words = "163 --top 1 --sqrt-friendly --target portable --with x^163+x^99+x^97+x^3+1"
    status, out, _ = run("explore", *words.split())
    assert status == 0 and "bounded" in out
    assert "163,99,97,3,0" in out and "163,7,6,3,0" in out
    commands = [line for line in out.splitlines() if line.startswith("  fieldsmith build")]
    assert "type 4, complexity 645" in out and commands.pop().endswith('normal type 4"')
    assert len(commands) == 2 and commands[1].endswith("build K-163")
    for command in commands:
        assert run("generate", *shlex.split(command)[2:], "--target", "portable")[0] == 0


@pytest.mark.parametrize(("workload", "middle"), [("mul", 74), ("tau-inverse", 159)])
def test_233_keeps_the_standard_curve_on_avx2(run, workload, middle):
    words = f"233 --workload {workload} --target avx2 --top 1 --csv rows.csv --html page.html"
    status, out, _ = run("explore", *words.split())
    assert status == 0 and f'fieldsmith build "z^233 + z^{middle} + 1"' in out
    assert "  fieldsmith build K-233\n" in out and "representation=" not in out
    for report in (" ".join(out.split()), Path("page.html").read_text("utf-8")):
        assert "keep the standard polynomial" in report
        assert "Rings: modelled cycles for 4 lanes on avx2" in report
    lines = list(csv.DictReader(Path("rows.csv").read_text("utf-8").splitlines()))
    assert all(line["exponents"].startswith("233 ") for line in lines)
    assert all(line["rings.taken"].startswith("z^256") for line in lines)


def test_normal_bases_are_listed_or_ruled_out():
    seven, eight = (sweep.explore(Question(m, ("portable",), top=1))["normal"] for m in (7, 8))
    assert [(b["type"], b["p"]) for b in seven["bases"]] == [(4, 29), (6, 43), (10, 71)]
    assert seven["bases"][0]["complexity"] == 21
    assert not eight["bases"] and "8 divides" in eight["summary"]


def test_the_smallest_degree_and_an_empty_list():
    assert sweep.explore(Question(2, ("portable",)))["candidates"][0]["exponents"] == [2, 1, 0]
    empty = sweep.explore(Question(8, ("portable",), friendly=True))
    assert not empty["candidates"] and empty["others"][0]["exponents"] == [8, 4, 3, 1, 0]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("1", "at least 2"),
        ("2..9999", "above the limit"),
        ("K-283", "expected a degree"),
        ("9..5", "lower degree first"),
        ("17 --top -1", "--top takes"),
        ("2000 --top 0", "above the limit"),
        ("17 --with 233,74", "has degree 233"),
        ("17 --with 17,1", "reducible"),
        ("17 --workload halfing", "did you mean 'halving'"),
        ("17 --workload kP --measure", "no named Koblitz curve"),
        ("17 --target sse", "unknown target"),
        ("17 --html .", "cannot write"),
        ("17 --html a --csv a", "two reports"),
        ("17 --scheduler=", "needs an address"),
    ],
)
def test_bad_input(run, words, cause):
    status, out, errors = run("explore", *words.split())
    assert (status, out) == (2, "") and cause in errors
    assert not any(Path().iterdir())


def test_measuring(explored):
    result = explored("19", "--top", "1", "--sqrt-friendly", "--workload", "halving", "--measure")
    rows = result["candidates"]
    assert result["passed"] and result["cpu"] and len(rows) >= 2
    assert any("standard" in row["tags"] for row in rows)
    assert [row["ns"] for row in rows] == sorted(row["ns"] for row in rows)
    assert all(row["ns"] > row["kernel_ns"]["mul"] > 0 for row in rows)
    assert len({check["variant"] for check in result["checks"]}) == len(rows)


def test_wrong_code_is_not_timed(monkeypatch):
    generate = measure.generate

    def faulty(variant):
        sources = generate(variant)
        files = {name: text.replace(" ^ ", " | ") for name, text in sources.files.items()}
        return replace(sources, files=files)

    monkeypatch.setattr(measure, "generate", faulty)
    result = sweep.explore(Question(4, ("portable",), top=1, friendly=True), timed=True)
    [row] = result["others"]
    assert not result["passed"] and "failed" in row["tags"] and "ns" not in row


@pytest.mark.sweep
def test_measuring_a_whole_kp(explored):
    result = explored("163", "--top", "1", "--sqrt-friendly", "--workload", "kp", "--measure")
    variants = {check["variant"] for check in result["checks"]}
    assert all(row["ns"] > 100 * row["kernel_ns"]["sqr"] for row in result["candidates"])
    assert sum("representation=" in variant for variant in variants) == len(variants) - 1 > 0


def test_an_interrupted_sweep_resumes(monkeypatch, tmp_path):
    monkeypatch.setenv("FIELDSMITH_CACHE", str(tmp_path))
    questions, steps = [Question(m, ("portable",), top=1) for m in range(5, 9)], []

    def interrupt(done, total, what):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sweep.sweep(questions, False, None, interrupt)
    answers = sweep.sweep(questions, False, None, lambda done, *_: steps.append(done))
    assert steps == [2, 3, 4]
    assert answers == [sweep.explore(q) for q in questions]


def test_a_sweep_on_dask(explored):
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=1, **local) as cluster:
        words = "10..12", "--top", "1", "--target", "portable"
        answers = explored(*words, "--scheduler", cluster.scheduler_address)
        assert cluster.scheduler.n_tasks == 3
    assert answers == [sweep.explore(Question(m, ("portable",), top=1)) for m in (10, 11, 12)]


@pytest.mark.sweep
def test_every_pentanomial_of_degree_283(explored):
    listed = {tuple(row["exponents"]) for row in explored("283", "--top", "0")["candidates"]}
    assert {(283, 12, 7, 5, 0), (283, 97, 89, 87, 0), (283, 105, 73, 41, 0)} <= listed
    assert {len(exponents) for exponents in listed} == {5}
