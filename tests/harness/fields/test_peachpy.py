import platform
import shutil
import subprocess

import pytest

from fieldsmith.generator.errors import InputError
from fieldsmith.generator.printers.assembly.encoding import peachpy
from fieldsmith.harness.system.host import cpu_flags
from fieldsmith.harness.toolchain.compiled import Compiled

sweep = pytest.mark.sweep


@pytest.fixture(autouse=True)
def _runnable():
    if platform.machine() != "x86_64" or not {"avx", "pclmulqdq"} <= cpu_flags():
        pytest.skip("this CPU lacks AVX or PCLMULQDQ")
    try:
        peachpy()
    except InputError as error:
        pytest.skip(str(error))


@pytest.mark.parametrize(
    ("spec", "choices"),
    [
        ("K-163", {}),
        *(pytest.param(s, {}, marks=sweep) for s in ("K-233", "K-283", "K-409", "K-571", "B-283")),
        pytest.param("B-163", {"optimise": "size"}, marks=sweep),
    ],
)
def test_curves(spec, choices, sources_of, assert_valid):
    passed = assert_valid(sources_of(spec, "peachpy", **choices))
    assert passed >= {"kernels on a basis", "ECDSA", "constant time", "stack is wiped"}


@sweep
@pytest.mark.parametrize("spec", ["z^2 + z + 1", "gf2_64", "POLYVAL", "z^1223 + z^255 + 1"])
def test_fields(spec, sources_of, assert_valid):
    assert assert_valid(sources_of(spec, "peachpy")) >= {"kernels on a basis", "constant time"}


def test_a_cpu_without_avx_takes_the_next_target(sources_of, toolchain):
    if not shutil.which("qemu-x86_64"):
        pytest.skip("other CPUs need qemu-x86_64")
    sources = sources_of("gf2_64", "peachpy", "pclmul")
    compiled, p = Compiled(sources, toolchain), sources.variant.prefix
    program = compiled.program("dispatch", [compiled.static_library()], targets=["peachpy"])
    assert ".byte" in sources.files[f"{p}_peachpy.c"]
    for cpu, target in ("SandyBridge", "peachpy"), ("Westmere", "pclmul"):
        command = ["qemu-x86_64", "-cpu", cpu, program]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        assert done.stdout.split()[-1] == target
