import errno
import hashlib
import json
import os
import resource
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest

from fieldsmith.generator.errors import InputError
from fieldsmith.generator.library.variant import Variant
from fieldsmith.generator.spec import read_spec
from fieldsmith.harness.build import build
from fieldsmith.harness.generate import write_sources
from fieldsmith.harness.output import folders as output
from fieldsmith.harness.system.scratch import scratch_in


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


def folders(text):
    """Two outputs. Each text has a file and a folder that the other lacks."""
    files = {"both.c": text.encode(), f"{text}.c": b"", f"{text}/inner/x.c": b""}
    hashes = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    return [(files, {"format": 1, "fieldsmith": "0", "prefix": p, "files": hashes}) for p in "fg"]


def written(out, text):
    output.write(out, folders(text))
    return snapshot(out)


@pytest.mark.parametrize("earlier_run", [False, True])
@pytest.mark.parametrize("mishap", [signal.SIGINT, signal.SIGTERM, errno.EIO])
def test_a_mishap_at_any_rename_leaves_all_or_nothing(mishap, earlier_run, tmp_path, monkeypatch):
    new, rename = written(tmp_path / "expected", "new"), os.replace
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    for moment in range(16 if earlier_run else 2):
        out, calls = tmp_path / str(moment), count()
        old = written(out, "old") if earlier_run else {}

        def unlucky(source, destination, calls=calls, moment=moment):
            if next(calls) == moment:
                if mishap is errno.EIO:
                    raise OSError(mishap, "Input/output error")
                signal.raise_signal(mishap)
            rename(source, destination)

        with monkeypatch.context() as patch:
            patch.setattr(os, "replace", unlucky)
            with pytest.raises(InputError if mishap is errno.EIO else KeyboardInterrupt):
                written(out, "new")
        assert snapshot(out) == (old if mishap is errno.EIO else new)
    signal.signal(signal.SIGTERM, usual)


def test_a_disk_that_fills_at_the_second_folder_changes_neither(tmp_path):
    old, (first, (files, manifest)) = written(tmp_path, "old"), folders("new")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, limits[1]))
    try:
        with pytest.raises(InputError, match="g: File too large"):
            output.write(tmp_path, [first, (files | {"large": bytes(2 << 20)}, manifest)])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert snapshot(tmp_path) == old


def test_runs_at_once_take_turns(tmp_path):
    texts = ["one", "two", "three"]
    with ThreadPoolExecutor(3) as runs:
        list(runs.map(lambda text: output.write(tmp_path / "out", folders(text)), texts * 6))
    assert snapshot(tmp_path / "out") in [written(tmp_path / text, text) for text in texts]


@pytest.mark.parametrize("name", ["both.c", "new.c", "new", "manifest.json"])
def test_a_users_link_is_neither_followed_nor_replaced(name, tmp_path):
    written(tmp_path / "out", "old")
    link, target = tmp_path / "out/g" / name, tmp_path / "target"
    link.rename(target) if link.exists() else target.mkdir()
    link.symlink_to(target)
    before = snapshot(tmp_path)
    with pytest.raises(InputError, match=name):
        written(tmp_path / "out", "new")
    assert (snapshot(tmp_path), link.is_symlink()) == (before, True)


def test_build_products_and_edited_files_outlive_their_folder(tmp_path):
    written(tmp_path, "old")
    (tmp_path / "f/old/inner/x.o").write_text("built")
    (tmp_path / "f/old.c").write_text("edited")
    left = {name for name in written(tmp_path, "new") if "old" in name}
    assert left == {"f/old", "f/old/inner", "f/old/inner/x.o", "f/old.c"}


@pytest.mark.parametrize("files", [[["a", 1]], [1], ["both.c"], {"\0\ud800": ""}, None])
def test_a_mangled_manifest_claims_nothing(files, tmp_path):
    written(tmp_path, "old")
    (tmp_path / "f/manifest.json").write_text(json.dumps(folders("old")[0][1] | {"files": files}))
    with pytest.raises(InputError, match="was edited"):
        written(tmp_path, "new")


@pytest.mark.parametrize("order", [1, -1])
def test_an_export_and_a_library_of_the_same_name(order, tmp_path):
    files, manifest = folders("old")[0]
    first, second = [(files, manifest), ({}, manifest | {"export": "f"})][::order]
    output.write(tmp_path, [first])
    with pytest.raises(InputError, match="f holds a"):
        output.write(tmp_path, [second])


def judged(out, text, passed):
    files, manifest = folders(text)[0]
    output.write(out, [(files, manifest | {"passed": passed})])
    return {path.parent.name: path.read_text() for path in out.glob("*/both.c")}


def test_what_failed_goes_beside_a_good_folder_until_a_build_passes(tmp_path):
    assert judged(tmp_path, "bad", False) == {"f": "bad"}
    assert judged(tmp_path, "worse", False) == {"f": "worse"}
    assert judged(tmp_path, "good", True) == {"f": "good"}
    good = snapshot(tmp_path / "f")
    assert judged(tmp_path, "bad", False) == {"f": "good", "f.failed": "bad"}
    assert judged(tmp_path, "worse", False) == {"f": "good", "f.failed": "worse"}
    assert snapshot(tmp_path / "f") == good
    assert judged(tmp_path, "better", True) == {"f": "better"}
    assert os.listdir(tmp_path) == ["f"]


def test_crlf_from_git_is_no_edit(tmp_path):
    write_sources([variant("pclmul", "portable")], tmp_path / "out")
    for path in (tmp_path / "out/f").iterdir():
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    for out in ("out", "fresh"):
        write_sources([variant("portable")], tmp_path / out)
    assert snapshot(tmp_path / "out") == snapshot(tmp_path / "fresh")


def files_in(folder):
    return {name: data for name, data in snapshot(folder).items() if data is not False}


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("earlier_run", [False, True])
def test_any_later_run_mends_what_sigkill_left(earlier_run, tmp_path):
    for text in ("old", "new"):
        written(tmp_path / text, text)
    for moment in count():
        out = tmp_path / str(moment)
        if earlier_run:
            written(out, "old")
        if not (child := os.fork()):
            calls = count()

            def die(event, _, calls=calls, moment=moment):
                if event in ("os.rename", "os.mkdir", "os.remove") and next(calls) == moment:
                    signal.raise_signal(signal.SIGKILL)

            try:
                sys.addaudithook(die)
                output.write(out, folders("new"))
            finally:
                os._exit(0)
        if not os.waitpid(child, 0)[1]:
            break
        output.check_writable(out / "another", {})
        assert not list(out.rglob(".fieldsmith-*"))
        for p in "fg":
            before = files_in(tmp_path / "old" / p) if earlier_run else {}
            assert files_in(out / p) in (before, files_in(tmp_path / "new" / p))
    assert moment > 10


def test_the_scratch_folder_of_a_live_run_stays(tmp_path):
    with scratch_in(tmp_path) as folder:
        written(tmp_path, "new")
        assert folder.exists()
