"""Finds a C compiler, and makes objects, programs and libraries with it through the cache."""

import errno
import os
import re
import shlex
import shutil
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from fieldsmith.generator.errors import InputError
from fieldsmith.generator.targets.target import Target
from fieldsmith.harness.evidence.checks import Means
from fieldsmith.harness.execution.means import Emulator, emulator_for, launcher
from fieldsmith.harness.system import host
from fieldsmith.harness.system.cache import cached
from fieldsmith.harness.system.processes import Crash, Outcome, complaint, run
from fieldsmith.harness.toolchain import programs

FLAGS = ("-O2", "-fPIC", "-Wall", "-Wextra", "-Werror")
# An option that may overrule one of FLAGS, with any word that passes it on to a subprogram.
_OVERRULES = re.compile(r"-[OfWX]|-mllvm|@")
WASM = "wasm32"
_ZIG = (sys.executable, "-m", "ziglang")
# At -O0, Zig adds a sanitizer unless it is told not to.
UNSANITIZED = "-fno-sanitize=undefined"
ZIG_CC = (*_ZIG, "cc", "-mcpu=baseline", "-g0", UNSANITIZED)
# QEMU's name for each ELF machine, word size and byte order.
_MACHINES = {
    (3, 32, "little"): "i386",
    (8, 32, "big"): "mips",
    (8, 32, "little"): "mipsel",
    (20, 32, "big"): "ppc",
    (21, 64, "big"): "ppc64",
    (21, 64, "little"): "ppc64le",
    (22, 64, "big"): "s390x",
    (40, 32, "little"): "arm",
    (62, 64, "little"): "x86_64",
    (183, 64, "little"): "aarch64",
    (243, 32, "little"): "riscv32",
    (243, 64, "little"): "riscv64",
}
_BANNER = re.compile(r"\A(/\*.*?\*/\s*)+", re.DOTALL)
# What the drivers of Clang and GCC say when one of their own children dies.
_CRASHED = re.compile(
    rb"command failed due to signal|PLEASE submit a bug report|internal compiler error"
    rb"|signal terminated program|terminated with signal"
)
_NO_ROOM = {
    errno.ENOSPC: rb"No space left on device|NoSpaceLeft",
    errno.EDQUOT: rb"Disk quota exceeded|DiskQuota",
    errno.EFBIG: rb"File too large|File size limit exceeded|FileTooBig",
}


class CompileError(Exception):
    """The compiler or linker refused; the message is its own."""


