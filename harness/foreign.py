"""Compilers for another kind of machine, whose programs QEMU runs."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.util import find_spec

from fieldsmith.generator.errors import InputError
from fieldsmith.harness.toolchain import FLAGS, ZIG_CC, Toolchain, newest, working_toolchain


@cache
def cross_toolchain(native: Toolchain, machine: str) -> Toolchain | None:
    """One that links for Linux on that machine, and has an emulator to run what it links."""
    if shutil.which(f"qemu-{machine}"):
        for command in _compilers(native, machine):
            with suppress(InputError):
                return working_toolchain(command)
    return None


def bare_toolchain(native: Toolchain, machine: str) -> Toolchain | None:
    """One that only compiles, which needs no C library."""
    command = next(_compilers(native, machine), None)
    return (command and Toolchain(command, "", (*FLAGS, "-ffreestanding"))) or None


def _compilers(native: Toolchain, machine: str) -> Iterator[tuple[str, ...]]:
    """Of the user's own family first."""
    gcc, clang = shutil.which(f"{machine}-linux-gnu-gcc"), newest("clang")
    found = [(clang, f"--target={machine}-linux-gnu")] if clang else []
    zig = [(*ZIG_CC, "-target", f"{machine}-linux-musl")] if find_spec("ziglang") else []
    clangs, gccs = [*found, *zig], [(gcc,)] if gcc else []
    yield from [*clangs, *gccs] if "clang" in native.version else [*gccs, *clangs]
