"""Compiles one variant, and runs every check on each of its targets."""

import pickle
import shlex
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path

from fieldsmith.generator.library.variant import Variant
from fieldsmith.generator.spec.model import Spec
from fieldsmith.generator.spec.storage import storage_of
from fieldsmith.generator.targets.target import Target
from fieldsmith.harness.cases.calls import Suite, signatures_of
from fieldsmith.harness.evidence import basis, residue
from fieldsmith.harness.evidence.checks import Check, Means
from fieldsmith.harness.evidence.leaks.check import check_leaks
from fieldsmith.harness.evidence.manifest import Manifest
from fieldsmith.harness.execution import means, simde
from fieldsmith.harness.oracle import group_of
from fieldsmith.harness.system.host import cpu_name
from fieldsmith.harness.system.processes import Crash, complaint, run, side_by_side
from fieldsmith.harness.toolchain.compiled import Compiled
from fieldsmith.harness.toolchain.compiler import CompileError, Toolchain
from fieldsmith.harness.toolchain.foreign import bare_toolchain, bochs_toolchain, cross_toolchain
from fieldsmith.harness.toolchain.sources import Sources, generate

# An emulator takes 200 ns or more for a carry-less product, so large fields would take minutes.
LONGEST_EMULATED = 32  # bytes of an element
THINNING = 4
MOST_INTERPRETED = 15_000_000  # operations in one call of every function: some five minutes
# The dispatch check, the residue check and "kP by halves" call these, in place of a suite.
_CALLED_ELSEWHERE = {"backend", "wipe_stack", "point_mul_half_vartime"}


@dataclass(frozen=True)
class Verdict:
    sources: Sources
    checks: list[Check]
    compiled: Compiled | None

    @property
    def passed(self) -> bool:
        return all(check.status != "failed" for check in self.checks)


def evidence(verdicts: Sequence[Verdict], toolchain: Toolchain) -> Manifest:
    return {
        "compiler": {
            "version": toolchain.version,
            "flags": list(toolchain.flags),
            "command": list(toolchain.command_line),
        },
        "cpu": cpu_name(),
        "passed": all(verdict.passed for verdict in verdicts),
        "checks": [
            {"variant": verdict.sources.variant.label, **asdict(check)}
            for verdict in verdicts
            for check in verdict.checks
        ],
    }


def validate(
    sources: Sources, suites: Sequence[Suite], toolchain: Toolchain, emulate: bool = True
) -> Verdict:
    """Runs the checks. If every target is for another machine, the verdict has no objects."""
    checks, targets, compiled = list(sources.proofs), sources.variant.targets, None
    try:
        if emulate and not any(map(toolchain.suits, targets)):
            examine = partial(_check_abroad, sources, toolchain, suites)
        else:
            compiled = Compiled(sources, toolchain)
            checks += [Check("build", "compiles", "passed", "no warnings"), _dispatch(compiled)]
            targets = tuple(t for t in targets if emulate or t.name in compiled.supported)
            examine = partial(_check_target, compiled, suites)
        for found in side_by_side(examine, targets):
            checks += found
    except CompileError as error:
        checks = [*sources.proofs, Check("build", "compiles", "failed", str(error))]
        return Verdict(sources, checks, None)
    return Verdict(sources, checks, compiled)


def validate_to_ship(sources: Sources, suites: Sequence[Suite], toolchain: Toolchain) -> Verdict:
    """Validates, and drops each target that nothing here can run, unless the user named it."""
    verdict, variant = validate(sources, suites, toolchain), sources.variant
    verdict = replace(verdict, checks=verdict.checks + _without_cases(sources, suites))
    ran = {check.target for check in verdict.checks if check.means}
    kept = tuple(name for name in variant.target_names if name in ran)
    if variant.targets_named or not verdict.passed or kept in ((), variant.target_names):
        return verdict
    verdict = validate(generate(replace(variant, target_names=kept)), suites, toolchain)
    reason = "left out, as nothing here can run it; --target keeps a target all the same"
    notes = [
        Check("build", f"target {name}", "skipped", reason)
        for name in variant.target_names
        if name not in kept
    ]
    return replace(verdict, checks=verdict.checks + notes)


