"""What becomes of the reference when cargo is absent, fails or hangs. Cargo is a script here."""

import os

import pytest

from fieldsmith.harness.timing import gls254

reference = gls254.reference.__wrapped__  # without the memory of earlier calls
FAIL = "echo 'warning: slow' >&2; echo 'error: no route' >&2; exit 101"
MAKE = "mkdir -p target/release; echo $CARGO_ENCODED_RUSTFLAGS > target/release/libgls254.so"


@pytest.fixture
def cargo(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setenv("FIELDSMITH_CACHE", str(tmp_path / "cache"))

    def install(fetch, build):
        cases = f"--version) echo 'cargo 1.0 (x)';; fetch) {fetch};; build) {build};;"
        (tmp_path / "cargo").write_text(f"#!/bin/sh\ncase $2 in {cases} esac\n")
        (tmp_path / "cargo").chmod(0o755)

    return install


def test_without_cargo(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert reference() == ("", "", "cargo is not installed")


def test_without_a_network(cargo):
    cargo(fetch=FAIL, build=FAIL)
    assert reference().obstacle == "cargo could not fetch crrl 0.9.0: no route"


def test_a_network_that_never_answers(cargo, monkeypatch):
    monkeypatch.setattr(gls254, "NETWORK_SECONDS", 1)
    cargo(fetch="exec sleep 600", build=FAIL)
    assert reference().obstacle == "cargo did not fetch crrl 0.9.0 within 1 seconds"


def test_it_is_built_once_for_each_cpu(cargo, monkeypatch):
    cargo(fetch="touch fetched", build=f"test -e fetched || exit 101; {MAKE}")
    built = reference()
    assert built.version == "crrl 0.9.0, built by cargo 1.0"
    with open(built.library) as library:
        assert library.read() == "-Ctarget-cpu=native\n"
    cargo(fetch=FAIL, build=FAIL)
    assert reference() == built
    monkeypatch.setattr(gls254, "cpu_name", lambda: "another")
    assert reference().obstacle
