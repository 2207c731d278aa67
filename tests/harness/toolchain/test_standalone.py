"""The output in a user's hands, without Python."""

import shutil
import signal
import subprocess

import pytest

from fieldsmith.generator.library.variant import Variant
from fieldsmith.generator.spec import read_spec
from fieldsmith.harness.build import build

BOTH = """
#include "one/one.h"
#include "two/two.h"
int main(void) { return !(one_selftest() && two_selftest()); }
"""


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.fixture(scope="module")
def out(koblitz, tmp_path_factory):
    folder, spec = tmp_path_factory.mktemp("out"), read_spec(koblitz("z^11 + z^2 + 1", 1))
    manifests = build(
        [Variant.of(spec, prefix="one"), Variant.of(spec, ["pclmul"], prefix="two")], folder
    )
    assert all(manifest["passed"] for manifest in manifests)
    return folder


def test_plain_compile_and_selftest(out, toolchain, tmp_path):
    for source in (out / "one").glob("*.c"):  # given several, Zig would merge their objects
        run(*toolchain.command, "-O2", "-c", source, cwd=tmp_path)
    (tmp_path / "one_selftest.o").unlink()
    main = "-DFIELDSMITH_SELFTEST_MAIN", out / "one/one_selftest.c"
    run(*toolchain.command, *main, *tmp_path.glob("*.o"), "-o", "selftest", cwd=tmp_path)
    assert run("./selftest", cwd=tmp_path)


@pytest.mark.parametrize(("compiler", "name"), [(None, "both.c"), ("g++", "both.cpp")])
@pytest.mark.parametrize("kind", ["a", "so"])
def test_two_outputs_link_together(compiler, name, kind, out, toolchain, tmp_path):
    if compiler and not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    (tmp_path / name).write_text(BOTH)
    libraries = [out / p / f"lib{p}.{kind}" for p in ("one", "two")]
    flags = [
        "-Wall",
        "-Wextra",
        "-Werror",
        f"-I{out}",
        *(f"-Wl,-rpath,{l.parent}" for l in libraries),
    ]
    run(
        *([compiler] if compiler else toolchain.command),
        *flags,
        name,
        *libraries,
        "-o",
        "both",
        cwd=tmp_path,
    )
    assert run("./both", cwd=tmp_path) == ""


@pytest.mark.skipif(not shutil.which("nm"), reason="nm is not installed")
def test_symbols(out):
    def symbols(option):
        lines = run("nm", "-g", option, "-A", "one/libone.a", cwd=out).splitlines()
        return {line.split()[-1] for line in lines}

    defined = symbols("--defined-only")
    assert "one_point_mul" in defined
    assert all(symbol.startswith("one_") for symbol in defined)
    from_libc = {"memcpy", "memset", "memmove", "memcmp", "bcmp", "__stack_chk_fail"}
    assert symbols("--undefined-only") - defined <= from_libc | {"_GLOBAL_OFFSET_TABLE_"}


@pytest.mark.skipif(not shutil.which("qemu-x86_64"), reason="QEMU is not installed")
@pytest.mark.parametrize(
    ("cpu", "backend"), [("qemu64", "portable"), ("Westmere", "pclmul"), ("max", "pclmul")]
)
def test_dispatch_on_older_cpus(cpu, backend, out, toolchain, tmp_path):
    """QEMU's best CPU has AVX2, but no VPCLMULQDQ."""
    main = "int main(void) { puts(one_backend()); return !one_selftest(); }"
    (tmp_path / "main.c").write_text(f'#include <stdio.h>\n#include "one/one.h"\n{main}\n')
    run(*toolchain.command, f"-I{out}", "main.c", out / "one/libone.a", "-o", "main", cwd=tmp_path)
    assert run("qemu-x86_64", "-cpu", cpu, "./main", cwd=tmp_path) == f"{backend}\n"


@pytest.mark.skipif(not shutil.which("qemu-x86_64"), reason="QEMU is not installed")
def test_a_cpu_that_has_none_of_the_targets(out, toolchain, tmp_path):
    main = "int main(void) { puts(two_backend()); fflush(stdout); return two_selftest(); }"
    (tmp_path / "main.c").write_text(f'#include <stdio.h>\n#include "two/two.h"\n{main}\n')
    run(*toolchain.command, f"-I{out}", "main.c", out / "two/libtwo.a", "-o", "main", cwd=tmp_path)
    command = "qemu-x86_64", "-cpu", "qemu64", "./main"
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (-signal.SIGABRT, "none\n")
    assert done.stderr.startswith("two: this CPU supports none of the library's targets (pclmul).")
