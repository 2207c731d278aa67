import json
import os
import shutil
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import pytest

from fieldsmith.cli import main
from fieldsmith.generator.errors import InputError
from fieldsmith.harness.output.provider import ProviderBuilder
from fieldsmith.harness.system import cache
from fieldsmith.harness.system.processes import Crash
from fieldsmith.harness.toolchain import compiler as tools
from fieldsmith.harness.toolchain.compiled import Compiled


def test_order_of_preference(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CC", raising=False)
    monkeypatch.setattr(tools, "find_spec", lambda name: None)
    with pytest.raises(InputError, match="no C compiler"):
        tools.find_toolchain()
    for name in ("cc", "gcc", "ziglang", "clang-9", "clang-19", "clang"):
        (tmp_path / name).touch(0o755)
        if name == "ziglang":
            monkeypatch.setattr(tools, "find_spec", lambda name: True)
        assert name in tools._compiler()
    monkeypatch.setenv("CC", "ccache gcc -g")
    assert tools._compiler() == ("ccache", "gcc", "-g")


@pytest.mark.parametrize("command", ["no-such-compiler", "false", "echo 'unclosed"])
def test_a_bad_compiler_is_bad_input(command, monkeypatch):
    monkeypatch.setenv("CC", command)
    with pytest.raises(InputError):
        tools.find_toolchain()


@pytest.mark.parametrize(
    ("options", "holds"),
    [
        ("", "defined __OPTIMIZE__ && !defined __OPTIMIZE_SIZE__ && defined __PIC__"),
        ("-Os", "defined __OPTIMIZE_SIZE__"),
        ("-g -O0", "!defined __OPTIMIZE__"),
        ("-fno-pic", "defined __OPTIMIZE__ && !defined __PIC__"),
    ],
)
def test_the_flags_in_cc_win(options, holds, toolchain):
    launched = ("nice", "-n", "1", *toolchain.command, *options.split())
    source = f"#if {holds}\nint as_asked;\n#endif\nint other;"
    assert (
        b"as_asked"
        in tools.working_toolchain(launched).compile("a.c", {"a.c": source}).read_bytes()
    )


def test_a_wrapper_keeps_its_level(toolchain, tmp_path):
    (wrapper := tmp_path / "cc").write_text(
        f'#!/bin/sh\nexec {" ".join(toolchain.command)} -Os "$@"'
    )
    wrapper.chmod(0o755)
    assert "-O2" not in tools.working_toolchain((str(wrapper),)).command_line


def test_the_manifest_has_the_whole_command(toolchain, tmp_path, monkeypatch):
    monkeypatch.setenv("CC", " ".join([*toolchain.command, "-O1"]))
    assert main(["build", "AES", "--target", "portable", "-o", str(tmp_path)]) == 0
    compiler = json.loads((tmp_path / "aes/manifest.json").read_text())["compiler"]
    assert compiler["flags"] == ["-fPIC", "-Wall", "-Wextra", "-Werror"]
    assert compiler["command"] == [*toolchain.command, *compiler["flags"], "-O1"]


@pytest.mark.skipif(not find_spec("ziglang"), reason="ziglang is not installed")
def test_zig_links_the_targets_that_are_not_optimised(sources_of):
    zig = tools.working_toolchain(tools.ZIG_CC)
    assert Compiled(sources_of("AES", "pclmul", "portable"), zig, only="pclmul").supported


@pytest.mark.sweep
@pytest.mark.skipif(not find_spec("ziglang"), reason="ziglang is not installed")
def test_a_machine_with_no_compiler_of_its_own_runs_every_target(tmp_path, monkeypatch):
    monkeypatch.delenv("CC", raising=False)
    monkeypatch.setattr(shutil, "which", lambda *_: None)
    targets = "--target", "pmull", "--target", "portable"
    assert main(["build", "AES", *targets, "-o", str(tmp_path)]) == 0
    manifest = json.loads((tmp_path / "aes/manifest.json").read_text())
    assert "ziglang" in manifest["compiler"]["command"]
    ran = {
        c["target"]
        for c in manifest["checks"]
        if c["name"] == "every element" and c["status"] == "passed"
    }
    assert ran == {"pmull", "portable"}


@pytest.mark.skipif(not shutil.which("tcc"), reason="tcc is not installed")
def test_a_compiler_without_gnu_c_is_refused():
    with pytest.raises(InputError, match="need GCC or Clang, and tcc is neither"):
        tools.working_toolchain(("tcc",))


def test_flags_that_rule_out_a_shared_library_are_bad_input(toolchain):
    fixed = tools.Toolchain((*toolchain.command, "-Wl,--no-undefined"), toolchain.version)
    needy = toolchain.compile("a.c", {"a.c": "int absent(void); int f(void) { return absent(); }"})
    with pytest.raises(InputError, match=r"cannot link liba\.so"):
        fixed.shared_library("liba.so", [needy])


def test_an_object_is_reused_only_for_the_same_code_and_flags(toolchain):
    files = {"a.c": '/* one */\n#include "a.h"\nint a = A;', "a.h": "#define A 1"}
    first = toolchain.compile("a.c", files)
    inode = first.stat().st_ino
    reworded = {**files, "a.c": files["a.c"].replace("one", "two")}
    assert toolchain.compile("a.c", reworded).stat().st_ino == inode
    others = [
        toolchain.compile("a.c", {**files, "a.h": "#define A 2"}),
        toolchain.compile("a.c", files, "-O0"),
        replace(toolchain, version="newer").compile("a.c", files),
    ]
    assert len({first, *others}) == 4


def test_a_warning_is_an_error(toolchain):
    with pytest.raises(tools.CompileError, match="unused"):
        toolchain.compile("a.c", {"a.c": "int f(int unused) { return 0; }"})


def test_trimming_drops_the_oldest_entries_and_nothing_else(tmp_path, monkeypatch):
    monkeypatch.setenv("FIELDSMITH_CACHE", str(tmp_path))
    entries = [cache.cached("x", i, lambda path: path.write_bytes(bytes(100))) for i in range(4)]
    (tmp_path / "mine").write_bytes(bytes(1000))
    for age, path in enumerate([tmp_path / "mine", *entries[:3]]):
        for file in tmp_path.glob(f"{path.name}*"):
            os.utime(file, (age, age))
    cache.trim(tmp_path, limit=270)
    kept = (file for path in entries[2:] for file in (path, Path(f"{path}.seal")))
    assert set(tmp_path.iterdir()) == {tmp_path / "mine", *kept}
    cache.trim(tmp_path, limit=0)
    assert entries[3].exists()  # another run may be using it


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(b"whale"),
        lambda path: path.chmod(0o644),
        lambda path: path.unlink(),
        lambda path: [file.write_bytes(b"") for file in path.parent.iterdir()],
    ],
)
def test_a_damaged_entry_is_made_again(damage, tmp_path, monkeypatch):
    def make(path):
        path.write_bytes(b"whole")
        path.chmod(0o755)

    monkeypatch.setenv("FIELDSMITH_CACHE", str(tmp_path))
    damage(entry := cache.cached("x", 0, make))
    assert cache.cached("x", 0, make) == entry
    assert (entry.read_bytes(), os.access(entry, os.X_OK)) == (b"whole", True)


