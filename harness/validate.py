"""Gathers the evidence for one variant."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Literal

from fieldsmith.generator.spec.model import Spec
from fieldsmith.generator.targets.target import Target
from fieldsmith.generator.variant import Variant
from fieldsmith.harness import basis, emulation, residue
from fieldsmith.harness.calls import Suite, signatures_of
from fieldsmith.harness.checks import Check
from fieldsmith.harness.compiled import Compiled
from fieldsmith.harness.foreign import bare_toolchain, cross_toolchain
from fieldsmith.harness.leaks.check import check_leaks
from fieldsmith.harness.oracle import group_of
from fieldsmith.harness.processes import side_by_side
from fieldsmith.harness.sources import Sources
from fieldsmith.harness.toolchain import CompileError, Toolchain

# QEMU takes some 200 ns for a carry-less product, so its checks grow to minutes with the degree.
LONGEST_UNDER_QEMU = 32  # bytes of an element
THINNING = 4


@dataclass(frozen=True)
class Verdict:
    sources: Sources
    checks: list[Check]
    compiled: Compiled | None

    @property
    def passed(self) -> bool:
        return all(check.status != "failed" for check in self.checks)


def validate(
    sources: Sources, suites: Sequence[Suite], toolchain: Toolchain, emulate: bool = True
) -> Verdict:
    """Where every target is another machine's, the verdict has no objects to ship."""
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


def _dispatch(compiled: Compiled) -> Check:
    if not compiled.supported:
        return Check("build", "dispatch", "skipped", "this CPU supports none of the targets")
    best, chosen = compiled.supported[0], compiled.chosen
    check = Check("build", "dispatch", "passed", f"picks {best}", "", _execution(compiled))
    return (
        check
        if chosen == best
        else replace(check, status="failed", detail=f"picks {chosen}, not {best}")
    )


def _execution(compiled: Compiled, emulated: bool = False) -> Literal["native", "emulated"]:
    return "emulated" if emulated or compiled.toolchain.foreign else "native"


def _check_target(compiled: Compiled, suites: Sequence[Suite], target: Target) -> list[Check]:
    if compiled.toolchain.suits(target):
        return [*_run_target(compiled, suites, target), check_leaks(compiled, target.name)]
    return _check_abroad(compiled.sources, compiled.toolchain, suites, target)


def _check_abroad(
    sources: Sources, native: Toolchain, suites: Sequence[Suite], target: Target
) -> list[Check]:
    machine = target.machine
    if not native.foreign and (cross := cross_toolchain(native, machine)):
        abroad = Compiled(sources, cross, only=target.name)
        return [
            replace(_dispatch(abroad), target=target.name),
            *_run_target(abroad, suites, target, _is_brief(sources.variant)),
            check_leaks(abroad, target.name),
        ]
    reason = f"not run: that needs qemu-{machine}, and a compiler and C library for {machine}"
    built = Check("build", "compiles", "skipped", f"no compiler for {machine}", target.name)
    if native.foreign:
        reason = f"not run: $CC compiles for {native.machine}"
        built = replace(built, detail=reason)
    elif bare := bare_toolchain(native, machine):
        bare.compile(f"{sources.variant.prefix}_{target.name}.c", sources.files)
        built = replace(built, status="passed", detail="no warnings")
    leaks = Check("timing", "constant time", "skipped", reason, target.name)
    return [built, *_not_run(sources, suites, target, reason), leaks]


def _is_brief(variant: Variant) -> bool:
    """Whether another machine's target gets the shorter checks. Alone, it always gets them all."""
    return len(variant.targets) > 1 and variant.spec.field.byte_length > LONGEST_UNDER_QEMU


def _not_run(sources: Sources, suites: Sequence[Suite], target: Target, reason: str) -> list[Check]:
    names = [("proof", basis.NAME)] * bool(sources.kernels[target.name])
    names += [(s.evidence, s.name) for s in (*suites, *_threaded(sources, suites).values())]
    names += [("timing", residue.NAME)] * bool(sources.variant.spec.curve)
    return [Check(evidence, name, "skipped", reason, target.name) for evidence, name in names]


def _run_target(
    compiled: Compiled, suites: Sequence[Suite], target: Target, brief: bool = False
) -> list[Check]:
    sources, supported = compiled.sources, target.name in compiled.supported
    suites = [s.thinned(THINNING) if brief and s.evidence == "model" else s for s in suites]
    threaded = _threaded(sources, suites)
    wanted = target.emulated and (emulation.forced() or not supported)
    emulated = wanted and emulation.available(compiled.toolchain)
    if not (supported or emulated):
        reason = f"this CPU lacks {target.name}" + ", and SIMDe is not installed" * target.emulated
        return _not_run(sources, suites, target, reason)

    objects = compiled.objects_for(target.name, emulated)
    spec, driver = sources.variant.spec, _driver(compiled, objects)
    jobs: list[Callable[[], Check]] = []
    if kernels := sources.kernels[target.name]:
        most_words = max(kernel.words * kernel.lanes for kernel in kernels)
        sizes = {"degree": spec.field.degree, "most_words": most_words}
        program = compiled.program("basis", objects, kernels=kernels, **sizes)
        jobs.append(partial(basis.check_basis, program, kernels, spec, brief))
    jobs += [partial(suite.run, driver) for suite in suites]
    jobs += [partial(s.run, _driver(compiled, objects, via)) for via, s in threaded.items()]
    if spec.curve:
        obstacle = "emulation has frames of its own" if emulated else compiled.toolchain.obstacle
        jobs.append(partial(residue.check_residue, driver, obstacle))
    return [
        replace(
            check,
            target=target.name,
            execution=None if check.status == "skipped" else _execution(compiled, emulated),
        )
        for check in side_by_side(lambda job: job(), jobs)
    ]


def _threaded(sources: Sources, suites: Sequence[Suite]) -> dict[str, Suite]:
    """Every case of the variable-time kP again, by the driver's name for each stand-in."""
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
            "secrets": residue.two_secrets(g),
        }
    values = {"signatures": signatures_of(spec), "curve": spec.curve, "via": via, **points}
    offered, patience = compiled.sources.functions, _patience(spec)
    return compiled.program("driver", objects, offered=offered, patience=patience, **values)
