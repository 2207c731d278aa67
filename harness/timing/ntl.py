"""Builds a wrapper around NTL, which extension fields are timed against."""

import shutil
from pathlib import Path

from fieldsmith.harness.system.cache import cached
from fieldsmith.harness.system.processes import run
from fieldsmith.harness.toolchain import programs
from fieldsmith.harness.toolchain.compiler import CompileError


def peer_library(characteristic: int) -> str:
    """The library for the timer to load. Empty unless NTL and a C++ compiler are installed."""
    if not (compiler := next(filter(None, map(shutil.which, ("c++", "g++", "clang++"))), None)):
        return ""
    source, bits = programs.source("ntl.cpp").encode(), characteristic.bit_length()
    command = [compiler, "-O2", "-shared", "-fPIC", f"-DPRIME_BITS={bits}", "-x", "c++", "-"]
    version = run([compiler, "-E", "-dM", "-x", "c++", "-"], b"#include <NTL/version.h>\n").stdout

    def make(path: Path) -> None:
        if run([*command, "-lntl", "-lgmp", "-pthread", "-o", path], source).returncode:
            raise CompileError

    try:
        return str(cached("ntl.so", (command, source, version), make))
    except CompileError:
        return ""
