import errno
import hashlib
import json
from pathlib import Path

import pytest

from fieldsmith.generator.errors import InputError
from fieldsmith.generator.spec import read_spec
from fieldsmith.generator.variant import Variant
from fieldsmith.harness.build import build, write_sources


def variant(*targets, prefix="f"):
    return Variant.of(read_spec("z^8 + z^4 + z^3 + z + 1"), targets, {}, prefix)


def snapshot(folder):
    return {str(p.relative_to(folder)): p.is_file() and p.read_bytes() for p in folder.rglob("*")}


def test_generating_is_repeatable_and_needs_no_compiler(tmp_path, monkeypatch):
    monkeypatch.setenv("CC", "absent")
    [manifest] = write_sources([variant()], tmp_path / "one")
    write_sources([variant()], tmp_path / "two")
    assert snapshot(tmp_path / "one") == snapshot(tmp_path / "two")
    files = snapshot(tmp_path / "one/f")
    assert json.loads(files.pop("manifest.json")) == manifest
    assert manifest["files"] == {n: hashlib.sha256(data).hexdigest() for n, data in files.items()}
    assert (manifest["format"], manifest["checks"], "passed" in manifest) == (1, [], False)


def test_stale_files_go_and_other_files_stay(tmp_path):
    [manifest] = build([variant("pclmul", "portable")], tmp_path)
    assert manifest["passed"]
    assert {"libf.a", "libf.so", "f_pclmul.c"} <= snapshot(tmp_path / "f").keys()
    (tmp_path / "f/notes.txt").write_text("mine")
    [manifest] = write_sources([variant("portable")], tmp_path)
    assert snapshot(tmp_path / "f").keys() == {*manifest["files"], "manifest.json", "notes.txt"}
    assert not {"libf.a", "libf.so", "f_pclmul.c"} & manifest["files"].keys()


@pytest.mark.parametrize("earlier_run", [False, True])
@pytest.mark.parametrize("name", ["f.h", "manifest.json"])
def test_a_users_file_is_never_overwritten(name, earlier_run, tmp_path):
    if earlier_run:
        write_sources([variant()], tmp_path)
    (tmp_path / "f").mkdir(exist_ok=True)
    (tmp_path / "f" / name).write_text('{"mine": true}')
    before = snapshot(tmp_path)
    with pytest.raises(InputError, match=f"{name} was"):
        write_sources([variant(prefix="first"), variant("portable")], tmp_path)
    assert snapshot(tmp_path) == before


def test_a_manifest_cannot_name_a_file_outside_its_folder(tmp_path):
    [manifest] = write_sources([variant()], tmp_path)
    (tmp_path / "other").write_text("")
    manifest["files"]["../other"] = hashlib.sha256().hexdigest()
    (tmp_path / "f/manifest.json").write_text(json.dumps(manifest))
    write_sources([variant()], tmp_path)
    assert (tmp_path / "other").exists()


@pytest.mark.parametrize("earlier_run", [False, True])
def test_a_full_disk_changes_nothing(earlier_run, tmp_path, monkeypatch):
    if earlier_run:
        write_sources([variant()], tmp_path)
    before, write = snapshot(tmp_path), Path.write_bytes

    def fill_up(path, data):
        if path.name == "manifest.json":
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, data)

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    with pytest.raises(InputError, match="No space left"):
        write_sources([variant("portable")], tmp_path)
    assert snapshot(tmp_path) == before


def test_a_file_in_the_way(tmp_path):
    (tmp_path / "out").write_text("")
    with pytest.raises(InputError, match="is not a folder"):
        build([variant()], tmp_path / "out")
