import csv
import shlex
from pathlib import Path

import pytest

from fieldsmith.generator.algebra.extension import signed
from fieldsmith.generator.explore.curves import find_curve
from fieldsmith.generator.spec import read_spec

PORTABLE = "--target", "portable"


def test_fields_of_a_wanted_size(explored):
    words = "124 --word 32 --degree 4 --top 3 --with goldilocks5 --csv rows.csv"
    *rows, given = explored(*words.split(), *PORTABLE)["candidates"]
    assert len(rows) == 3 and given["tags"] == ["given", "Goldilocks^5"]
    assert [row["cycles"] for row in rows] == sorted(row["cycles"] for row in rows)
    for row in rows:
        field = read_spec(row["spec"]).field
        assert field.characteristic == 2 ** row["n"] - int(row["c"], 16) < 2**32
        assert field.degree == 4 and row["bits"] == (field.characteristic**4).bit_length() >= 124
    lines = csv.DictReader(Path("rows.csv").read_text().splitlines())
    assert [line["spec"] for line in lines] == [row["spec"] for row in (*rows, given)]


def test_a_curve_is_written_as_a_spec(run):
    status, out, errors = run("explore", "40", "--curve", "-o", "my curves", "--top", "1")
    assert status == 0 and "research curve" in errors
    assert "--curve implies --odd" in errors and "not GF(2^40)" in errors
    spec = read_spec(shlex.split(out.splitlines()[-1])[-1])
    assert spec.curve.order.bit_length() >= 40 and spec.field.degree >= 5
    assert spec.curve.cofactor == spec.field.characteristic + 1 - spec.curve.trace


@pytest.mark.parametrize(
    ("field", "b"),
    [
        ("GF(251)[x]/(x^5-3)", -28),  # 6 comes first, but is supersingular
        ("GF(127)[x]/(x^7-3)", 9),
        ("p31-m11", 4),
        pytest.param("p61-m5", -20, marks=pytest.mark.sweep),
        pytest.param("p61-m7", -100, marks=pytest.mark.sweep),
        pytest.param("p50-m7", 244, marks=pytest.mark.sweep),
    ],
)
def test_the_first_b_is_found(field, b):
    spec = read_spec(field)
    curve = find_curve(spec.field)
    assert signed(curve.b, spec.field.characteristic) == b
    assert spec.curve in (None, curve)


@pytest.mark.parametrize("words", ["GF(65537) --curve", "20 --odd --degree 1 --top 1"])
def test_no_warning_where_odd_was_asked_for(run, words):
    status, _, errors = run("explore", *words.split(), *PORTABLE)
    assert status == 0 and "implies" not in errors


def test_a_curve_over_a_given_prime_field(explored):
    curve = read_spec(explored("GF(65537)", "--curve")["curve"]["file"]).curve
    assert (curve.cofactor, curve.order) == (1, 65538 - curve.trace)


@pytest.mark.sweep
def test_measured_fields_rank_by_the_clock(explored):
    answer = explored("60", "--odd", "--top", "2", "--measure", *PORTABLE)
    first, second = answer["candidates"]
    assert answer["passed"] and 0 < first["ns"] <= second["ns"] and first["single_ns"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("9999 --odd", "2 to 2048 bits"),
        ("160..200 --odd", "one size"),
        ("200 --word 65", "2 to 64"),
        ("200 --degree 0", "at least 1"),
        ("200 --degree 2", "no prime of up to 64 bits"),
        ("200 --curve --degree 6", "prime degree"),
        ("283 --curve --html a.html", "--curve implies --odd"),
        ("K-283 --curve", "--curve implies --odd"),
        ("160..200 --word 32", "--word implies --odd"),
        ("200 --odd --with AES", "binary field"),
        ("200 --odd --html a.html", "binary fields only"),
        ("200 --odd --target peachpy", "binary fields only"),
        ("babybear --word 32", "go with a size"),
        ("GF(3) --curve", "no field listed has a curve"),
        ("4 --with babybear4", "needs --odd"),
    ],
)
def test_refusals(run, words, cause):
    status, _, errors = run("explore", *words.split())
    assert status == 2 and cause in errors
    assert not list(Path().iterdir())
