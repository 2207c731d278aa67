"""The oldest release of each dependency that pyproject.toml allows."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SOURCES = "fieldsmith", "generator", "harness", "params"
TINY = 'name = "tiny"\nfield.polynomial = "z¹¹ + z² + 1"\ncurve = { a = 1, b = 1 }\n'
K283 = "-----BEGIN EC PARAMETERS-----\nBgUrgQQAEA==\n-----END EC PARAMETERS-----\n"
CLUSTER = """
from distributed import LocalCluster
from fieldsmith.cli import main

local = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
with LocalCluster(n_workers=1, processes=False, **local) as cluster:
    assert main(["explore", "20..21", "--scheduler", cluster.scheduler_address]) == 0
"""
CHART = """
import sys
from pathlib import Path

sys.path.append(sys.argv[1])
from plots import times_of_kp

times = {"ns": {"kP": 9000}, "over_openssl": {"kP": 20}}
times_of_kp("a CPU", {"K-283": {"pclmul": times}}, chart := Path("chart.svg"))
print(chart.read_text())
"""


def requirements():
    """Those of the build, the program, and each extra but the developers'."""
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    extras = settings["project"]["optional-dependencies"]
    return [
        *settings["build-system"]["requires"],
        *settings["project"]["dependencies"],
        *(line for name in extras if name != "dev" for line in extras[name]),
    ]


def test_each_requirement_has_a_floor():
    assert [line for line in requirements() if ">=" not in line] == []


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """Runs a new environment's Python, which has the floors and a fieldsmith built with them."""
    folder = tmp_path_factory.mktemp("floors")
    program, source = folder / "venv/bin/python", folder / "source"
    for name in SOURCES:
        shutil.copytree(ROOT / name, source / name, True, shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    (folder / "tiny.toml").write_text(TINY, "utf-16")
    (folder / "k283.pem").write_text(K283)

    def run(*words, program=program, status=0, **variables):
        settings = os.environ | {"PYTHONPATH": "", "FIELDSMITH_CACHE": str(folder)} | variables
        done = subprocess.run(
            [program, *words], cwd=folder, env=settings, capture_output=True, text=True, timeout=900
        )
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done.stdout + (done.stderr if status else "")

    run("-m", "venv", "--without-pip", "venv", program=sys.executable)
    install = "-m", "pip", "--python", program, "install", "--quiet", "--no-compile"
    floors = [re.sub(r">=([\w.]+)[^;]*", r"==\1", line) for line in requirements()]
    run(*install, *floors, program=sys.executable)
    run(*install, "--no-index", "--no-build-isolation", source, program=sys.executable)
    return run


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("command", "expected", "status"),
    [
        ("--help", "explore", 0),
        ("build --help", "--target", 0),
        ("build --no-such-option", "no-such-option", 2),
        ("list", "K-283", 0),
        ("show k283.pem", "283", 0),
        ("show tiny.toml", "z^11 + z^2 + 1", 0),
        ("show z^8+1", "reducible", 2),
        ("explore 17 --html ranks.html", "z^17", 0),
        ("explore 64 --odd --curve", "GF(", 0),
        ("export verilog AES", "verilog", 0),
    ],
)
def test_a_command(python, command, expected, status):
    assert expected in python("-m", "fieldsmith", *command.split(), status=status)


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("spec", "means"), [("tiny.toml --target pmull", {"unicorn", "cpu"}), ("QM31", {"cpu"})]
)
def test_build_with_the_compiler_and_emulator_that_pip_installs(python, spec, means):
    command = f"-m fieldsmith build {spec} --target portable --json"
    clang = python("-c", "import sys; print(sys.executable)").strip() + " -m ziglang cc"
    manifest = json.loads(python(*command.split(), CC=clang, FIELDSMITH_EMULATE="unicorn"))
    assert {check["means"] for check in manifest["checks"] if check["status"] == "passed"} >= means


@pytest.mark.sweep
def test_a_cluster(python):
    assert "21" in python("-c", CLUSTER)


@pytest.mark.sweep
def test_a_chart(python):
    assert "K-283" in python("-c", CHART, ROOT / "scripts")
