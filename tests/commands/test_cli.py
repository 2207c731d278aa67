import json
import subprocess
import sys

import pytest

from fieldsmith.cli import main
from fieldsmith.generator.version import VERSION
from fieldsmith.harness import build as building

TINY = "z^17 + z^3 + 1"


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Runs a command line in an empty folder, and gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)
    return lambda *words: (main(words), *capsys.readouterr())


def test_version_as_a_module(tmp_path):
    command = [sys.executable, "-m", "fieldsmith", "--version"]
    assert subprocess.check_output(command, cwd=tmp_path, text=True) == f"fieldsmith {VERSION}\n"


def test_list(run):
    assert "K-283" in run("list")[1]
    entries = {entry["name"]: entry for entry in json.loads(run("list", "--json")[1])}
    assert "sect283k1" in entries["K-283"]["aliases"]
    assert entries["GHASH"]["polynomial"] == "z^128 + z^7 + z^2 + z + 1"


def test_show_gives_the_derived_constants(run):
    status, out, err = run("show", "sect163k1", "--json")
    summary = json.loads(out)
    assert (status, err, summary["prefix"]) == (0, "", "k163")
    assert summary["field"]["exponents"] == [163, 7, 6, 3, 0]
    assert summary["field"]["trace_one"] == [157, 0]
    curve = summary["curve"]
    d0, d1 = curve["delta"]
    assert int(d0, 16) ** 2 + int(d0, 16) * int(d1, 16) + 2 * int(d1, 16) ** 2 == int(
        curve["order"], 16
    )
    assert list(curve["t_w"].values()) == [2, 6, 6, 6, 38, 38, 166]


def test_the_last_option_that_show_lists_can_be_set(run):
    choices = json.loads(run("show", "K-163", "--json")[1])["choices"]
    assert choices
    for choice, options in choices.items():
        status, out, _ = run("show", "K-163", "--set", f"{choice}={options[-1]}")
        assert status == 0
        assert "(set)" in out


def test_generate_one_spec_and_several(run, tmp_path):
    status, out, _ = run("generate", TINY, "--prefix", "Tiny", "--target", "PCLMUL", "--json")
    assert status == 0
    assert json.loads(out) == json.loads((tmp_path / "out/Tiny/manifest.json").read_text())
    assert (tmp_path / "out/Tiny/Tiny_pclmul.c").exists()
    assert not (tmp_path / "out/Tiny/Tiny_avx512.c").exists()

    assert len(json.loads(run("generate", TINY, "AES", "-o", "a b", "--json")[1])) == 2
    assert (tmp_path / "a b/aes/aes.h").exists()


def test_build_and_bench(run, tmp_path):
    status, out, _ = run("build", TINY, "--target", "portable")
    assert status == 0
    assert "passed" in out
    assert json.loads((tmp_path / "out/gf2_17_3/manifest.json").read_text())["passed"]
    status, out, _ = run("bench", TINY, "--target", "portable")
    assert status == 0
    assert "fe_mul" in out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["generate"], "Missing argument"),
        (["generate", "AES", "--prefx", "a"], "--prefix"),
        (["generate", "AES", "x^4+x^2+1"], "reducible"),
        (["generate", "AES", "GHASH", "--prefix", "f"], "takes one SPEC"),
        (["generate", "K-163", "sect163k1"], "both have the prefix k163"),
        (["generate", "AES", "--prefix", "../up"], "C identifier"),
        (["generate", "AES", "--target", "pclmull"], "did you mean 'pclmul'"),
        (["generate", "AES", "--set", "multiply"], "CHOICE=OPTION"),
        (["generate", "AES", "--set", "multiply=a", "--set", "multiply=b"], "twice"),
        (["generate", "AES", "--set", "nothing=1"], "unknown choice"),
        (["build", "AES", "--vectors", "missing.rsp"], "missing.rsp"),
        (["show", "[/red]:smile:.toml"], "cannot read [/red]:smile:.toml"),
    ],
)
def test_bad_input_names_its_cause_and_writes_nothing(run, tmp_path, words, cause):
    status, out, err = run(*words)
    assert (status, out) == (2, "")
    assert cause in err
    status, out, _ = run(*words, "--json")
    assert status == 2
    assert cause in json.loads(out)["error"]
    assert not any(tmp_path.iterdir())


def test_an_output_folder_that_is_a_file(run, tmp_path):
    (tmp_path / "taken").write_text("mine")
    status, _, err = run("generate", "AES", "-o", "taken")
    assert status == 2
    assert "taken" in err
    assert (tmp_path / "taken").read_text() == "mine"


def test_warnings_go_to_standard_error_and_a_description_stays_text(run, tmp_path):
    spec = f'description = "[/b]\\u001b"\n[field]\npolynomial = "{TINY}"\n[curve]\na = 1\nb = 1'
    (tmp_path / "tiny.toml").write_text(spec)
    status, out, err = run("show", "tiny.toml")
    assert status == 0
    assert "[/b] " in out
    assert "weak curve" in err


@pytest.mark.parametrize(
    "words",
    [
        "AES --vectors a b c --json",
        "AES --vectors=a b --json --vectors c",
        "--vectors a b c --json AES",
    ],
)
def test_vectors_takes_several_files(run, monkeypatch, words):
    def echo(variants, out, *, vectors, **_):
        return [{"passed": True, "vectors": list(map(str, vectors))}]

    monkeypatch.setattr(building, "build", echo)
    assert json.loads(run("build", *words.split())[1])["vectors"] == ["a", "b", "c"]


def test_an_interrupt(run, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(building, "build", interrupt)
    status, out, _ = run("build", "AES", "--json")
    assert (status, json.loads(out)) == (130, {"error": "interrupted"})


def test_show_and_list_for_an_extension_field(run):
    status, out, err = run("show", "paper-32", "--json")
    field, curve = (json.loads(out)[key] for key in ("field", "curve"))
    assert status == 0 and "research curve" in err
    assert [field[key] for key in ("n", "c", "degree", "omega")] == [29, "0x3", 7, "0x2"]
    assert (curve["equation"], curve["trace"]) == ("y^2 = x^3 - 3x - 85", 38703)
    assert field["spec"] in run("list")[1]


def test_export_shows_progress_and_each_librarys_checks(run):
    status, out, err = run("export", "cmake", "AES", "z^7 + z + 1", "--target", "portable")
    assert status == 0 and "validating aes" in err
    _, built, _ = run("build", "AES", "--target", "portable")
    assert built.partition("Built")[0] in out and "gf2_7_1 portable" in out
