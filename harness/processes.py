"""Compilers and generated code run in child processes, one for each core at a time."""

import signal
import subprocess
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import CancelledError, Future, ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from threading import BoundedSemaphore, Event
from typing import Any, TypeVar

from fieldsmith.harness.host import cores

T = TypeVar("T")
R = TypeVar("R")
Outcome = subprocess.CompletedProcess[bytes]

_free_cores = BoundedSemaphore(cores())
_interrupted = Event()


def run(command: Sequence[str | Path], stdin: bytes = b"", cwd: Path | None = None) -> Outcome:
    with _free_cores:
        if _interrupted.is_set():
            raise CancelledError
        return subprocess.run(command, input=stdin, cwd=cwd, capture_output=True, check=False)


def complaint(outcome: Outcome) -> str:
    """Why a child failed."""
    lines = outcome.stderr.decode(errors="replace").strip().splitlines()
    said = "\n".join(line[:500] for line in lines[:20])
    if outcome.returncode < 0:
        return f"{said}\ncrashed ({signal.strsignal(-outcome.returncode)})".strip()
    return said or f"ended with status {outcome.returncode}"


def side_by_side(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """`map`, for work that mostly waits for child processes."""
    with ThreadPoolExecutor(cores() + 1) as threads:
        try:
            return list(threads.map(work, items))
        except KeyboardInterrupt:  # only the main thread sees it, and must tell the others
            _interrupted.set()
            threads.shutdown(cancel_futures=True)
            _interrupted.clear()
            raise


class PythonWorkers(ProcessPoolExecutor):
    """Processes for work that keeps Python busy. Ctrl-C ends them without a traceback."""

    def __init__(self) -> None:
        super().__init__(cores(), get_context("spawn"), _die_on_interrupt)

    def submit(self, work: Callable[..., R], /, *args: Any, **kwargs: Any) -> Future[R]:
        # A new worker inherits the mask, so the signal waits until it has finished importing.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            return super().submit(work, *args, **kwargs)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _die_on_interrupt() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
