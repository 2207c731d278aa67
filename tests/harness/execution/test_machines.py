"""Each emulated CPU runs what a compiler makes for it, floating point and PMULL included."""

import subprocess

import pytest

from fieldsmith.harness.execution.machines import MACHINES, STACK_TOP, Image, functions_in
from fieldsmith.harness.toolchain.compiler import newest

CLANG, LLD = newest("clang"), newest("ld.lld")
SOURCE = """
volatile float factor = 3;
unsigned triple(unsigned a)
{
#ifdef __aarch64__
    __asm__ volatile("pmull v0.1q, v0.1d, v0.1d" : : : "v0");
#endif
    volatile unsigned on_the_stack = a;
    return (int)((int)on_the_stack * factor);
}
"""


@pytest.mark.skipif(not (CLANG and LLD), reason="needs Clang and LLD")
@pytest.mark.parametrize(
    ("name", "target"),
    [
        ("aarch64", "aarch64-none-elf -march=armv8-a+crypto"),
        ("arm", "arm-linux-gnueabihf"),
        ("arm", "thumbv7em-none-eabihf -mcpu=cortex-m4"),
        ("ppc", "powerpc-none-elf"),
        ("riscv32", "riscv32-none-elf -march=rv32gc"),
        ("riscv64", "riscv64-none-elf -march=rv64gc"),
    ],
)
def test_a_function_runs(name, target, tmp_path):
    (tmp_path / "a.c").write_text(SOURCE)
    compile = [CLANG, *f"--target={target} -O2 -fno-pic -c a.c".split()]
    for command in (compile, [LLD, "-e", "triple", "a.o"]):
        subprocess.run(command, cwd=tmp_path, check=True)
    machine = MACHINES[name]
    image = Image(machine, tmp_path / "a.out")
    for register, value in ((machine.arguments[0], 14), (machine.link, image.start)):
        image.cpu.reg_write(register, value)
    image.cpu.emu_start(dict(functions_in(image.elf))["triple"].start, image.start)
    assert image.cpu.reg_read(machine.arguments[0]) == 42
    assert image.cpu.reg_read(machine.sp) == STACK_TOP
