"""Compiles a target that this CPU lacks against SIMDe, in place of the real intrinsics."""

import os
from collections.abc import Mapping
from pathlib import Path

from fieldsmith.harness import programs
from fieldsmith.harness.host import cpu_flags
from fieldsmith.harness.toolchain import CompileError, Toolchain

_HELPFUL = {"avx2": "-mavx2", "pclmulqdq": "-mpclmul"}
_TRIAL = "#include <simde/x86/avx512.h>\n"


def forced() -> bool:
    """Lets a machine that has every target test this path too."""
    return os.environ.get("FIELDSMITH_EMULATE", "") not in ("", "0")


def available(toolchain: Toolchain) -> bool:
    try:
        toolchain.compile("simde.c", {"simde.c": _TRIAL}, "-E", "-M")
    except CompileError:
        return False
    return True


def emulated_objects(toolchain: Toolchain, name: str, files: Mapping[str, str]) -> list[Path]:
    """What to link in place of the object for `files[name]`."""
    flags = [flag for feature, flag in _HELPFUL.items() if feature in cpu_flags()]
    flags += ["-Iemulation", "-Wno-psabi"]
    shim = {"emulation/immintrin.h": programs.source("emulation/immintrin.h")}
    slow = {"slow.c": programs.source("emulation/slow.c"), **shim}
    return [
        toolchain.compile(name, {**files, **shim}, *flags, "-O1", "-DFIELDSMITH_EMULATED"),
        toolchain.compile("slow.c", slow, *flags),
    ]