def test_an_entry_that_was_made_empty_keeps_what_its_caller_writes(tmp_path, monkeypatch):
    monkeypatch.setenv("FIELDSMITH_CACHE", str(tmp_path))
    cache.cached("state", 0, Path.touch).write_text("so far")
    assert cache.cached("state", 0, Path.touch).read_text() == "so far"


@pytest.mark.parametrize(
    ("script", "error", "cause"),
    [
        ("kill -KILL $$", Crash, "sh crashed"),
        ("exit 139", Crash, "sh crashed"),
        ("echo 'a.c:1: internal compiler error: in f' >&2; exit 4", Crash, "in f"),
        ("echo 'clang frontend command failed due to signal' >&2; exit 1", Crash, "sh crashed"),
        ("echo 'No space left on device' >&2; exit 1", InputError, "the cache .*No space"),
    ],
)
def test_a_mishap_is_no_verdict_on_the_code(script, error, cause, tmp_path, monkeypatch):
    monkeypatch.setenv("FIELDSMITH_CACHE", str(tmp_path))
    with pytest.raises(error, match=cause):
        tools.Toolchain(("sh", "-c", f"echo half > a.o; {script}"), "").compile("a.c", {"a.c": ""})
    assert not any(tmp_path.iterdir())


def test_the_provider_is_not_cross_compiled():
    with pytest.raises(InputError, match=r"compiles for s390x.*Makefile"):
        ProviderBuilder(tools.Toolchain(("cc",), "", machine="s390x"))