@dataclass(frozen=True)
class Toolchain:
    command: tuple[str, ...]
    version: str
    flags: tuple[str, ...] = FLAGS
    machine: str = host.machine()  # that it compiles for
    emulator: Emulator | None = None  # that runs its programs
    is_bare: bool = False  # whether it compiles for no system, and so with no C library

    @property
    def command_line(self) -> tuple[str, ...]:
        """`flags` go after a launcher's options and before the user's own, which then win."""
        own = (i for i, word in enumerate(self.command) if _OVERRULES.match(word))
        at = next(own, len(self.command))
        return (*self.command[:at], *self.flags, *self.command[at:])

    @property
    def foreign(self) -> bool:
        return self.machine != host.machine() or self.is_bare

    @property
    def means(self) -> Means:
        return self.emulator.means if self.emulator else "cpu"

    @property
    def obstacle(self) -> str:
        """Why checks of the machine code would mislead with this compiler, or nothing."""
        sanitized = any(word.startswith("-fsanitize") for word in self.command_line)
        return "a sanitizer adds branches and frames of its own" if sanitized else ""

    @property
    def own_library(self) -> list[Path]:
        """The compiler's library of helpers, such as __muldi3, if it has one."""
        answer = run([*self.command_line, "-print-libgcc-file-name"]).stdout
        return [path] if (path := Path(os.fsdecode(answer.strip()))).is_file() else []

    def suits(self, target: Target) -> bool:
        return target.machine in ("", self.machine)

    def check_suits(self, targets: Sequence[Target]) -> None:
        if not any(map(self.suits, targets)):
            raise InputError(
                f"the compiler is for {self.machine}, and the target {targets[0].name} for "
                f"{targets[0].machine}; add another target, or set $CC"
            )

    def compile(self, name: str, files: Mapping[str, str], *flags: str) -> Path:
        """The object for `files[name]`, which may include the headers among `files`."""
        needed = {file: text for file, text in files.items() if file == name or file.endswith(".h")}

        def make(path: Path) -> None:
            for file, text in needed.items():
                (path.parent / file).parent.mkdir(exist_ok=True)
                (path.parent / file).write_text(text, encoding="utf-8")
            _call(path, *self.command_line, *flags, "-c", name, "-o", path.name)

        # Variants that differ only in their opening comments, which list choices, share an object.
        code = sorted((file, _BANNER.sub("", text)) for file, text in needed.items())
        return cached(f"{Path(name).stem}.o", (self, flags, code), make)

    def link(self, name: str, objects: Sequence[Path], *flags: str) -> Path:
        command: tuple[str | Path, ...] = (*self.command_line, *objects, *flags, "-o", name)
        return cached(name, (self, command), lambda path: _call(path, *command))

    def program(self, name: str, objects: Sequence[Path], *flags: str) -> Path:
        """Links a program. For another machine, returns a script that emulates it."""
        if not (emulator := self.emulator):
            return self.link(name, objects, *flags)
        linked = self.link(name, [*objects, *emulator.objects], *flags, *emulator.flags, "-static")
        command = shlex.join([*emulator.command, str(linked)])

        def make(path: Path) -> None:
            path.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
            path.chmod(0o755)

        return cached(f"{name}.sh", command, make)

    def shared_library(self, name: str, objects: Sequence[Path]) -> Path:
        option = "-install_name" if sys.platform == "darwin" else "-soname"
        try:
            return self.link(name, objects, "-shared", f"-Wl,{option},{name}")
        except CompileError as error:  # the user's flags may rule it out
            raise InputError(f"{shlex.join(self.command)} cannot link {name}: {error}") from None

    def static_library(self, name: str, objects: Mapping[str, Path]) -> Path:
        def make(path: Path) -> None:
            for member, source in objects.items():
                shutil.copyfile(source, path.parent / member)
            _call(path, *_archiver(self.foreign), "rcs", name, *objects)

        return cached(name, objects, make)


def find_toolchain() -> Toolchain:
    """$CC, else the newest Clang, else the Clang in PyPI's ziglang, else GCC."""
    return working_toolchain(_compiler())


def working_toolchain(command: tuple[str, ...]) -> Toolchain:
    try:
        answer = run([*command, "--version"])
    except OSError as error:
        raise InputError(f"cannot run the C compiler {command[0]!r}: {error.strerror}") from None
    _check_for_crash(command[0], answer)
    if answer.returncode or not answer.stdout.strip():
        raise InputError(f"{shlex.join(command)} is not a C compiler: {complaint(answer)}")
    version = answer.stdout.decode(errors="replace").splitlines()[0]
    macros = run([*command, "-dM", "-E", "-x", "c", "-"]).stdout.split()
    # The macro also shows a level that a wrapper script sets.
    has_level = b"__OPTIMIZE__" in macros or any(word.startswith("-O") for word in command)
    toolchain = Toolchain(command, version, FLAGS[1:] if has_level else FLAGS)
    if b"_WIN32" in macros and sys.platform not in ("win32", "cygwin"):
        raise InputError(f"nothing here runs what {shlex.join(command)} makes; use `generate`")
    if b"__GNUC__" in macros and not {b"__unix__", b"__APPLE__", b"_WIN32"} & {*macros}:
        return _bare(toolchain)
    trial = {"trial.c": "#include <string.h>\nint main(void) { return 0; }\n"}
    try:
        program = toolchain.link("trial", [toolchain.compile("trial.c", trial)])
    except CompileError as error:
        raise InputError(f"{shlex.join(command)} cannot build a C program: {error}") from None
    if macros and b"__GNUC__" not in macros:
        raise InputError(
            f"the checks need GCC or Clang, and {shlex.join(command)} is neither; "
            "`generate` writes C that any C99 compiler takes"
        )
    toolchain = replace(toolchain, machine=_machine_of(program.read_bytes(), host.machine()))
    if not toolchain.foreign:
        return toolchain
    if not (emulator := emulator_for(toolchain.machine)):
        raise InputError(
            f"{shlex.join(command)} compiles for another machine; install qemu-{toolchain.machine} "
            "to validate its code, or use `generate`"
        )
    return replace(toolchain, emulator=emulator)


