"""What the benchmark reports, not how fast anything is."""

import json

import pytest
from rich.console import Console

from fieldsmith.generator.spec import read_spec
from fieldsmith.generator.variant import Variant
from fieldsmith.harness import bench, openssl
from fieldsmith.harness.report import bench_table


@pytest.fixture(autouse=True)
def briefly(monkeypatch):
    monkeypatch.setattr(bench, "SECONDS", 0)


def test_every_target_is_timed_or_excused(capsys):
    result = json.loads(json.dumps(bench.bench(Variant.of(read_spec("K-163")))))
    assert sorted([*result["timings"], *result["not_measured"]]) == ["avx512", "pclmul", "portable"]
    assert all(check["execution"] != "emulated" for check in result["checks"])
    Console(width=200).print(bench_table(result))
    assert result["cpu"] in capsys.readouterr().out
    rows = result["timings"]["portable"]
    for name in ("kP, encoding included", "fe_mul_batch, each", "point_from_bytes, compressed"):
        assert rows[name]["ns"] > 0
        if result["openssl"]:
            ratio = rows[name]["openssl_ns"] / rows[name]["ns"]
            assert rows[name]["ratio"] == pytest.approx(ratio, abs=0.01)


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
