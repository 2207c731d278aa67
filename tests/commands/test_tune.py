"""`tune` and profiles from the command line: real code, with made-up timings."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

import fieldsmith
from fieldsmith.cli import main
from fieldsmith.generator.spec import read_spec
from fieldsmith.harness.timing.timer import Timer
from fieldsmith.harness.tune import lab, session

TUNE = ("tune", "AES", "--target", "portable", "--set", "multisquare=repeated", "--json")
PROFILE = Path("out/aes.profile.json")
MANUAL = (Path(__file__).parents[2] / "docs" / "tuning.md").read_text("utf-8")
EXAMPLE = re.search("```json\n(.*?)```", MANUAL, re.DOTALL)[1]


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    Path("example.json").write_text(EXAMPLE)
    return lambda *words: (main([*map(str, words)]), *capsys.readouterr())


@pytest.fixture
def barrett_is_fastest(monkeypatch, tmp_path):
    """Gives the list of races run."""
    races, names = [], lab.weights_for(read_spec("AES"))

    def race(self, candidates, runs):
        races.append(candidates)
        times = (5.0 if c["reduce"] == "barrett" else 9.0 for c in candidates)
        return [dict.fromkeys(names, [ns] * runs) for ns in times]

    monkeypatch.setattr(lab.NativeLab, "race", race)
    monkeypatch.setattr(session, "cpu_name", lambda: f"the CPU of {tmp_path.name}")  # own state
    monkeypatch.setattr(session, "cores", lambda: 1)
    return races


def test_tune_resumes_after_ctrl_c_and_writes_a_profile(run, barrett_is_fastest, monkeypatch):
    def interrupt(self):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(session.Search, "final", interrupt)
        assert run(*TUNE)[0] == 130
    assert not PROFILE.exists()

    barrett_is_fastest.clear()
    status, out, err = run(*TUNE)
    found = json.loads(out)["targets"]["portable"]
    assert (status, len(barrett_is_fastest), found["complete"]) == (0, 1, True)
    assert "resuming" in err
    assert (found["choices"]["reduce"], found["choices"]["multisquare"]) == ("barrett", "repeated")

    status, out, err = run("generate", "AES", "--profile", PROFILE, "--json")
    assert json.loads(out)["decisions"]["portable"]["reduce"] == "barrett"
    assert "another CPU" in err
    assert "--profile aes.profile.json" in Path("out/aes/aes.h").read_text()


def test_wrong_code_is_never_chosen(run, barrett_is_fastest, monkeypatch):
    validate = lab.validate

    def sabotage(sources, *arguments, **options):
        if "reduce=barrett" in sources.variant.label:
            wrong = sources.files["aes_portable.c"].replace(" ^ ", " | ")
            sources = replace(sources, files=sources.files | {"aes_portable.c": wrong})
        return validate(sources, *arguments, **options)

    monkeypatch.setattr(lab, "validate", sabotage)
    status, out, err = run(*TUNE)
    assert (status, json.loads(out)["passed"]) == (1, False)
    assert "reduce=barrett" in err
    assert json.loads(PROFILE.read_text())["targets"]["portable"]["choices"]["reduce"] == "auto"
    assert run(*TUNE, "--set", "reduce=barrett", "--profile", "none.json")[0] == 1
    assert not Path("none.json").exists()


def test_a_spent_budget_gives_the_defaults_and_keeps_other_targets(run, monkeypatch):
    monkeypatch.setattr(lab, "RUN_SECONDS", 0)
    status, out, _ = run(*TUNE[:4], "--budget", "0.001", "--profile", "example.json")
    targets = json.loads(Path("example.json").read_text())["targets"]
    assert (status, targets["pclmul"]) == (0, json.loads(EXAMPLE)["targets"]["pclmul"])
    assert targets["portable"]["choices"] == targets["portable"]["default_choices"]
    assert targets["portable"]["ns"]["fe_mul"] > 0
    assert "budget ran out" in out


def test_emulation_is_never_timed(run, monkeypatch):
    monkeypatch.setattr(session, "_native_targets", lambda *_: ["portable"])
    monkeypatch.delattr(Timer, "run")
    status, _, err = run("tune", "AES", "--target", "avx512")
    assert (status, "lacks avx512" in err) == (2, True)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["AES", "--profile", "notes.txt"], "not a profile"),
        (["AES", "--profile", "."], "not a file"),
        (["AES", "-o", "notes.txt"], "not a writable folder"),
        (["GHASH", "--profile", "example.json"], "another field"),
        (["AES", "GHASH", "--profile", "new.json"], "one SPEC"),
        (["AES", "--budget", "0"], "positive"),
        (["AES", "--budget", "nan"], "positive"),
    ],
)
def test_tune_refuses_and_overwrites_nothing(run, words, cause):
    Path("notes.txt").write_text("mine")
    status, _, err = run("tune", *words)
    assert (status, cause in err) == (2, True)
    assert {p.name: p.read_text() for p in Path().iterdir()} == {
        "notes.txt": "mine",
        "example.json": EXAMPLE,
    }


def test_a_profile_steers_its_own_spec_and_targets_and_yields_to_set(run):
    words = ("--profile", "example.json", "--set", "reduce=shifts", "--json")
    ghash, aes = json.loads(run("generate", "GHASH", "z^8+z^4+z^3+z+1", *words)[1])
    assert aes["decisions"]["pclmul"]["square"] == "clmul"
    assert aes["decisions"]["pclmul"]["reduce"] == "shifts"
    assert "square" not in aes["decisions"]["avx512"] | ghash["decisions"]["pclmul"]
    shown = json.loads(run("show", "AES", *words)[1])
    assert shown["tuned"] == {"pclmul": {"reduce": "shifts", "square": "clmul"}}
    assert "no choices for portable" in run("show", "AES", "--target", "portable", *words)[2]


def test_targets_with_different_tables_share_a_library(run):
    Path("tiny.toml").write_text('[field]\npolynomial = "17,3"\n[curve]\na = 1\nb = 1')
    profile = json.loads(EXAMPLE) | json.loads(run("generate", "tiny.toml", "--json")[1])
    profile["spec"] = {"modulus": hex(0x20009), "curve": profile["spec"]["curve"]}
    profile["targets"] = {
        "portable": {"choices": {"window": 3, "vartime": "two-sided", "naf-window": 4}},
        "pclmul": {"choices": {"window": 6, "vartime": "naf", "interleave": 2}},
    }
    Path("tiny.json").write_text(json.dumps(profile))
    targets = ("--target", "portable,pclmul")
    status, out, _ = run("build", "tiny.toml", *targets, "--profile", "tiny.json", "--json")
    windows = {target: made["window"] for target, made in json.loads(out)["decisions"].items()}
    assert (status, windows) == (0, {"pclmul": "6", "portable": "3"})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_profile_as_an_editor_saves_it(tmp_path, encoding):
    (path := tmp_path / "p.json").write_text(EXAMPLE, encoding, newline="\r\n")
    assert "square=clmul" in fieldsmith.generate("AES", profile=path)["aes_pclmul.c"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"format": 1', '"format": 2', "format 2 is unknown"),
        ("0x11b", "0x11d", "another field"),
        ("fieldsmith profile", "other", "not a profile"),
        ("}\n}", "", "not valid JSON"),
        ('"choices"', '"choice"', "'choices' must be"),
        ('"reduce"', '"reduse"', "did you mean 'reduce'"),
        ('"reduce": "barrett"', '"threads": "on"', "--set"),
        ('"clmul"', '"gfni"', "no option of square on pclmul"),
    ],
)
def test_a_bad_profile_is_refused(run, old, new, cause):
    Path("bad.json").write_text(EXAMPLE.replace(old, new))
    status, _, err = run("generate", "AES", "--profile", "bad.json")
    assert (status, cause in err, Path("out").exists()) == (2, True, False)
