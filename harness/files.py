"""Writes a single file whole, or not at all."""

import os
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from fieldsmith.generator.errors import InputError


def check_destinations(paths: Sequence[Path]) -> None:
    """A bad place is refused before the long work."""
    if len({os.path.realpath(path) for path in paths}) < len(paths):
        raise InputError(f"two reports cannot both go to {paths[0]}")
    for path in paths:
        folder = next((parent for parent in path.absolute().parents if parent.exists()), path)
        if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
            raise InputError(f"cannot write to {path}: it is not a writable file")
        if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
            raise InputError(f"cannot write to {path}: {folder} is not a writable folder")


def replace_file(path: Path, text: str) -> None:
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix="fieldsmith-scratch-", dir=path.parent) as scratch:
        (staged := Path(scratch, path.name)).write_bytes(text.encode())
        os.replace(staged, path)
