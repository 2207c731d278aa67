"""Runs child processes and Python workers, one for each core, and ends them on Ctrl-C."""

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import (
    BrokenExecutor,
    CancelledError,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
    wait,
)
from contextlib import ExitStack
from functools import cache, partial
from multiprocessing import get_context, parent_process
from pathlib import Path
from subprocess import PIPE
from tempfile import NamedTemporaryFile, gettempdir
from threading import BoundedSemaphore, Event, Lock, Thread
from typing import Any, TypeVar
from weakref import WeakSet

from fieldsmith.harness.system.files import uninterrupted
from fieldsmith.harness.system.host import collect_seldom, cores
from fieldsmith.harness.system.scratch import scratch_in, sweep

T = TypeVar("T")
R = TypeVar("R")
Outcome = subprocess.CompletedProcess[bytes]

_free_cores = cache(BoundedSemaphore)
_interrupted = Event()
_starting_guard = Lock()
_pools: "WeakSet[PythonWorkers]" = WeakSet()


class Crash(BrokenExecutor):
    """A compiler died. Like the death of a worker, that says nothing of the input or the code."""


def run(
    command: Sequence[str | Path],
    stdin: bytes = b"",
    cwd: Path | None = None,
    timeout: float | None = None,
) -> Outcome:
    """Runs a command once a core is free. After `timeout` seconds, raises TimeoutExpired."""
    with _free_cores(cores()):
        _stop_if_interrupted()
        with subprocess.Popen(
            command, stdin=PIPE, stdout=PIPE, stderr=PIPE, cwd=cwd, process_group=_children()
        ) as child:
            try:
                _stop_if_interrupted()  # while the child was starting
                out, err = child.communicate(stdin, timeout)
            finally:
                child.kill()  # if the wait was interrupted
        return Outcome(command, child.returncode, out, err)


def _children() -> int:
    """The process group of every child, and of theirs."""
    with _starting_guard:
        return _guard(os.getpid())


@cache
def _guard(owner: int) -> int:
    """Starts a shell that kills its process group when the owner dies, however that happens."""
    reader, _held_open = os.pipe()
    script = "trap '' TERM; exec >&- 2>&-; read line; kill 0"
    stdin = (os.POSIX_SPAWN_DUP2, reader, 0)
    guard = os.posix_spawn("/bin/sh", ["sh", "-c", script], {}, file_actions=[stdin], setpgroup=0)
    os.close(reader)
    return guard


def _stop_if_interrupted() -> None:
    if _interrupted.is_set():
        raise CancelledError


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
            return [_result(job) for job in [threads.submit(work, item) for item in items]]
        except KeyboardInterrupt:  # only the main thread sees it, and must tell the others
            _interrupted.set()
            os.killpg(_children(), signal.SIGTERM)
            for pool in list(_pools):
                pool.terminate()
            threads.shutdown(cancel_futures=True)
            _interrupted.clear()
            raise
        except Exception:
            threads.shutdown(wait=False, cancel_futures=True)
            raise


def _result(job: Future[R]) -> R:
    # A signal that lands on another thread is handled only when the main one wakes.
    while not wait([job], timeout=0.2).done:
        pass
    return job.result()


class PythonWorkers(ProcessPoolExecutor):
    """Processes for work that keeps Python busy. Ctrl-C ends them without a traceback."""

    def __init__(self) -> None:
        super().__init__(cores(), get_context("spawn"), _start_worker)
        sweep(temporary := Path(gettempdir()))
        self._cleanup = ExitStack()
        self._parcels = self._cleanup.enter_context(scratch_in(temporary))
        _pools.add(self)

    def submit(self, work: Callable[..., R], /, *args: Any, **kwargs: Any) -> Future[R]:
        # A new worker inherits the mask, so the signal waits until it has finished importing.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            with uninterrupted():  # a worker that is half started would print a traceback
                return super().submit(_send, self._parcels, partial(work, *args, **kwargs))
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        """Work that has not begun is dropped, so that an error ends a `with` at once."""
        if isinstance(sys.exception(), KeyboardInterrupt):  # a `kill` reaches only this process
            self.terminate()
        super().shutdown(wait, cancel_futures=cancel_futures)
        self._cleanup.close()

    def terminate(self) -> None:
        for worker in list((self._processes or {}).values()):
            worker.terminate()


class _Parcel(str):
    """The name of a file that holds a result. Unpickling it gives the result itself."""

    def __reduce__(self) -> tuple[Callable[[str], Any], tuple[str]]:
        return _receive, (str(self),)


def _send(folder: Path, work: Callable[[], object]) -> Any:
    """Returns a result in a file: the pool would hang if a worker died within a long message."""
    result = work()
    with NamedTemporaryFile(dir=folder, delete=False) as file:
        pickle.dump(result, file)
    return _Parcel(file.name)


def _receive(name: str) -> Any:
    with open(name, "rb") as file:
        os.unlink(name)
        return pickle.load(file)


def _start_worker() -> None:
    collect_seldom()
    Thread(target=_end_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])


def _end_with_parent() -> None:
    parent = parent_process()
    assert parent
    parent.join()
    os._exit(1)