def _without_cases(sources: Sources, suites: Sequence[Suite]) -> list[Check]:
    """A failed check for each public function that none of our own suites calls."""
    called = _CALLED_ELSEWHERE.union(*(s.functions for s in suites if s.evidence != "outsiders"))
    return [
        Check("build", "every function has cases", "failed", f"no case calls {name}")
        for name in sources.interface.functions
        if name not in called
    ]


def _dispatch(compiled: Compiled) -> Check:
    if not compiled.supported:
        return Check("build", "dispatch", "skipped", "this CPU supports none of the targets")
    best, chosen = compiled.supported[0], compiled.chosen
    check = Check("build", "dispatch", "passed", f"picks {best}")
    if chosen != best:
        check = replace(check, status="failed", detail=f"picks {chosen}, not {best}")
    return _ran(check, "", compiled.toolchain.means)


def _ran(check: Check, target: str, by: Means) -> Check:
    if check.status == "skipped":
        return replace(check, target=target)
    return replace(
        check, target=target, execution="native" if by == "cpu" else "emulated", means=by
    )


def _check_target(compiled: Compiled, suites: Sequence[Suite], target: Target) -> list[Check]:
    if compiled.toolchain.suits(target):
        return [*_run_somehow(compiled, suites, target), check_leaks(compiled, target.name)]
    return _check_abroad(compiled.sources, compiled.toolchain, suites, target)


def _check_abroad(
    sources: Sources, native: Toolchain, suites: Sequence[Suite], target: Target
) -> list[Check]:
    """Checks a target for another machine: cross-compiled if possible, or else interpreted."""
    machine = target.machine
    built = Check("build", "compiles", "skipped", f"no compiler for {machine}", target.name)
    if native.foreign:
        built = replace(built, detail=f"$CC compiles for {native.machine}")
    elif cross := cross_toolchain(native, machine):
        abroad = Compiled(sources, cross, only=target.name)
        return [
            replace(built, status="passed", detail=shlex.join(cross.command_line)),
            replace(_dispatch(abroad), target=target.name),
            *_run_somehow(abroad, suites, target, _is_brief(sources.variant)),
            check_leaks(abroad, target.name),
        ]
    elif bare := bare_toolchain(native, machine):
        bare.compile(f"{sources.variant.prefix}_{target.name}.c", sources.files)
        built = replace(built, status="passed", detail=shlex.join(bare.command_line))
    reason = f"no program for {machine} can be linked and run here"
    leaks = Check("timing", "constant time", "skipped", reason, target.name)
    return [built, *_interpret(sources, suites, target), leaks]


def _run_somehow(
    compiled: Compiled, suites: Sequence[Suite], target: Target, brief: bool = False
) -> list[Check]:
    """Runs a target's checks on the CPU, or else under Bochs, SIMDe or the IR's interpreter."""
    toolchain, allowed = compiled.toolchain, means.allowed(means.FOR_A_LACKING_CPU)
    unreported = target.unreported_by_qemu and toolchain.means == "qemu"
    runs = target.name in compiled.supported or unreported
    if runs and not (target.emulated and means.forced()):
        objects = compiled.objects_for(target.name)
        brief |= toolchain.is_bare and toolchain.means == "unicorn" and _is_slow(compiled.sources)
        return _run(compiled, objects, suites, target, toolchain.means, brief)
    if "bochs" in allowed and target.machine and (bochs := bochs_toolchain(toolchain)):
        objects, brief = compiled.objects_for(target.name), _is_brief(compiled.sources.variant)
        return _run(compiled.linked_by(bochs), objects, suites, target, "bochs", brief)
    if "simde" in allowed and target.emulated and simde.available(toolchain):
        objects = compiled.objects_for(target.name, emulated=True)
        return _run(compiled, objects, suites, target, "simde", brief)
    return _interpret(compiled.sources, suites, target)