def _bare(given: Toolchain) -> Toolchain:
    """Adapts a bare-metal compiler: its programs get `c/system.h` in place of a C library."""
    from fieldsmith.harness.execution.machines import MACHINES

    flags = (*(flag for flag in given.flags if flag != "-fPIC"), "-ffreestanding")
    toolchain, command = replace(given, flags=flags, is_bare=True), shlex.join(given.command)
    try:
        machine = _machine_of(
            toolchain.compile("trial.c", {"trial.c": "int a;\n"}).read_bytes(), ""
        )
        if machine not in (*MACHINES, WASM):
            raise InputError(f"no emulator here runs what {command} makes; use `generate`")
        files = {name: programs.source(name) for name in ("start.c", "bare.c")}
        own = [toolchain.compile(name, files, "-fno-lto", "-fno-stack-protector") for name in files]
    except CompileError as error:
        raise InputError(f"{command} cannot build a C program: {error}") from None
    if machine == WASM and not find_spec("wasmtime"):
        raise InputError(f"{command} makes WebAssembly; run `pip install wasmtime` to validate it")
    entry = f"-Wl,--no-entry,-z,stack-size={8 << 20}" if machine == WASM else "-Wl,-e,harness_start"
    means: Means = "wasmtime" if machine == WASM else "unicorn"
    command_words, objects = (*launcher("bare"), machine), (*own, *toolchain.own_library)
    emulator = Emulator(means, command_words, objects, ("-nostdlib", entry))
    return replace(toolchain, machine=machine, emulator=emulator)


def native_toolchain(purpose: str) -> Toolchain:
    if (toolchain := find_toolchain()).foreign:
        raise InputError(f"$CC compiles for {toolchain.machine}, and {purpose}")
    return toolchain


def _machine_of(program: bytes, otherwise: str) -> str:
    if not program.startswith(b"\x7fELF"):
        return WASM if program.startswith(b"\0asm") else otherwise
    order: Literal["little", "big"] = "little" if program[5] == 1 else "big"
    return _MACHINES.get((int.from_bytes(program[18:20], order), 32 * program[4], order), otherwise)


def _compiler() -> tuple[str, ...]:
    if os.environ.get("CC", "").strip():
        try:
            program, *options = shlex.split(os.environ["CC"])
        except ValueError as error:
            raise InputError(f"cannot read $CC: {error}") from None
        return (os.path.abspath(program) if os.sep in program else program, *options)
    if clang := newest("clang"):
        return (clang,)
    if find_spec("ziglang"):
        return ZIG_CC
    if other := newest("gcc") or newest("cc"):
        return (other,)
    raise InputError("no C compiler found; install Clang or GCC, or run `pip install ziglang`")


def _archiver(is_foreign: bool) -> tuple[str, ...]:
    """The `ar` command. For another machine LLVM's is preferred, as it can index any objects."""
    own = [(name,) for name in filter(None, [newest("ar")])]
    llvm: list[tuple[str, ...]] = [(name,) for name in filter(None, [newest("llvm-ar")])]
    llvm += [(*_ZIG, "ar")] if find_spec("ziglang") else []
    if found := [*llvm, *own] if is_foreign else [*own, *llvm]:
        return found[0]
    raise InputError("`ar` not found; install binutils, or run `pip install ziglang`")


def newest(program: str) -> str | None:
    """`program` if it is on the path, else its highest `program-NN`."""
    found = (path for folder in os.get_exec_path() for path in Path(folder).glob(f"{program}-*"))
    suffixes = (path.name.removeprefix(f"{program}-") for path in found)
    versions = sorted((int(suffix) for suffix in suffixes if suffix.isdecimal()), reverse=True)
    return next(filter(shutil.which, [program, *(f"{program}-{n}" for n in versions)]), None)


def _call(output: Path, *command: str | Path) -> None:
    outcome = run(command, cwd=output.parent)
    if outcome.returncode:
        for number, words in _NO_ROOM.items():
            if re.search(words, complaint(outcome).encode()):
                raise OSError(number, os.strerror(number))
        _check_for_crash(command[0], outcome)
        raise CompileError(complaint(outcome))


def _check_for_crash(program: str | Path, outcome: Outcome) -> None:
    """Raises Crash if the compiler died. A wrapper script reports signal N as 128 + N."""
    status = outcome.returncode
    if status < 0 or 128 < status < 160 or (status and _CRASHED.search(outcome.stderr)):
        raise Crash(f"{program} crashed; try again, or set $CC to another\n{complaint(outcome)}")
