import json
import platform
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from fieldsmith.generator.errors import InputError
from fieldsmith.generator.exports import kind_named
from fieldsmith.generator.library.variant import Variant
from fieldsmith.generator.spec import read_spec
from fieldsmith.harness.export import export
from fieldsmith.harness.toolchain.compiler import newest

CALLER = Path(__file__).with_name("header_caller.c")
STRICT = "-O2", "-Wall", "-Wextra", "-pedantic", "-Werror"
FOLD = "fold: r[i] = a[i] + beta * (b[i] - a[i])"
pytestmark = pytest.mark.skipif(
    platform.machine() != "x86_64" or not shutil.which("g++"), reason="needs g++ for x86-64"
)


def run(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def headers(exported):
    specs = ("GHASH", "reflected"), ("babybear4", "montgomery")
    return exported("header", *specs, targets=(), kernels=[FOLD])


@pytest.mark.parametrize(
    ("options", "backends"),
    [("", "portable portable"), ("-msse4.1 -mpclmul", "pclmul pclmul")],
)
def test_two_fields_in_c_and_cpp(headers, options, backends):
    flags = *STRICT, "-I.", *options.split(), "-c", CALLER
    run(headers, "gcc", "-std=c11", *flags, "-o", "c.o")
    run(headers, "g++", "-std=c++11", "-xc++", *flags, "-o", "cpp.o")
    run(headers, "g++", "c.o", "cpp.o", "-o", "both")
    assert run(headers, "./both") == backends
    defined = run(headers, "nm", "--extern-only", "--defined-only", "--format=just-symbols", "c.o")
    assert set(defined.split()) == {"main", "products", "works"}


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_products_inline(headers, compiler):
    if not (path := shutil.which(compiler) or newest(compiler)):
        pytest.skip(f"needs {compiler}")
    assembly = run(headers, path, *STRICT, "-I.", "-march=haswell", "-S", "-o-", CALLER)
    body = re.search(r"(?s)\nproducts:.*?\.cfi_endproc", assembly)[0]
    assert "vpclmul" in body and not re.search(r"\t(call|j)", body)


@pytest.mark.parametrize(
    ("options", "backends"),
    [
        ("-mavx2", "portable avx2"),
        ("-march=haswell", "pclmul avx2"),
        ("-march=znver3", "avx2 avx2"),
        ("-march=icelake-server", "avx512 avx512"),
        ("-march=znver3 -DFIELDSMITH_BACKEND_portable32", "portable32 portable32"),
    ],
)
def test_options_choose_by_the_features_in_use_and_no_name_leaks(headers, options, backends):
    found = []
    for prefix in ("ghash", "babybear4"):
        text = run(headers, "gcc", *options.split(), "-E", "-dD", f"{prefix}.h")
        own = "".join(re.findall(rf'(?s)# \d+ "{prefix}\.h"[^\n]*(.*?)(?=\n# \d|\Z)', text))
        names = re.findall(r"(?m)^#define (\w+)", own)
        bare = re.sub(r"__attribute__\(\(.*?\)\)+", "", own)
        names += re.findall(r"(?m)^static[^(\[]*?(\w+)[(\[]", bare)
        names += re.findall(r"typedef [^{\n]* (\w+);", bare)
        assert len(names) > 50
        assert not [name for name in names if not name.lower().startswith(f"{prefix}_")]
        assert "target(" not in own
        found += re.findall(r'return "(\w+)"', own)
    assert found == backends.split()


def test_the_export_runs_the_header(tmp_path):
    variant = Variant.of(read_spec("AES"), ["portable"], {"layout": "packed"})
    assert export(kind_named("header"), [variant], tmp_path)["passed"]
    checks = json.loads((tmp_path / "header/manifest.json").read_text())["checks"]
    assert "aes on portable: passed" in [check["detail"] for check in checks]


def test_assembly_is_refused():
    with pytest.raises(InputError, match="no peachpy"):
        kind_named("header").check([Variant.of(read_spec("K-163"), ["peachpy"])])


@pytest.mark.sweep
@pytest.mark.parametrize("spec", ["K-163", "goldilocks2", "gf2_163_normal4", "paper32", "AES"])
def test_other_families_as_cpp(exported, spec):
    folder = exported("header", spec, targets=(), prefix="f", kernels=[FOLD])
    for options in ("-DFIELDSMITH_BACKEND_portable32", "-march=x86-64", "-march=native"):
        run(folder, "g++", *STRICT, options, "-DFIELDSMITH_SELFTEST_MAIN", "f_selftest.c")
        run(folder, "./a.out")
