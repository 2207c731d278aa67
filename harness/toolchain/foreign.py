"""Finds cross-compilers and other toolchains whose programs run under an emulator."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from importlib.util import find_spec

from fieldsmith.generator.errors import InputError
from fieldsmith.harness.execution.bochs import KERNEL
from fieldsmith.harness.execution.means import (
    FOR_ANOTHER_MACHINE,
    Emulator,
    allowed,
    emulator_for,
    launcher,
)
from fieldsmith.harness.system.processes import run
from fieldsmith.harness.toolchain import programs
from fieldsmith.harness.toolchain.compiler import (
    FLAGS,
    ZIG_CC,
    CompileError,
    Toolchain,
    newest,
    working_toolchain,
)

_KERNEL_FLAGS = ("-O2", "-mgeneral-regs-only", "-ffreestanding", "-fno-stack-protector", "-fno-lto")


def cross_toolchain(native: Toolchain, machine: str) -> Toolchain | None:
    """A toolchain for Linux on that machine, with an emulator to run its programs."""
    if allowed(FOR_ANOTHER_MACHINE) == ("interpreter",) or not (emulator := emulator_for(machine)):
        return None
    return _first_working(tuple(_compilers(native, machine)), emulator)


@cache
def _first_working(commands: tuple[tuple[str, ...], ...], emulator: Emulator) -> Toolchain | None:
    for command in commands:
        with suppress(InputError):
            return replace(working_toolchain(command), emulator=emulator)
    return None


def bare_toolchain(native: Toolchain, machine: str) -> Toolchain | None:
    """A cross-compiler that cannot link, and so needs no C library."""
    command = next(_compilers(native, machine), None)
    return (command and Toolchain(command, "", (*FLAGS, "-ffreestanding"))) or None


def _compilers(native: Toolchain, machine: str) -> Iterator[tuple[str, ...]]:
    """Cross-compilers to try, the user's own family first, at the user's optimisation level."""
    gcc, clang = shutil.which(f"{machine}-linux-gnu-gcc"), newest("clang")
    found = [(clang, f"--target={machine}-linux-gnu")] if clang else []
    zig = [(*ZIG_CC, "-target", f"{machine}-linux-musl")] if find_spec("ziglang") else []
    clangs, gccs = [*found, *zig], [(gcc,)] if gcc else []
    for command in [*clangs, *gccs] if "clang" in native.version else [*gccs, *clangs]:
        yield (*command, *(word for word in native.command if word.startswith("-O")))


def bochs_toolchain(toolchain: Toolchain) -> Toolchain | None:
    """A toolchain that links for Bochs, if that is installed and passes c/probe.c."""
    bochs = shutil.which("bochs")
    return _tried_on(bochs, toolchain) if bochs and toolchain.machine == "x86_64" else None


@cache
def _tried_on(bochs: str, toolchain: Toolchain) -> Toolchain | None:
    if "ziglang" in toolchain.command:  # it has no static glibc
        toolchain = replace(toolchain, flags=(*toolchain.flags, "-target", "x86_64-linux-musl"))
    files = {"kernel.c": programs.render("kernel", **KERNEL), "probe.c": programs.source("probe.c")}
    with suppress(CompileError):
        kernel = toolchain.compile("kernel.c", files, *_KERNEL_FLAGS)
        probe = toolchain.compile("probe.c", files)
        for display in ("term", "nogui"):  # a build of Bochs may have either
            command = (*launcher("bochs"), bochs, display)
            emulator = Emulator("bochs", command, (kernel,), ("-Wl,-e,harness_boot",))
            hosted = replace(toolchain, emulator=emulator)
            if not run([hosted.program("probe", [probe])]).returncode:
                return hosted
    return None
