"""Builds the OpenSSL provider of an export, and the configuration that switches it on."""

import os
import shlex
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from fieldsmith.generator.errors import InputError
from fieldsmith.harness.system.processes import complaint, run, side_by_side
from fieldsmith.harness.toolchain.compiler import CompileError, Toolchain

MODULE = "fieldsmith.so"
_PROBE = """\
#include <openssl/core_dispatch.h>
#include <openssl/crypto.h>
#ifdef OPENSSL_NO_EC2M
#error "this OpenSSL was built without binary curves"
#endif
int main(void) { return !OPENSSL_info(OPENSSL_INFO_CONFIG_DIR); }
"""
_NEEDED = "the provider needs OpenSSL 3 or later with its headers (libssl-dev on Debian)"


class ProviderBuilder:
    """Raises InputError at once if OpenSSL is not there to build against."""

    def __init__(self, toolchain: Toolchain) -> None:
        if toolchain.foreign:
            raise InputError(
                f"$CC compiles for {toolchain.machine}, and export openssl builds the provider for "
                "this machine; export without $CC, then cross-compile with the export's Makefile"
            )
        self._toolchain = toolchain
        self._cflags, self._libs = libcrypto_flags()
        try:
            probe = toolchain.compile("libcrypto.c", {"libcrypto.c": _PROBE}, *self._cflags)
            outcome = run([toolchain.link("libcrypto-probe", [probe], *self._libs)])
        except CompileError as error:
            raise InputError(f"{_NEEDED}: {error}") from None
        if outcome.returncode:
            raise InputError(f"{_NEEDED}: a trial program {complaint(outcome)}")

    def files(
        self, project: Mapping[str, str], libraries: Sequence[Mapping[str, str]], folder: Path
    ) -> dict[str, bytes]:
        """The module and its configuration, for a project that will stand in `folder`."""
        try:
            module, configure = self._module(project, libraries), self.configurer(project)
        except CompileError as error:
            raise InputError(f"cannot build the provider: {error}") from None
        if (outcome := run([configure, folder.resolve() / MODULE])).returncode:
            raise InputError(f"cannot configure the provider: {complaint(outcome)}")
        return {MODULE: module.read_bytes(), "openssl.cnf": outcome.stdout}

    def configurer(self, project: Mapping[str, str]) -> Path:
        source = {"configure.c": project["configure.c"]}
        main = self._toolchain.compile("configure.c", source, *self._cflags)
        return self._toolchain.link("configure", [main], *self._libs)

    def _module(self, project: Mapping[str, str], libraries: Sequence[Mapping[str, str]]) -> Path:
        own = {name: text for name, text in project.items() if name.startswith("provider-")}
        headers = {n: text for files in libraries for n, text in files.items() if n.endswith(".h")}
        # Kernels are compiled just as validation compiled them, so they come from the cache.
        jobs: list[tuple[str, Mapping[str, str], list[str]]]
        jobs = [(name, files, []) for files in libraries for name in sorted(files)]
        flags = ["-fvisibility=hidden", *self._cflags]
        jobs += [(name, own | headers, flags) for name in sorted(own)]
        objects = side_by_side(
            lambda job: self._toolchain.compile(job[0], job[1], *job[2]),
            [job for job in jobs if job[0].endswith(".c")],
        )
        # A program's own functions of the same names must not replace the kernels.
        binding = [] if sys.platform == "darwin" else ["-Wl,-Bsymbolic"]
        return self._toolchain.link(MODULE, objects, "-shared", "-pthread", *binding, *self._libs)


def libcrypto_flags() -> tuple[list[str], list[str]]:
    """The compiler flags and the linker flags for libcrypto."""
    libs = _pkg_config("--libs") or ["-lcrypto"]
    # Without these, a program would run on the system's libcrypto, and read its configuration.
    folders = [f"-Wl,-rpath,{flag[2:]}" for flag in libs if flag.startswith("-L")]
    return _pkg_config("--cflags"), libs + folders


def _pkg_config(option: str) -> list[str]:
    if not shutil.which("pkg-config"):
        return []
    outcome = run(["pkg-config", option, "libcrypto"])
    return [] if outcome.returncode else shlex.split(os.fsdecode(outcome.stdout))
