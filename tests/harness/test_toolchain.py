import os
from dataclasses import replace

import pytest

from fieldsmith.generator.errors import InputError
from fieldsmith.harness import cache
from fieldsmith.harness import toolchain as tools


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
        os.utime(path, (age, age))
    cache.trim(tmp_path, limit=250)
    assert set(tmp_path.iterdir()) == {tmp_path / "mine", *entries[2:]}
    cache.trim(tmp_path, limit=0)
    assert entries[3].exists()  # another run may be using it
