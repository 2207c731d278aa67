"""Generates, validates and times the candidates for one target."""

import re
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import replace

from fieldsmith.generator.library.variant import Variant
from fieldsmith.harness.cases.calls import Suite
from fieldsmith.harness.evidence.manifest import digest
from fieldsmith.harness.evidence.validate import evidence, validate
from fieldsmith.harness.system.processes import PythonWorkers, side_by_side
from fieldsmith.harness.timing.timer import Timer, race
from fieldsmith.harness.toolchain.compiled import Compiled
from fieldsmith.harness.toolchain.compiler import Toolchain
from fieldsmith.harness.toolchain.sources import Sources, generate
from fieldsmith.harness.tune.objective import Runs, weights_for
from fieldsmith.harness.tune.search import Code, Failure, Settings

RUN_SECONDS = 0.04
_COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)


class NativeLab:
    """The `Lab` for this CPU. No method leaves work running, so timings are not disturbed."""

    def __init__(
        self, variant: Variant, suites: Sequence[Suite], toolchain: Toolchain, pool: PythonWorkers
    ) -> None:
        self.variant, self.suites, self.toolchain, self.pool = variant, suites, toolchain, pool
        [self.target] = variant.target_names
        self._sources: dict[str, Future[Sources]] = {}
        self._timers: dict[str, Timer] = {}

    def generate(self, candidates: Sequence[Settings]) -> list[Code]:
        return [
            Code(
                digest(_COMMENT.sub("", "".join(sources.files.values())).encode()),
                frozenset(use.split()[0] for use in sources.decisions[self.target]),
            )
            for sources in self._generated(candidates)
        ]

    def validate(self, candidates: Sequence[Settings]) -> list[list[Failure]]:
        return side_by_side(self._failures, self._generated(candidates))

    def race(self, candidates: Sequence[Settings], runs: int) -> list[Runs]:
        timers = [self._timer(sources) for sources in self._generated(candidates)]
        names = list(weights_for(self.variant.spec))
        return list(race([(timer, names) for timer in timers], runs, RUN_SECONDS))

    def _generated(self, candidates: Sequence[Settings]) -> list[Sources]:
        variants = [replace(self.variant, choices=self.variant.choices | c) for c in candidates]
        for variant in variants:
            if variant.label not in self._sources:
                self._sources[variant.label] = self.pool.submit(generate, variant)
        return [self._sources[variant.label].result() for variant in variants]

    def _failures(self, sources: Sources) -> list[Failure]:
        verdict = validate(sources, self.suites, self.toolchain, emulate=False)
        if verdict.passed:
            self._timer(sources)  # while the cores are shared out
        return [c for c in evidence([verdict], self.toolchain)["checks"] if c["status"] == "failed"]

    def _timer(self, sources: Sources) -> Timer:
        if (label := sources.variant.label) not in self._timers:
            self._timers[label] = Timer(Compiled(sources, self.toolchain), self.target)
        return self._timers[label]
