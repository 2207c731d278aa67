"""Gathers the evidence for one variant."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path

from fieldsmith.generator.targets.target import Target
from fieldsmith.harness import emulation, residue
from fieldsmith.harness.basis import check_basis
from fieldsmith.harness.calls import SIGNATURES, Suite
from fieldsmith.harness.checks import Check
from fieldsmith.harness.compiled import Compiled
from fieldsmith.harness.leaks.check import check_leaks
from fieldsmith.harness.oracle import Group
from fieldsmith.harness.processes import side_by_side
from fieldsmith.harness.sources import Sources
from fieldsmith.harness.toolchain import CompileError, Toolchain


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
    checks = list(sources.proofs)
    try:
        compiled = Compiled(sources, toolchain)
        checks += [Check("build", "compiles", "passed", "no warnings"), _dispatch(compiled)]
        targets = [t for t in sources.variant.targets if emulate or t.name in compiled.supported]
        for found in side_by_side(partial(_run_target, compiled, suites), targets):
            checks += found
        checks += side_by_side(partial(check_leaks, compiled), [t.name for t in targets])
    except CompileError as error:
        checks = [*sources.proofs, Check("build", "compiles", "failed", str(error))]
        return Verdict(sources, checks, None)
    return Verdict(sources, checks, compiled)


def _dispatch(compiled: Compiled) -> Check:
    if not compiled.supported:
        return Check("build", "dispatch", "skipped", "this CPU supports none of the targets")
    best, chosen = compiled.supported[0], compiled.chosen
    if chosen != best:
        return Check("build", "dispatch", "failed", f"picks {chosen}, not {best}", "", "native")
    return Check("build", "dispatch", "passed", f"picks {best}", "", "native")


def _run_target(compiled: Compiled, suites: Sequence[Suite], target: Target) -> list[Check]:
    sources, supported = compiled.sources, target.name in compiled.supported
    threaded = _threaded(sources, suites)
    wanted = target.emulated and (emulation.forced() or not supported)
    emulated = wanted and emulation.available(compiled.toolchain)
    if not (supported or emulated):
        reason = f"this CPU lacks {target.name}" + ", and SIMDe is not installed" * target.emulated
        names = [("proof", "kernels on a basis"), *((s.evidence, s.name) for s in suites)]
        names += [(suite.evidence, suite.name) for suite in threaded.values()]
        return [Check(evidence, name, "skipped", reason, target.name) for evidence, name in names]

    objects = compiled.objects_for(target.name, emulated)
    modulus, kernels = sources.variant.spec.working_modulus, sources.kernels[target.name]
    most_words = max(kernel.words * kernel.lanes for kernel in kernels)
    sizes = {"degree": sources.variant.spec.field.degree, "most_words": most_words}
    basis = compiled.program("basis", objects, kernels=kernels, **sizes)
    driver = _driver(compiled, objects)
    jobs: list[Callable[[], Check]] = [partial(check_basis, basis, kernels, modulus)]
    jobs += [partial(suite.run, driver) for suite in suites]
    jobs += [partial(s.run, _driver(compiled, objects, via)) for via, s in threaded.items()]
    if sources.variant.spec.curve:
        obstacle = "emulation has frames of its own" if emulated else compiled.toolchain.obstacle
        jobs.append(partial(residue.check_residue, driver, obstacle))
    return [
        replace(
            check,
            target=target.name,
            execution=None if check.status == "skipped" else "emulated" if emulated else "native",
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


def _driver(compiled: Compiled, objects: Sequence[Path], via: str = "") -> Path:
    spec, points = compiled.sources.variant.spec, {}
    if spec.curve:
        g = Group(spec)
        points = {
            "generator": g.padded(g.generator),
            "minus_generator": g.padded(g.neg(g.generator)),
            "secrets": residue.two_secrets(g),
        }
    values = {"signatures": SIGNATURES, "curve": spec.curve, "via": via, **points}
    return compiled.program("driver", objects, offered=compiled.sources.functions, **values)
