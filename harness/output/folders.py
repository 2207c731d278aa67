"""Writes output folders atomically, and never overwrites a file that fieldsmith did not write."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from fieldsmith.generator.errors import InputError
from fieldsmith.harness.evidence.manifest import FORMAT, Manifest, digest
from fieldsmith.harness.system.files import as_written, not_ours, uninterrupted, writing_to
from fieldsmith.harness.system.scratch import PREFIX, locked, scratch_in, sweep

MANIFEST = "manifest.json"
FAILED = ".failed"  # no prefix has a dot
# In a scratch folder: the new files, and a mark that they have begun to replace the old ones.
_STAGED, _BEGUN = "staged", "begun"
Folder = tuple[Mapping[str, bytes], Manifest]
Move = tuple[Path, Path]


def check_writable(folder: Path, files: Mapping[str, bytes], export: str | None = None) -> None:
    """Refuses a folder that `write` could not fill with `files`, of a library or an `export`."""
    with locked(folder.parent), uninterrupted(), writing_to(folder):
        _recover(folder.parent)
        _replaceable(folder, files, export)


def write(out: Path, folders: Sequence[Folder]) -> list[Manifest]:
    """Writes all the folders or none, each in its `place`, and returns their manifests."""
    with writing_to(out):
        out.mkdir(parents=True, exist_ok=True)
    with locked(out), uninterrupted(), writing_to(out), ExitStack() as stack:
        _recover(out)
        staged = [_stage(out, *folder, stack) for folder in folders]
        # A new folder is staged in `out`, and arrives by one rename, which cannot be half done.
        for scratch in (scratch for scratch, _ in staged if scratch.parent != out):
            (scratch / _BEGUN).touch()
            stack.callback((scratch / _BEGUN).unlink)
        _move_all(moves := [move for _, own in staged for move in own])
        stack.close()
        for source, _ in moves:
            _remove_empty_folders(source.parent, out)
        for _, manifest in folders:
            if manifest.get("passed"):
                _remove_failed(place(out, manifest))
    return [manifest for _, manifest in folders]


def place(out: Path, manifest: Manifest) -> Path:
    """The folder for a manifest. A failed run goes beside a good output, and not over it."""
    folder: Path = out / (manifest.get("export") or manifest["prefix"])
    if manifest.get("passed") is False and _ours(folder, manifest.get("export")):
        earlier = json.loads((folder / MANIFEST).read_bytes())
        if earlier.get("passed") is not False:
            return folder.with_name(folder.name + FAILED)
    return folder


def _stage(
    out: Path, files: Mapping[str, bytes], manifest: Manifest, stack: ExitStack
) -> tuple[Path, list[Move]]:
    """Writes the files to a scratch folder. Returns that folder, and the renames that remain."""
    folder = place(out, manifest)
    with writing_to(folder):
        old = _replaceable(folder, files, manifest.get("export"))
        scratch = stack.enter_context(scratch_in(folder if folder.exists() else out))
        record = (json.dumps(manifest, indent=2) + "\n").encode()
        for name, data in {**files, MANIFEST: record}.items():
            (path := scratch / _STAGED / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        return scratch, _moves(scratch, folder, old)


def _moves(scratch: Path, folder: Path, old: Sequence[str]) -> list[Move]:
    departures = [(folder / name, scratch / str(i)) for i, name in enumerate(old)]
    return [*departures, *_arrivals(scratch / _STAGED, folder)]


def _recover(out: Path) -> None:
    """Clears up after killed runs."""
    for folder in {out, *(scratch.parent for scratch in out.glob(f"*/{PREFIX}*"))}:
        sweep(folder, _finish)


def _finish(scratch: Path) -> None:
    """Makes the renames that a killed run had left to make."""
    folder, staged = scratch.parent, scratch / _STAGED
    if (scratch / _BEGUN).exists() and (staged / MANIFEST).exists():
        paths = (path for path in staged.rglob("*") if path.is_file())
        files = {path.relative_to(staged).as_posix(): path.read_bytes() for path in paths}
        export = json.loads(files.pop(MANIFEST)).get("export")
        _move_all(_moves(scratch, folder, _replaceable(folder, files, export)))


def _remove_failed(folder: Path) -> None:
    """Removes the output of an earlier failed run, except files that were edited since."""
    failed = folder.with_name(folder.name + FAILED)
    with suppress(InputError, OSError):
        for name in _replaceable(failed, {}, None):
            (failed / name).unlink()
            _remove_empty_folders((failed / name).parent, folder.parent)


def _arrivals(staged: Path, goal: Path) -> Iterator[Move]:
    """The renames into `goal`. The manifest is last, so it never lists a missing file."""
    if staged.is_dir() and goal.is_dir():
        for name in sorted(os.listdir(staged), key=lambda name: name == MANIFEST):
            yield from _arrivals(staged / name, goal / name)
    else:
        yield staged, goal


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
        if name not in ours and os.path.lexists(path) and _contents(path) != as_written(data):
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
    return as_written(path.read_bytes()) if path.is_file() and not path.is_symlink() else None
