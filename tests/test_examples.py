"""The examples give their hosts' own results. Their speed is for `make hosts` to measure."""

import shutil
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# The tests of numpy's arrays run the example for galois.
NAMES = sorted({spec.parent.name for spec in ROOT.glob("examples/*/*.toml")})


@pytest.fixture
def hosts(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    return import_module("hosts")


@pytest.mark.parametrize("name", NAMES)
def test_the_result_is_the_hosts(hosts, name):
    assert name in hosts.NAMES
    try:
        assert hosts.run(name, timed=False) == []
    except hosts.Missing as reason:
        pytest.skip(str(reason))


def test_a_wrong_layout_fails(hosts, monkeypatch, tmp_path):
    shutil.copytree(hosts.EXAMPLES / "polyval", tmp_path / "polyval")
    shutil.copy(hosts.EXAMPLES / "example.h", tmp_path)
    spec = tmp_path / "polyval" / "polyval.toml"
    spec.write_text(spec.read_text().replace('"montgomery"', '"words"'))
    monkeypatch.setattr(hosts, "EXAMPLES", tmp_path)
    with pytest.raises(hosts.Failed, match="RFC 8452"):
        hosts.run("polyval", timed=False, target="portable")


def test_a_missing_host_is_named(hosts, monkeypatch):
    monkeypatch.setitem(hosts.C_HOSTS, "isal", ("libisal-dev", "absent.h", []))
    with pytest.raises(SystemExit, match="libisal-dev is not installed"):
        hosts.main(["isal"])


def test_the_table_goes_between_its_markers(hosts, monkeypatch, tmp_path):
    page = tmp_path / "arrays.md"
    page.write_text("before\n<!-- hosts -->\nstale\n<!-- /hosts -->\nafter\n")
    monkeypatch.setattr(hosts, "DOCS", tmp_path)
    monkeypatch.setattr(hosts, "run", lambda name, *_: [hosts.Row(name, "a", "avx2", 3e3, 2e3)])
    hosts.main(["--write"])
    text = page.read_text("utf-8")
    assert "| isal | a | `avx2` | 3.00 | 2.00 | 1.50 |" in text and "stale" not in text


def test_the_manual_has_the_table():
    assert "| Plonky3 | Products in QM31" in (ROOT / "docs" / "arrays.md").read_text("utf-8")
