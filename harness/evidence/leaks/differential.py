"""The constant-time check off x86-64: different secrets must give the same emulated trace."""

import pickle
import re
import sys
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from fieldsmith.generator.targets import TARGETS
from fieldsmith.harness.evidence.checks import Status
from fieldsmith.harness.evidence.leaks import emulator
from fieldsmith.harness.evidence.leaks.experiments import PLANTED, experiments_for
from fieldsmith.harness.evidence.leaks.runs import Experiment
from fieldsmith.harness.system.processes import complaint, run
from fieldsmith.harness.toolchain import programs
from fieldsmith.harness.toolchain.compiled import Compiled
from fieldsmith.harness.toolchain.compiler import ZIG_CC, CompileError, Toolchain, newest

_BARE_FLAGS = "-ffreestanding", "-fno-lto", "-fno-stack-protector"
_TRAP = "__attribute__((aligned(16))) void %s(void) { __builtin_trap(); }\n"  # it may be data
_UNDEFINED = re.compile(r"undefined (?:\w+ )?(?:symbol:|reference to) \W?(\w+)")
_NEEDS_A_SYSTEM = "_selftest.o", "_threads.o"


def compare_traces(compiled: Compiled, target: str) -> tuple[Status, str]:
    toolchain = compiled.toolchain
    if not toolchain.foreign and sys.platform != "linux":
        return "skipped", "the emulator reads only ELF files"
    if not (recorder := _recorder(None if toolchain.foreign else toolchain)):
        return "skipped", "the emulator's hooks need a C compiler for this machine"
    try:
        program = _link(compiled, target)
    except CompileError as error:
        return "skipped", f"cannot link without a C library: {str(error).splitlines()[0]}"
    if b"harness_call" not in program.read_bytes():
        return "skipped", "the linker strips the symbols that the tracer needs"
    experiments = list(experiments_for(compiled.sources, target))
    setting = toolchain.machine, program, recorder
    job = setting, compiled.prefix, target, TARGETS[target].encodings, PLANTED + experiments
    outcome = run([sys.executable, "-P", "-m", emulator.__name__], pickle.dumps(job))
    if outcome.returncode:
        return "failed", f"while tracing: {complaint(outcome)}"
    findings = [emulator.Finding(*found) for found in pickle.loads(outcome.stdout)]
    if not findings:
        return "skipped", f"{target} does not compile for {toolchain.machine}"
    return _verdict(experiments, findings)


def _verdict(experiments: list[Experiment], findings: list[emulator.Finding]) -> tuple[Status, str]:
    """Judges the findings. They start with those of the planted leaks, which must be caught."""
    planted = zip(PLANTED, findings, strict=False)
    if missed := [e.function for e, found in planted if f" {e.function}+" not in found.leak]:
        return "failed", f"the tracer missed {' and '.join(missed)}"
    results = list(zip(experiments, findings[len(PLANTED) :], strict=False))
    for experiment, found in results:
        if found.leak:
            return "failed", f"{experiment.function}\n{found.leak}"
    for experiment, found in results:
        if found.lost:
            return "skipped", f"the emulator cannot follow {experiment.function}: {found.lost}"
    runs = dict.fromkeys((e.function for e in experiments), 0)
    for experiment, found in results:
        runs[experiment.function] += found.runs
    return "passed", (
        f"{len(runs)} functions on {min(runs.values())} to {max(runs.values())} inputs each, "
        f"{sum(found.events for _, found in results):,} jumps and addresses"
    )


def _link(compiled: Compiled, target: str) -> Path:
    """Links a bare program, with compiler helpers such as __muldi3 so that they are traced too."""
    toolchain = compiled.toolchain
    bare = toolchain.compile("bare.c", {"bare.c": programs.source("bare.c")}, *_BARE_FLAGS)
    objects = [o for o in compiled.objects_for(target) if not o.name.endswith(_NEEDS_A_SYSTEM)]
    objects += toolchain.own_library
    public = compiled.sources.interface.functions
    # Nothing calls these, so a linker might drop them.
    names = [f"{compiled.prefix}_{name}" for name in public if name != "selftest"]
    kept = [f"-Wl,-u,{name}" for name in (*names, *(planted.function for planted in PLANTED))]
    flags = "-nostdlib", "-static", "-Wl,-e,harness_call", *kept
    try:
        return toolchain.link("bare", [bare, *objects], *flags)
    except CompileError as error:  # what is missing matters only if a traced function calls it
        missing = sorted(set(_UNDEFINED.findall(str(error))))
        traps = "".join(_TRAP % name for name in missing)
        objects.append(toolchain.compile("traps.c", {"traps.c": traps}, *_BARE_FLAGS))
        return toolchain.link("bare", [bare, *objects], *flags)


@cache
def _recorder(native: Toolchain | None) -> Path | None:
    """Builds c/recorder.c for this machine. `native` is the user's compiler, if that suits."""
    names = filter(None, map(newest, ("cc", "gcc", "clang")))
    commands = [(name,) for name in names] + ([ZIG_CC] if find_spec("ziglang") else [])
    files = {"recorder.c": programs.source("recorder.c")}
    for toolchain in filter(None, [*(Toolchain(command, "") for command in commands), native]):
        with suppress(CompileError):
            return toolchain.shared_library("recorder.so", [toolchain.compile("recorder.c", files)])
    return None
