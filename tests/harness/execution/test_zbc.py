"""The target with a scalar carry-less multiply, under QEMU and under the tracer."""

import pytest
import unicorn
from unicorn import riscv_const as rv

from fieldsmith.generator.algebra import gf2
from fieldsmith.generator.targets import DEFAULT_TARGETS, TARGETS
from fieldsmith.harness.execution import riscv
from fieldsmith.harness.system.processes import run
from fieldsmith.harness.toolchain.compiled import Compiled
from fieldsmith.harness.toolchain.foreign import cross_toolchain

# Stands in for the kernel, and prints the target that is picked and whether it computes well.
KERNEL = """
#include <stdint.h>
#include <stdio.h>
#include "f.h"

long syscall(long number, uint64_t *pair, long count)
{
    if (number != 258 || count != 1 || pair[0] != 4)
        return -1;
    pair[1] = EXTENSIONS;
    return RESULT;
}

int main(void) { printf("%s %d", f_backend(), f_selftest()); }
"""


@pytest.fixture
def cross(toolchain):
    return cross_toolchain(toolchain, "riscv64") or pytest.skip("nothing here runs RV64 programs")


def test_it_is_made_only_on_request():
    assert "zbc" in TARGETS and "zbc" not in DEFAULT_TARGETS


@pytest.mark.usefixtures("cross")
def test_a_curve_passes_every_check(assert_valid, sources_of, koblitz):
    passed = assert_valid(sources_of(koblitz("z^11 + z^2 + 1", 1), "zbc"))
    assert passed >= {"self-test", "kernels on a basis", "kernels are (bi)linear"}
    assert passed >= {"constant time", "registers are cleared", "stack is wiped"}


@pytest.mark.usefixtures("cross")
@pytest.mark.parametrize("optimise", ["speed", "size"])
def test_a_field_of_two_words_is_right(optimise, assert_valid, sources_of):
    passed = assert_valid(sources_of("z^65 + z^18 + 1", "zbc", optimise=optimise))
    assert passed >= {"field operations", "kernels on a basis", "constant time"}


@pytest.mark.parametrize(
    ("cpu", "result", "extensions", "target"),
    [
        ("zbc=true", 0, 1 << 7, "zbc"),
        ("zbc=false,zbkc=true", 0, 1 << 9, "zbc"),
        ("zbc=false", 0, 0b1111111, "portable"),
        ("zbc=false", -1, 1 << 7, "portable"),
    ],
)
def test_it_runs_only_if_the_kernel_says_so(
    cpu, result, extensions, target, cross, sources_of, monkeypatch
):
    monkeypatch.setenv("QEMU_CPU", f"rv64,{cpu}")
    sources = sources_of("gf2_64", "zbc", "portable", prefix="f")
    answers = f"-DRESULT={result}", f"-DEXTENSIONS={extensions}"
    kernel = cross.compile("kernel.c", {"kernel.c": KERNEL, **sources.files}, *answers)
    program = cross.program("kernel", [kernel, Compiled(sources, cross).static_library()])
    assert run([program]).stdout.decode() == f"{target} 1"


def test_the_tracer_is_lent_these_instructions_and_no_others():
    cpu, a, b = unicorn.Uc(unicorn.UC_ARCH_RISCV, unicorn.UC_MODE_RISCV64), 2**64 - 3, 2**63 + 6
    riscv.lend(cpu, TARGETS["zbc"].encodings)
    clmul_a2, clmulh_a3, clmulr, nop = 0x0AB51633, 0x0AB536B3, 0x0AB52733, 0x13  # of a0 and a1
    cpu.mem_map(0, 4096)
    cpu.mem_write(0, b"".join(i.to_bytes(4, "little") for i in (clmul_a2, clmulh_a3, clmulr, nop)))
    cpu.reg_write(rv.UC_RISCV_REG_A0, a)
    cpu.reg_write(rv.UC_RISCV_REG_A1, b)
    with pytest.raises(unicorn.UcError):
        cpu.emu_start(0, 16)
    low, high = map(cpu.reg_read, (rv.UC_RISCV_REG_A2, rv.UC_RISCV_REG_A3))
    assert high << 64 | low == gf2.multiply(a, b)
