"""Compilers and generated code run in child processes, one for each core at a time."""

import signal
import subprocess
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path
from threading import BoundedSemaphore
from typing import TypeVar

from fieldsmith.harness.host import cores

T = TypeVar("T")
R = TypeVar("R")
Outcome = subprocess.CompletedProcess[bytes]

_free_cores = BoundedSemaphore(cores())


def run(command: Sequence[str | Path], stdin: bytes = b"", cwd: Path | None = None) -> Outcome:
    with _free_cores:
        return subprocess.run(command, input=stdin, cwd=cwd, capture_output=True, check=False)


def complaint(outcome: Outcome) -> str:
    """Why a child failed."""
    lines = outcome.stderr.decode(errors="replace").strip().splitlines()
    said = "\n".join(line[:300] for line in lines[:20])
    if outcome.returncode < 0:
        return f"crashed ({signal.strsignal(-outcome.returncode)})\n{said}".strip()
    return said or f"ended with status {outcome.returncode}"


def side_by_side(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """`map`, for work that mostly waits for child processes."""
    with _closing(ThreadPoolExecutor(cores() + 1)) as threads:
        return list(threads.map(work, items))


@contextmanager
def python_workers() -> Iterator[Executor]:
    """Processes for work that keeps Python busy. They leave Ctrl-C to their parent."""
    ignore_interrupts = (signal.SIGINT, signal.SIG_IGN)
    pool = ProcessPoolExecutor(cores(), get_context("spawn"), signal.signal, ignore_interrupts)
    with _closing(pool):
        yield pool


@contextmanager
def _closing(executor: Executor) -> Iterator[Executor]:
    try:
        yield executor
    finally:
        executor.shutdown(cancel_futures=True)
