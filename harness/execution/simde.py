"""Compiles a target that this CPU lacks against SIMDe, in place of the real intrinsics."""

from collections.abc import Mapping
from pathlib import Path

from fieldsmith.harness.system.host import cpu_flags
from fieldsmith.harness.system.processes import run
from fieldsmith.harness.toolchain import programs
from fieldsmith.harness.toolchain.compiler import Toolchain

# What the emulation may take from the host, by the kernel's name and the compiler's.
_BORROWED = {"pclmulqdq": "pclmul"} | {
    name: name for name in ("avx2", "avx512f", "avx512bw", "avx512dq", "avx512vl")
}
_SEARCH = ("-idirafter", "/usr/include")  # ziglang looks only at its own headers
_TRIAL = b"#if !__has_include(<simde/x86/gfni.h>)\n#error\n#endif\n"


def available(toolchain: Toolchain) -> bool:
    return not run([*toolchain.command, *_SEARCH, "-E", "-x", "c", "-"], _TRIAL).returncode


def emulated_objects(toolchain: Toolchain, name: str, files: Mapping[str, str]) -> list[Path]:
    """What to link in place of the object for `files[name]`."""
    flags = [f"-m{flag}" for feature, flag in _BORROWED.items() if feature in cpu_flags()]
    flags += ["-Iemulation", *_SEARCH, "-Wno-psabi"]
    shim = {"emulation/immintrin.h": programs.source("emulation/immintrin.h")}
    slow = {"slow.c": programs.source("emulation/slow.c"), **shim}
    return [
        toolchain.compile(name, {**files, **shim}, *flags, "-O1", "-DFIELDSMITH_EMULATED"),
        toolchain.compile("slow.c", slow, *flags),
    ]
