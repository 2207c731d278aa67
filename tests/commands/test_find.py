import json
import shlex
from concurrent.futures import ThreadPoolExecutor
from hashlib import shake_256
from pathlib import Path

import pytest
from sympy import isprime

from fieldsmith.cli import main
from fieldsmith.generator.algebra.affine import AffineCurve
from fieldsmith.generator.explore import seeded
from fieldsmith.generator.spec import read_spec
from fieldsmith.generator.spec.counting import point_counts
from fieldsmith.generator.spec.modulus import sparsest
from fieldsmith.harness.explore import find
from fieldsmith.harness.system.processes import PythonWorkers


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Threads stand in for the worker processes, which are slow to start."""
    monkeypatch.setattr(find, "PythonWorkers", ThreadPoolExecutor)
    monkeypatch.chdir(tmp_path)
    return lambda *words: (main(words), *capsys.readouterr())


@pytest.mark.parametrize(
    ("field", "cofactor"),
    [("41", 2), ("GF(2^24)", 2), ("GF(2^29) normal", 4), ("GF(2^18) normal", 2), ("Binius16", 2)],
)
def test_the_curve_is_the_first_of_the_published_derivation(run, field, cofactor):
    seed = 'é "x"\n[curve]'
    status, out, _ = run("find", field, "--seed", seed, "--cofactor", str(cofactor), "--json")
    found = json.loads(out)
    spec = read_spec(found["file"])
    f, curve, m = spec.field, spec.curve, spec.field.degree
    assert (status, spec.name, f) == (0, found["prefix"], read_spec(found["field"]).field)
    assert (curve.cofactor, hex(curve.order)) == (cofactor, found["order"])
    assert list(spec.warnings) == found["warnings"]

    for counter in range(found["counter"] + 1):
        digest = shake_256(f"{seed}:{counter}".encode()).digest(-(-m // 8))
        b = f.of_coordinates(number := int.from_bytes(digest) % 2**m)
        points = point_counts(AffineCurve(f.modulus, curve.a, b))[-1]
        assert isprime(points // cofactor) == (counter == found["counter"])
    assert f.coordinates(curve.b) == number


def test_the_curve_of_the_manual(run, monkeypatch):
    """PARI counts the same order. A seed must give the same curve in every release."""
    monkeypatch.setattr(find, "PythonWorkers", PythonWorkers)
    status, out, errors = run("find", "K-163", "-o", "my curves")
    spec = read_spec(shlex.split(out.splitlines()[-1])[-1])
    assert (status, errors, spec.warnings) == (0, "", ())
    assert spec.curve.b == 0x17CC813356D87727CA95456E1A8370E037A2972B4
    assert spec.curve.order == 0x3FFFFFFFFFFFFFFFFFFFF00E7270D75DC122FDC6F


def test_a_weakness_that_the_field_does_not_force_is_passed_over(monkeypatch):
    def order_for(m, points):
        monkeypatch.setattr(seeded, "point_counts", lambda _: [points])
        return seeded.prime_order(sparsest(m), 0, 1, 4)

    monkeypatch.setattr(seeded, "has_small_torsion", lambda _: False)
    short, long = (next(filter(isprime, range(2**159, 2**159 + s * 999, s))) for s in (-1, 1))
    assert (order_for(161, 4 * short), order_for(161, 4 * long)) == (None, long)
    assert order_for(160, 4 * short) == short
    assert order_for(523, 4 * (2**521 - 1)) == 2**521 - 1
    assert order_for(521, 4 * (2**521 - 1)) is None  # its embedding degree is 1


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["BabyBear"], "not a binary field"),
        (["4096"], "above the limit"),
        (["17", "--cofactor", "1"], "2 or 4"),
        (["17", "--seed", "x" * 1001], "longer than the limit"),
        (["17", "--seed", "\udcff"], "UTF-8"),
        (["17", "-o", "/dev/null/out"], "cannot write"),
        (["2", "--cofactor", "4"], "try the other --cofactor"),
    ],
    ids=lambda value: ascii(value)[:24],
)
def test_refusals(run, words, cause):
    status, out, errors = run("find", *words)
    assert (status, out) == (2, "") and cause in errors
    assert not any(Path().iterdir())


def test_an_edited_file_is_kept(run):
    path = Path(json.loads(run("find", "17", "--json")[1])["file"])
    path.write_text("mine")
    status, _, errors = run("find", "17")
    assert status == 2 and "was edited" in errors and path.read_text() == "mine"


def test_show_prints_pem(run):
    named = "-----BEGIN EC PARAMETERS-----\nBgUrgQQAAQ==\n-----END EC PARAMETERS-----\n"
    assert run("show", "K-163", "--pem") == (0, named, "")
    assert json.loads(run("show", "K-163", "--pem", "--json")[1])["pem"] == named
    Path("full.pem").write_text(full := run("show", "K-163", "--explicit")[1])
    assert full != named and read_spec("full.pem") == read_spec("K-163")
    assert run("show", "AES", "--pem")[:2] == (2, "")


def test_explore_points_to_find(run):
    assert "`fieldsmith find 40`" in run("explore", "40", "--curve", "--top", "1")[2]
