"""Scratch folders. Each is locked while its run lives, so a later run knows which to remove."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp

PREFIX = ".fieldsmith-scratch-"


@contextmanager
def scratch_in(parent: Path) -> Iterator[Path]:
    while True:
        with locked(folder := Path(mkdtemp(prefix=PREFIX, dir=parent))):
            if folder.exists():  # another run may have swept it before it was locked
                try:
                    yield folder
                finally:
                    shutil.rmtree(folder, ignore_errors=True)
                return


def sweep(parent: Path, salvage: Callable[[Path], None] = lambda folder: None) -> None:
    """Removes the scratch folders that killed runs left in `parent`."""
    for folder in parent.glob(f"{PREFIX}*"):
        with locked(folder, wait=False) as abandoned:
            if abandoned and not folder.is_symlink():
                salvage(folder)
                shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def locked(folder: Path, *, wait: bool = True) -> Iterator[bool]:
    """Locks a folder. Yields False if it cannot, as when the folder is absent or has no locks."""
    with ExitStack() as stack:
        held = False
        with suppress(ImportError, OSError):
            import fcntl

            handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            stack.callback(os.close, handle)
            fcntl.flock(handle, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
            held = True
        yield held
