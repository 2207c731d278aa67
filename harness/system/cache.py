"""A cache of built files, each named by a hash of its inputs. Concurrent runs can share it."""

import hashlib
import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from fieldsmith.generator.errors import InputError
from fieldsmith.harness.system.files import writing_to
from fieldsmith.harness.system.scratch import scratch_in, sweep

SIZE_LIMIT = 512 << 20
IN_USE_SECONDS = 3600  # another run may still need an entry this fresh
_OURS = re.compile(r"[0-9a-f]{40}-.+")
_EMPTY = b"empty"


def cached(name: str, inputs: object, make: Callable[[Path], object]) -> Path:
    """The file that `make(path)` writes in a folder of its own. `repr(inputs)` is the key.

    An entry that has changed is made again, unless it was made empty, for the caller to fill.
    """
    folder = _open(_location())
    entry = folder / f"{hashlib.sha256(repr(inputs).encode()).hexdigest()[:40]}-{name}"
    seal = entry.with_name(f"{entry.name}.seal")
    with suppress(OSError):
        if seal.read_bytes() in (_seal_of(entry), _EMPTY):
            os.utime(entry)
            os.utime(seal)
            return entry
    with writing_to(f"the cache {folder}"), scratch_in(folder) as scratch:
        make(made := Path(scratch, name))
        Path(scratch, seal.name).write_bytes(_seal_of(made))
        os.replace(made, entry)
        os.replace(Path(scratch, seal.name), seal)
    return entry


def _seal_of(path: Path) -> bytes:
    """A file's hash and whether it is executable, to detect a damaged entry."""
    if not (data := path.read_bytes()):
        return _EMPTY
    return hashlib.sha256(data).digest() + (b"x" if os.access(path, os.X_OK) else b"")


def trim(folder: Path, limit: int = SIZE_LIMIT) -> None:
    """Drops the least recently used entries beyond `limit` bytes, and what killed runs left."""
    sweep(folder)
    entries = []
    for path in folder.iterdir():
        if _OURS.fullmatch(path.name):
            with suppress(OSError):
                entries.append((path.stat().st_mtime, path.stat().st_size, path))
    for used, size, path in sorted(entries, reverse=True):
        limit -= size
        if used < time.time() - IN_USE_SECONDS and limit < 0:
            with suppress(OSError):
                path.unlink()


def _location() -> Path:
    if chosen := os.environ.get("FIELDSMITH_CACHE"):
        return Path(chosen).absolute()
    try:
        caches = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    except RuntimeError:
        raise InputError("no home folder for the cache; set FIELDSMITH_CACHE to a folder") from None
    return Path(caches, "fieldsmith").absolute()


@cache
def _open(folder: Path) -> Path:
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    if not (folder.is_dir() and os.access(folder, os.R_OK | os.W_OK | os.X_OK)):
        raise InputError(f"cannot write to the cache {folder}; set FIELDSMITH_CACHE to a folder")
    trim(folder)
    return folder