def _run(
    compiled: Compiled,
    objects: Sequence[Path],
    suites: Sequence[Suite],
    target: Target,
    by: Means,
    brief: bool,
) -> list[Check]:
    sources, toolchain = compiled.sources, compiled.toolchain
    suites = [s.thinned(THINNING) if brief and s.evidence == "model" else s for s in suites]
    spec, driver = sources.variant.spec, _driver(compiled, objects)
    jobs: list[Callable[[], Check]] = []
    if kernels := sources.kernels[target.name]:
        most_words = max(kernel.words * kernel.lanes for kernel in kernels)
        sizes = {"degree": spec.field.degree, "most_words": most_words}
        below = spec.inner.field.degree
        sizes |= {"stride": below + -below % 64, "low": -below % 64}
        program = compiled.program("basis", objects, kernels=kernels, **sizes)
        jobs.append(partial(basis.check_basis, program, kernels, spec, brief))
    jobs += [partial(suite.run, driver) for suite in suites]
    for via, suite in _threaded(sources, suites).items():
        if via == "worker" and toolchain.means in ("unicorn", "wasmtime", "bochs"):
            suite = Suite(suite.evidence, suite.name, f"{toolchain.means.title()} has no threads")
        jobs.append(partial(suite.run, _driver(compiled, objects, via)))
    checks = side_by_side(lambda job: job(), jobs)
    if spec.curve:
        obstacle = "SIMDe has frames of its own" if by == "simde" else toolchain.obstacle
        checks += residue.check_residue(driver, group_of(spec), obstacle)
    return [_ran(check, target.name, by) for check in checks]


def _is_brief(variant: Variant) -> bool:
    """Whether an emulator gets the shorter checks. A target alone always gets them all."""
    return len(variant.targets) > 1 and variant.spec.field.byte_length > LONGEST_EMULATED


def _is_slow(sources: Sources) -> bool:
    """Like `_is_brief`, for bare-metal code, whose emulator is slower."""
    return len(sources.variant.targets) > 1 and sources.variant.spec.field.byte_length > 8


def _interpret(sources: Sources, suites: Sequence[Suite], target: Target) -> list[Check]:
    job = sources.variant.on(target.name), suites, MOST_INTERPRETED
    outcome = run(means.launcher("ir"), pickle.dumps(job))
    if outcome.returncode:
        raise Crash(f"the interpreter of {target.name} stopped\n{complaint(outcome)}")
    names = [("proof", basis.NAME)] if sources.kernels[target.name] else []
    names += [(suite.evidence, suite.name) for suite in _threaded(sources, suites).values()]
    if sources.variant.spec.curve:
        names += [("timing", name) for name in residue.NAMES]
    reason = "the interpreter runs only what the IR holds"
    if (checks := pickle.loads(outcome.stdout)) is None:
        checks, reason = [], "no CPU or emulator here runs it, and it is too large to interpret"
        names += [(suite.evidence, suite.name) for suite in suites]
    checks += [Check(evidence, name, "skipped", reason) for evidence, name in names]
    return [_ran(check, target.name, "interpreter") for check in checks]


def _threaded(sources: Sources, suites: Sequence[Suite]) -> dict[str, Suite]:
    """Copies of the variable-time kP cases, for each way of splitting it over two threads."""
    if f"{sources.variant.prefix}_threads.h" not in sources.files:
        return {}
    found = {via: Suite("model", f"kP by {via}") for via in ("halves", "worker")}
    for suite, lender in product(found.values(), suites):
        suite.borrow("point_mul_vartime", lender)
    return {via: suite for via, suite in found.items() if suite.count}


def _patience(spec: Spec) -> int:
    """Seconds for one call. A batch of kP on vector-level normal products takes m^3 T steps."""
    slow = spec.field.degree**3 * spec.normal.type if spec.normal and spec.curve else 0
    return 10 + slow // 10**7


def _driver(compiled: Compiled, objects: Sequence[Path], via: str = "") -> Path:
    spec, points = compiled.sources.variant.spec, {}
    if spec.curve:
        g = group_of(spec)
        points = {
            "generator": g.padded(g.generator),
            "minus_generator": g.padded(g.neg(g.generator)),
            "trials": residue.TRIALS,
            "batch": residue.BATCH,
        }
    values = {
        "signatures": signatures_of(spec),
        "item_bits": storage_of(spec).bits,
        "curve": spec.curve,
        "via": via,
        **points,
    }
    functions, patience = compiled.sources.interface.functions, _patience(spec)
    return compiled.program("driver", objects, functions=functions, patience=patience, **values)
