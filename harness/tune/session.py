"""The `tune` command's work: shares the time among targets, resumes, and writes the profile."""

import json
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict
from math import isfinite
from pathlib import Path
from time import monotonic
from typing import Any

from fieldsmith.generator.choices import Site
from fieldsmith.generator.errors import InputError
from fieldsmith.generator.library.profile import Profile, identity, read_profile
from fieldsmith.generator.library.variant import Variant
from fieldsmith.generator.spec.model import Spec
from fieldsmith.generator.targets import TARGETS
from fieldsmith.generator.version import VERSION
from fieldsmith.harness.cases.suites import suites_for
from fieldsmith.harness.evidence.checks import Progress
from fieldsmith.harness.system.cache import cached
from fieldsmith.harness.system.files import check_folder_of, replace_file
from fieldsmith.harness.system.host import cores, cpu_name
from fieldsmith.harness.system.processes import PythonWorkers
from fieldsmith.harness.toolchain.compiled import Compiled
from fieldsmith.harness.toolchain.compiler import Toolchain, native_toolchain
from fieldsmith.harness.toolchain.sources import generate
from fieldsmith.harness.tune.lab import NativeLab
from fieldsmith.harness.tune.search import InvalidDefaults, Search, State

Record = dict[str, Any]


def destinations(variants: Sequence[Variant], out: Path, file: Path | None) -> list[Path]:
    """Where each profile goes. A bad place is refused now, before the long work."""
    if file and len(variants) > 1:
        raise InputError("--profile names one output, so it takes one SPEC")
    paths = [file or out / f"{variant.prefix}.profile.json" for variant in variants]
    for variant, path in zip(variants, paths, strict=True):
        _tuned_before(variant, path)
    return paths


def tune(
    variant: Variant,
    path: Path,
    budget: float,
    *,
    every_target: bool = False,
    progress: Progress | None = None,
) -> Record:
    """Tunes the variant's best native target, or all of them, and writes the profile to `path`."""
    if not (isfinite(budget) and budget > 0):
        raise InputError(f"--budget takes a positive number of seconds, not {budget:g}")
    end = monotonic() + budget
    toolchain = native_toolchain("emulation is never timed")
    native = _native_targets(variant.spec, toolchain)
    if every_target and (lacking := [t for t in variant.target_names if t not in native]):
        raise InputError(f"this CPU lacks {' and '.join(lacking)}, and emulation is never timed")
    targets = variant.target_names if every_target else native[:1]

    found, failures, finished = {}, [], []
    with PythonWorkers() as pool:
        suites = suites_for(variant.spec)
        for done, target in enumerate(targets):
            alone = variant.on(target)
            lab = NativeLab(alone, suites, toolchain, pool)
            search = Search(Site(variant.spec, TARGETS[target]), alone.choices, lab, cores())
            saved = _resume(search, (VERSION, cpu_name(), toolchain, alone.label))
            seconds = (end - monotonic()) / (len(targets) - done)
            try:
                found[target] = _search(search, saved, seconds, alone.label, progress)
            except InvalidDefaults as error:
                failures += error.args[0]
                continue
            found[target] |= {"cpu": cpu_name(), "compiler": toolchain.version}
            failures += search.state.failures
            finished += [] if search.state.pending else [saved]
    if found:
        kept = _tuned_before(variant, path)
        replace_file(path, Profile(path.name, identity(variant.spec), kept | found).text)
    for saved in finished:  # so that the next run measures afresh
        saved.unlink(missing_ok=True)
    return {
        "prefix": variant.prefix,
        "profile": str(path) if found else None,
        "targets": found,
        "passed": not failures,
        "checks": failures,
    }


def _tuned_before(variant: Variant, path: Path) -> dict[str, Record]:
    """The targets in the profile at `path`. Any file but a profile of this spec is refused."""
    check_folder_of(path)
    if not os.path.lexists(path):
        return {}
    try:
        if not path.is_file():
            raise InputError(f"{path} is not a file")
        if not (old := read_profile(path)).suits(variant.spec):
            raise InputError(f"{path} is a profile of another field or curve")
    except InputError as error:
        raise InputError(f"{error}; move it away, or name another file with --profile") from None
    return old.targets


def _native_targets(spec: Spec, toolchain: Toolchain) -> Sequence[str]:
    """The targets that this CPU runs, best first, as the generated dispatcher sees it."""
    return Compiled(generate(Variant.of(spec), False), toolchain).supported


def _resume(search: Search, machine: object) -> Path:
    """Loads the state that an earlier run of this search left, and returns its file."""
    [code] = search.lab.generate([search.defaults])
    saved = cached("tuning.json", (machine, code.digest, search.moves), Path.touch)
    with suppress(ValueError, TypeError):
        search.state = State(**json.loads(saved.read_bytes()))
    return saved


def _search(
    search: Search, saved: Path, seconds: float, label: str, progress: Progress | None
) -> Record:
    state, resumed = search.state, len(search.state.tried)

    def report(what: str) -> None:
        if progress:
            progress(len(state.tried), len(state.tried) + len(state.pending), f"{label}: {what}")

    report(f"resuming after {resumed} candidates" if resumed else "validating the defaults")
    for _ in search.run(_within(seconds)):
        replace_file(saved, json.dumps(asdict(state)))
        changes = (f"{n}={o}" for n, o in state.best.items() if o != search.defaults[n])
        report(f"best so far: {' '.join(changes) or 'the defaults'}")
    report("timing the best against the defaults")
    best, final = search.final()
    return {
        "choices": best,
        "default_choices": search.defaults,
        "ns": {name: min(times) for name, times in final.new.items()},
        "default_ns": {name: min(times) for name, times in final.old.items()},
        "candidates": len(state.tried),
        "resumed": resumed,
        "complete": not state.pending,
        "fieldsmith": VERSION,
    }


def _within(seconds: float) -> Callable[[], bool]:
    """Says whether there is time for one more step and the final, judging by the steps so far."""
    times = [monotonic()]

    def may_go_on() -> bool:
        times.append(monotonic())
        spent = times[-1] - times[0]
        return spent + 2 * spent / (len(times) - 1) < seconds

    return may_go_on
