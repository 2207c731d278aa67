"""`explore --measure`: compiles, validates and times the best candidates, all on one CPU."""

from collections.abc import Iterator
from typing import Any

from fieldsmith.generator.errors import InputError
from fieldsmith.generator.explore.search import Each
from fieldsmith.generator.explore.software import KERNELS, MIXES, WHOLE
from fieldsmith.generator.explore.survey import Question, Row
from fieldsmith.generator.library.variant import Variant
from fieldsmith.generator.spec import read_spec
from fieldsmith.harness.cases.suites import suites_for
from fieldsmith.harness.evidence.checks import Progress
from fieldsmith.harness.evidence.validate import Verdict, evidence, validate
from fieldsmith.harness.explore.questions import is_native
from fieldsmith.harness.timing.timer import Timer, race
from fieldsmith.harness.toolchain.compiler import find_toolchain, native_toolchain
from fieldsmith.harness.toolchain.sources import generate
from fieldsmith.harness.tune.objective import noise

LAPS, LAP_SECONDS = 25, 0.02
TIMED_AS = {"mul": "fe_mul", "sqr": "fe_sqr", "sqrt": "fe_sqrt", "solve": "fe_solve_quadratic"}
BATCH_MIX = {"fe_mul_batch, each": 1}
WHOLE_MIX = {"point_from_bytes": 1, "kP, encoding included": 1}


def check_measurable(target: str) -> None:
    native_toolchain("emulation is never timed")
    if not is_native(target):
        raise InputError(f"this CPU lacks {target}, and emulation is never timed")


def measure(q: Question, rows: list[Row], each: Each) -> dict[str, Any]:
    """Adds the times to the rows that validate, and gives the evidence."""
    verdicts = each("validating", _validated, [_variant(q, row) for row in rows])
    mix = (
        WHOLE_MIX if q.workload == WHOLE else {TIMED_AS[k]: n for k, n in MIXES[q.workload].items()}
    )
    for row, least in _timed(q.targets[0], rows, verdicts, mix, [TIMED_AS[k] for k in KERNELS]):
        row["kernel_ns"] = {kernel: least[TIMED_AS[kernel]] for kernel in KERNELS}
    return evidence(verdicts, find_toolchain())


def measure_fields(target: str, rows: list[Row], progress: Progress) -> dict[str, Any]:
    """As `measure`, for the products of extension fields."""
    check_measurable(target)
    verdicts: list[Verdict] = []
    for row in rows:
        progress(len(verdicts), len(rows), "validating")
        verdicts.append(_validated(Variant.of(read_spec(row["spec"]), [target])))
    for row, least in _timed(target, rows, verdicts, BATCH_MIX, ["fe_mul"]):
        row["single_ns"] = round(least["fe_mul"], 2)
    return evidence(verdicts, find_toolchain())


def _timed(
    target: str, rows: list[Row], verdicts: list[Verdict], mix: dict[str, int], others: list[str]
) -> Iterator[tuple[Row, dict[str, float]]]:
    """Times the valid rows on the mix, and yields each with the least time of each operation."""
    for row, verdict in zip(rows, verdicts, strict=True):
        if not verdict.passed:
            row["tags"] += ["failed"]
    valid = [(row, v.compiled) for row, v in zip(rows, verdicts, strict=True) if v.passed]
    entrants = [(Timer(compiled, target), [*mix, *others]) for _, compiled in valid if compiled]
    for (row, _), runs in zip(valid, race(entrants, LAPS, LAP_SECONDS), strict=True):
        least = {name: min(times) for name, times in runs.items()}
        row["ns"] = round(sum(n * least[name] for name, n in mix.items()), 2)
        row["noise"] = round(max(noise(runs[name]) for name in mix), 3)
        yield row, least


def _variant(q: Question, row: Row) -> Variant:
    if not (q.workload == WHOLE and q.curve):
        return Variant.of(read_spec(row["spec"]), q.targets[:1])
    choices = {} if "standard" in row["tags"] else {"representation": row["spec"]}
    return Variant.of(read_spec(q.curve), q.targets[:1], choices)


def _validated(variant: Variant) -> Verdict:
    return validate(generate(variant), suites_for(variant.spec), find_toolchain(), emulate=False)
