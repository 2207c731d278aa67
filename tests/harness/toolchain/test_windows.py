"""The default output under Windows's three compilers. Microsoft's own has a stand-in."""

import os
import re
import shutil
import subprocess

import pytest

from fieldsmith.harness.toolchain.compiled import Compiled
from fieldsmith.harness.toolchain.compiler import newest

SWEEP = pytest.mark.sweep
CLANG, MINGW = newest("clang"), "x86_64-w64-mingw32-gcc"
MSVC_ABI = "--target=x86_64-pc-windows-msvc", "-ffreestanding"
# Clang has Microsoft's intrinsics and keywords, and without this macro takes Microsoft's branches.
AS_MSVC = *MSVC_ABI, "-U__clang__", "-march=icelake-server", "-DNDEBUG", "-Wno-unused-function"


def need(*programs):
    for program in programs:
        if not (program and shutil.which(program)):
            pytest.skip(f"{program} is not installed")


@pytest.fixture
def sources(koblitz, sources_of):
    return sources_of(koblitz("z^11 + z^2 + 1", 1))


def call(folder, sources, *command):
    for name, text in sources.files.items():
        (folder / name).write_text(text)
    names = [name for name in sources.files if name.endswith(".c")]
    strict = "-Wall", "-Wextra", "-Werror"
    done = subprocess.run(
        [command[0], *strict, *command[1:], *names], cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wine(tmp_path_factory):
    need("wine")
    prefix = {"WINEPREFIX": str(tmp_path_factory.mktemp("wine")), "WINEDEBUG": "-all"}
    return lambda program: subprocess.run(["wine", program], env=os.environ | prefix).returncode


def test_mingw_makes_no_aligned_move_of_a_wide_vector(sources, tmp_path):
    need(MINGW, "objdump")
    call(tmp_path, sources, MINGW, "-O0", "-c")
    command = "objdump", "-d", "tiny_avx2.o", "tiny_avx512.o"
    code = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert re.search(r"vmovdqu.*ymm", code) and not re.search(r"vmov(dqa|ap).*[yz]mm", code)


def test_clang_16_has_the_vector_targets(sources, tmp_path):
    need("clang-16")
    call(tmp_path, sources, "clang-16", *MSVC_ABI, "-O0", "-c")
    assert b"tiny_avx512_gf_mul" in (tmp_path / "tiny_avx512.o").read_bytes()


def test_microsofts_branches_have_the_vector_targets_and_no_gnu_extension(sources, tmp_path):
    need(CLANG)
    call(tmp_path, sources, CLANG, *AS_MSVC, "-O0", "-c")
    assert b"tiny_avx512_gf_mul" in (tmp_path / "tiny_avx512.o").read_bytes()
    for header in "intrin", "immintrin", "nmmintrin", "wmmintrin":  # Clang's own are full of them
        (tmp_path / f"{header}.h").touch()
    text = call(tmp_path, sources, CLANG, *AS_MSVC, "-E", "-I.")
    assert "_umul128" in text and not re.search("__int128|__attribute__|__asm|__builtin", text)


@SWEEP
@pytest.mark.parametrize("level", ["-O0", "-Og", "-O1", "-O2", "-O3", "-Os"])
def test_mingw_runs_at_every_level(level, sources, toolchain, wine, tmp_path):
    need(MINGW)
    call(tmp_path, sources, MINGW, level, "-c")
    others = [path for path in tmp_path.glob("*.o") if path.stem not in ("tiny", "tiny_selftest")]
    for target in Compiled(sources, toolchain).supported[:-1]:
        flags = level, "-DFIELDSMITH_SELFTEST_MAIN", f"-DFIELDSMITH_BACKEND_{target}"
        command = MINGW, *flags, "tiny.c", "tiny_selftest.c", *others
        subprocess.run(command, cwd=tmp_path, check=True)
        assert wine(tmp_path / "a.exe") == 0, target


@SWEEP
@pytest.mark.parametrize("name", ["K-163", "paper-32", "Goldilocks^2"])
@pytest.mark.parametrize("target", ["avx2", "portable"])
def test_microsofts_branches_compute(name, target, sources_of, toolchain, wine, tmp_path):
    need(CLANG, MINGW)
    sources = sources_of(name, target)
    if not Compiled(sources, toolchain).supported:
        pytest.skip(f"this CPU lacks {target}")
    flags = [flag.replace("icelake-server", "native") for flag in AS_MSVC]
    call(tmp_path, sources, CLANG, *flags, "-O2", "-mno-stack-arg-probe", "-c")
    p = sources.variant.prefix
    main = f"int {p}_selftest(void); int _fltused; int main(void) {{ return !{p}_selftest(); }}"
    (tmp_path / "main.c").write_text(main)
    subprocess.run([MINGW, "main.c", *tmp_path.glob("*.o")], cwd=tmp_path, check=True)
    assert wine(tmp_path / "a.exe") == 0
