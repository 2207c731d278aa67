"""Writes single files atomically, and checks that a destination is safe to write."""

import os
import re
import signal
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from fieldsmith.generator.errors import InputError
from fieldsmith.harness.system.scratch import scratch_in, sweep

# How the CSV and the HTML of `explore` begin.
_REPORT = re.compile(
    rb"(degree,)?workload,target,(cpu,)?rank,"
    rb"|\s*<!doctype html>.*<title>[^<]*: reduction polynomials</title>",
    re.DOTALL,
)
_REPORT_HEAD_BYTES = 512
_ENDINGS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


def check_destinations(paths: Sequence[Path]) -> None:
    """Refuses paths that cannot be written, so that a command fails before its long work."""
    if len({os.path.realpath(path) for path in paths}) < len(paths):
        raise InputError(f"two reports cannot both go to {paths[0]}")
    for path in paths:
        if os.path.lexists(path) and not (path.is_file() and os.access(path, os.W_OK)):
            raise InputError(f"cannot write to {path}: it is not a writable file")
        check_folder_of(path)


def check_folder_of(path: Path) -> None:
    """Checks that the path's nearest existing folder is writable."""
    folder = next((parent for parent in path.absolute().parents if parent.exists()), path)
    if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
        raise InputError(f"cannot write to {path}: {folder} is not a writable folder")


def check_reports(texts: Sequence[tuple[Path, str]]) -> None:
    """Refuses to replace any file but an earlier report, an empty one, or the same text."""
    check_destinations([path for path, _ in texts])
    for path, text in texts:
        if path.exists():
            with path.open("rb") as file:
                old = as_written(file.read(2 * len(text.encode()) + _REPORT_HEAD_BYTES))
            if old not in (b"", text.encode()) and not _REPORT.match(old[:_REPORT_HEAD_BYTES]):
                raise not_ours(path, "name another place")


def as_written(data: bytes) -> bytes:
    """Undoes the CRLF that git may check a text file out with. Like git, it goes by NUL bytes."""
    return data if 0 in data else data.replace(b"\r\n", b"\n")


def not_ours(path: Path, remedy: str) -> InputError:
    return InputError(
        f"{path} was edited, or was not written by fieldsmith; move it away, or {remedy}"
    )


def replace_file(path: Path, text: str) -> None:
    replace_files({path: text})


def replace_files(texts: Mapping[Path, str]) -> None:
    """Writes every file before replacing any, so that a full disk changes nothing."""
    with uninterrupted(), ExitStack() as stack:
        staged = {}
        for path, text in texts.items():
            with writing_to(path):
                folder = path.resolve().parent
                folder.mkdir(parents=True, exist_ok=True)
                sweep(folder)
                staged[path] = stack.enter_context(scratch_in(folder)) / "staged"
                staged[path].write_bytes(text.encode())
        for path, file in staged.items():
            with writing_to(path):
                os.replace(file, path.resolve())


@contextmanager
def writing_to(place: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write to {place}: {error.strerror}") from None


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Delays Ctrl-C and `kill` to the end. A signal mask would cover only this thread."""
    received: list[int] = []
    try:
        with ExitStack() as stack:
            with suppress(ValueError):  # only the main thread may, and only it is interrupted
                for number in _ENDINGS:
                    usual = signal.signal(number, lambda which, _: received.append(which))
                    stack.callback(signal.signal, number, usual)
            yield
    finally:
        for which in received:
            signal.raise_signal(which)
