"""Writes output folders whole, and touches no file that is not fieldsmith's own."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from fieldsmith.generator.errors import InputError
from fieldsmith.harness.files import locked, not_ours, uninterrupted, writing_to
from fieldsmith.harness.manifest import FORMAT, Manifest, digest

MANIFEST = "manifest.json"
Folder = tuple[Mapping[str, bytes], Manifest]
Move = tuple[Path, Path]


def check_writable(folder: Path, files: Mapping[str, bytes], export: str | None = None) -> None:
    """Refuses a folder that `write` could not fill with `files`, of a library or an `export`."""
    with locked(folder.parent), writing_to(folder):
        _replaceable(folder, files, export)


def write(out: Path, folders: Sequence[Folder]) -> None:
    """All of them or none, each under the name of its export or its prefix."""
    with writing_to(out):
        out.mkdir(parents=True, exist_ok=True)
    with locked(out), uninterrupted(), writing_to(out):
        with ExitStack() as stack:
            moves = [move for folder in folders for move in _stage(out, *folder, stack)]
            _move_all(moves)
        for source, _ in moves:
            _remove_empty_folders(source.parent, out)


def _stage(
    out: Path, files: Mapping[str, bytes], manifest: Manifest, stack: ExitStack
) -> Iterator[Move]:
    """Does whatever needs space, and gives the renames that remain."""
    folder = out / (manifest.get("export") or manifest["prefix"])
    with writing_to(folder):
        old = _replaceable(folder, files, manifest.get("export"))
        scratch = TemporaryDirectory(prefix=".fieldsmith-", dir=folder if folder.exists() else out)
        staged = Path(stack.enter_context(scratch), "staged")
        record = (json.dumps(manifest, indent=2) + "\n").encode()
        for name, data in {**files, MANIFEST: record}.items():
            (staged / name).parent.mkdir(parents=True, exist_ok=True)
            (staged / name).write_bytes(data)
        yield from ((folder / name, staged.with_name(str(i))) for i, name in enumerate(old))
        yield from _arrivals(staged, folder)


def _arrivals(staged: Path, place: Path) -> Iterator[Move]:
    """A manifest comes last, so that it never lists a file that is yet to come."""
    if staged.is_dir() and place.is_dir():
        for name in sorted(os.listdir(staged), key=lambda name: name == MANIFEST):
            yield from _arrivals(staged / name, place / name)
    else:
        yield staged, place


def _move_all(moves: Sequence[Move]) -> None:
    with ExitStack() as undo:
        for source, destination in moves:
            os.replace(source, destination)
            undo.callback(os.replace, destination, source)
        undo.pop_all()


def _remove_empty_folders(folder: Path, out: Path) -> None:
    with suppress(OSError):
        while folder != out:
            folder.rmdir()
            folder = folder.parent


def _replaceable(folder: Path, files: Mapping[str, bytes], export: str | None) -> list[str]:
    """The files that must make way for `files`, with the manifest last."""
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise InputError(f"cannot write to {folder}: {nearest} is not a folder")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError(f"cannot write to {folder}: permission denied")
    ours = _ours(folder, export)
    for name, data in files.items():
        path = folder / name
        if blocked := _obstacles(folder, name):
            raise InputError(f"cannot write to {path}: {blocked[0]} is not a plain folder")
        if name not in ours and os.path.lexists(path) and _contents(path) != data:
            raise not_ours(path, "choose another folder or prefix")
    return [name for name in (*sorted({*ours, *files}), MANIFEST) if (folder / name).exists()]


def _ours(folder: Path, export: str | None) -> set[str]:
    """The files that are still as an earlier run wrote them."""
    path = folder / MANIFEST
    if not os.path.lexists(path):
        return set()
    try:
        old = json.loads(_contents(path) or b"")
        version, hashes, newer = old["fieldsmith"], old["files"], old["format"] > FORMAT
        # A manifest may have been edited: it gives no claim to a file outside the folder.
        inside = [name for name in hashes if _lies_in(folder, name)]
        listed = ((name, _contents(folder / name)) for name in inside)
        ours = {name for name, data in listed if data is not None and digest(data) == hashes[name]}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise not_ours(path, "choose another folder or prefix") from None
    if newer:
        raise InputError(f"{path} was written by a newer fieldsmith ({version})")
    if old.get("export") != export:
        held = "an export" if "export" in old else "a library with that prefix"
        raise InputError(f"{folder} holds {held}; move it away, or choose another folder")
    return ours


def _lies_in(folder: Path, name: str) -> bool:
    return not ({"", ".", ".."} & set(name.split("/")) or _obstacles(folder, name))


def _obstacles(folder: Path, name: str) -> list[Path]:
    above = (folder / parent for parent in Path(name).parents[:-1])
    return [path for path in above if path.is_symlink() or (path.exists() and not path.is_dir())]


def _contents(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() and not path.is_symlink() else None
