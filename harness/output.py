"""Writes an output folder whole, and touches no file that is not fieldsmith's own."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from fieldsmith.generator.errors import InputError
from fieldsmith.harness.manifest import FORMAT, Manifest, digest

MANIFEST = "manifest.json"


def check_writable(folder: Path, files: Mapping[str, bytes]) -> None:
    """Refuses a folder that `write` could not fill with `files`."""
    with _as_input_error(folder):
        nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
        if not nearest.is_dir():
            raise InputError(f"cannot write to {folder}: {nearest} is not a folder")
        if not os.access(nearest, os.W_OK | os.X_OK):
            raise InputError(f"cannot write to {folder}: permission denied")
        ours = _ours(folder)
        for name, data in files.items():
            path = folder / name
            above = (folder / parent for parent in Path(name).parents[:-1])
            if blocked := [p for p in above if p.is_symlink() or p.is_file()]:
                raise InputError(f"cannot write to {path}: {blocked[0]} is not a plain folder")
            if name not in ours and os.path.lexists(path) and _contents(path) != data:
                raise InputError(
                    f"{path} was edited, or was not written by fieldsmith; "
                    "move it away, or choose another folder or prefix"
                )


def write(folder: Path, files: Mapping[str, bytes], manifest: Manifest) -> None:
    check_writable(folder, files)
    files = {**files, MANIFEST: (json.dumps(manifest, indent=2) + "\n").encode()}
    with _as_input_error(folder):
        folder.parent.mkdir(parents=True, exist_ok=True)
        exists = folder.exists()
        # Whatever can fail for want of space happens before the first file is replaced.
        with TemporaryDirectory(
            prefix=".fieldsmith-", dir=folder if exists else folder.parent
        ) as d:
            staged = Path(d, "staged")
            staged.mkdir()
            for name, data in files.items():
                (staged / name).parent.mkdir(parents=True, exist_ok=True)
                (staged / name).write_bytes(data)
            if not exists:
                staged.rename(folder)
                return
            for name in _ours(folder) - files.keys():
                (folder / name).unlink()
            for name in files:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                os.replace(staged / name, folder / name)


def _ours(folder: Path) -> set[str]:
    """The files that are still as an earlier run wrote them."""
    path = folder / MANIFEST
    if not os.path.lexists(path):
        return set()
    try:
        old = json.loads(path.read_bytes())
        version, hashes, newer = old["fieldsmith"], dict(old["files"]), old["format"] > FORMAT
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} was not written by fieldsmith; move it away") from None
    if newer:
        raise InputError(f"{path} was written by a newer fieldsmith ({version})")
    # A manifest may have been edited: it gives no claim to a file outside the folder.
    inside = (name for name in hashes if _lies_in(folder, name))
    listed = ((name, _contents(folder / name)) for name in inside)
    return {name for name, data in listed if data is not None and digest(data) == hashes[name]}


def _lies_in(folder: Path, name: str) -> bool:
    return "\0" not in name and (folder / name).parent.resolve().is_relative_to(folder.resolve())


def _contents(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() and not path.is_symlink() else None


@contextmanager
def _as_input_error(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror}") from None
