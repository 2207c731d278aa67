"""The command line when something else goes wrong, and beside files that are not its own."""

import os
import signal
import subprocess
import sys
from concurrent.futures import BrokenExecutor
from pathlib import Path
from select import select
from threading import get_ident

import pytest

from fieldsmith.cli import main
from fieldsmith.harness.system.processes import PythonWorkers, run, side_by_side
from fieldsmith.harness.toolchain.compiler import find_toolchain

COMMAND = sys.executable, "-m", "fieldsmith"
AES = "AES", "--target", "portable"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def compiler(monkeypatch, tmp_path):
    """Sets $CC to one that runs a shell command when it is given the tables."""

    def set_to(action):
        real = " ".join(f'"{word}"' for word in find_toolchain().command)
        Path("cc").write_text(f'case "$*" in *_tables.c*) {action};; esac\nexec {real} "$@"\n')
        monkeypatch.setenv("CC", f'sh "{tmp_path}/cc"')

    return set_to


def test_a_compiler_crash_leaves_the_earlier_output(compiler, capsys):
    assert main(["generate", "AES", "--target", "portable32"]) == 0
    before = {path: path.read_bytes() for path in Path("out/aes").iterdir()}
    compiler("kill -KILL $$")
    assert main(["build", *AES]) == 1
    assert "crashed" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in Path("out/aes").iterdir()} == before


@pytest.mark.sweep
@pytest.mark.parametrize("name", ["INT", "TERM"])
def test_a_signal_ends_a_compiler_that_would_go_on(name, compiler):
    compiler(f"kill -{name} $PPID; exec sleep 100")
    done = subprocess.run([*COMMAND, "build", *AES], capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (130, b"error: interrupted\n")
    assert not Path("out").exists()


def test_sigkill_leaves_no_process_and_the_next_run_no_scratch(compiler, monkeypatch, tmp_path):
    for variable in ("TMPDIR", "FIELDSMITH_CACHE"):
        monkeypatch.setenv(variable, str(tmp_path))
    os.mkfifo("alive")
    alive = os.open("alive", os.O_RDONLY | os.O_NONBLOCK)
    compiler(f"exec 3>{tmp_path}/alive; sleep 40 & kill -KILL $PPID; wait")
    # Workers hold the pipe of standard error, and the compiler's child holds `alive`.
    done = subprocess.run([*COMMAND, "build", *AES], capture_output=True, timeout=30)
    assert done.returncode == -signal.SIGKILL
    assert select([alive], [], [], 10)[0] and os.read(alive, 1) == b""
    os.close(alive)
    assert len(list(tmp_path.glob("*fieldsmith-*"))) > 1
    monkeypatch.delenv("CC")
    subprocess.run([*COMMAND, "build", *AES], capture_output=True, timeout=120, check=True)
    assert not list(tmp_path.rglob("*fieldsmith-*"))


PRESSES = {
    "plainly": "press()",
    "twice": "try: press()\n        finally: press()",
    "as another error": "try: press()\n        finally: raise ImportError",
    "in a finaliser": "type('T', (), {'__del__': lambda _: press()})(); time.sleep(5)",
}


@pytest.mark.parametrize("how", PRESSES)
def test_ctrl_c_during_the_imports(how):
    script = f"""
import runpy, signal, sys, time
def press(): signal.raise_signal(signal.SIGINT)
def hook(event, arguments):
    if event == "import" and arguments[0] == "typer":
        {PRESSES[how]}
sys.addaudithook(hook)
runpy.run_module("fieldsmith", run_name="__main__")
"""
    done = subprocess.run([sys.executable, "-c", script, "list"], capture_output=True)
    assert (done.returncode, done.stderr) == (130, b"error: interrupted\n")


def test_ctrl_c_before_the_command_line_is_loaded():
    Path("fieldsmith").write_text("""
import signal, sys
first = ("fieldsmith.generator.errors",)
sys.addaudithook(lambda _, names: names[:1] == first and signal.raise_signal(signal.SIGINT))
from fieldsmith.cli import main
""")
    done = subprocess.run([sys.executable, "fieldsmith"], capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (-signal.SIGINT, b"")


def test_an_interrupt_that_lands_on_another_thread():
    def work(_):
        run(["sleep", "0.1"])  # until the main thread waits
        signal.pthread_kill(get_ident(), signal.SIGTERM)
        run(["sleep", "20"]).check_returncode()
        Path("finished").touch()

    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        side_by_side(work, [0])
    signal.signal(signal.SIGTERM, usual)
    assert not Path("finished").exists()


def test_a_killed_worker(monkeypatch, capsys):
    submit = PythonWorkers.submit
    fatal = signal.raise_signal, signal.SIGKILL
    monkeypatch.setattr(PythonWorkers, "submit", lambda pool, *_: submit(pool, *fatal))
    assert main(["build", *AES]) == 1
    assert "a worker process was killed" in capsys.readouterr().err
    assert not Path("out").exists()


def test_a_pool_returns_long_results_and_reports_a_death():
    with PythonWorkers() as pool:
        assert pool.submit(bytes, 1 << 20).result() == bytes(1 << 20)
        with pytest.raises(BrokenExecutor):
            pool.submit(os._exit, 1).result()


@pytest.mark.parametrize("words", ["list", pytest.param("list --json", marks=pytest.mark.sweep)])
def test_a_closed_standard_output(words):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, *words.split()], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert done.stderr == b""


@pytest.mark.parametrize("option", ["--csv", pytest.param("--html", marks=pytest.mark.sweep)])
def test_a_report_replaces_only_a_report(option, capsys):
    words = ["explore", "5", "--target", "portable", option]
    Path("mine").write_text("degree,notes\n")
    Path("link").symlink_to("mine")
    Path("dangling").symlink_to("nowhere")
    assert [main([*words, name]) for name in ("mine", "link", "dangling")] == [2, 2, 2]
    assert "mine was edited, or was not written by fieldsmith" in capsys.readouterr().err
    assert Path("mine").read_text() == "degree,notes\n"
    Path("report").touch()
    assert [main([*words, "report"]), main([*words, "report", "--top", "1"])] == [0, 0]


def test_an_edited_curve_stays_and_no_report_appears_without_it():
    words = ["explore", "GF(2^7-1)[x]/(x^3-3)", "--curve", "--target", "portable", "--csv", "rows"]
    assert [main(words), main(words)] == [0, 0]
    [spec] = Path("out").iterdir()
    spec.write_text(spec.read_text(), newline="\r\n")
    assert main(words) == 0
    spec.write_text(edited := spec.read_text() + "# mine\n")
    Path("rows").unlink()
    assert (main(words), spec.read_text(), Path("rows").exists()) == (2, edited, False)
