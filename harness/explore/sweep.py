"""Explores each degree on this machine or a Dask cluster, resuming an interrupted sweep."""

import json
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, as_completed
from contextlib import contextmanager, suppress
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any

from fieldsmith.generator.errors import InputError
from fieldsmith.generator.explore.ranking import answer
from fieldsmith.generator.explore.search import Each, T, in_turn
from fieldsmith.generator.explore.survey import Question, survey
from fieldsmith.harness.evidence.checks import Progress
from fieldsmith.harness.evidence.manifest import digest
from fieldsmith.harness.explore.tables import Answer
from fieldsmith.harness.system.cache import cached
from fieldsmith.harness.system.files import replace_file
from fieldsmith.harness.system.host import cpu_name
from fieldsmith.harness.system.processes import PythonWorkers

CONNECT_SECONDS = 10
PIECES = 256  # into which one step's work is cut, at most


def explore(q: Question, timed: bool = False, each: Each = in_turn) -> Answer:
    """Answers one degree, all in one place, so that its times come from one CPU."""
    if not timed:
        return answer(q, *survey(q, each)) | {"passed": True}
    from fieldsmith.harness.explore.measure import check_measurable, measure

    check_measurable(q.targets[0])
    found, rows = survey(q, each)
    evidence = measure(q, [row for row in rows if "sqrt_z" in row], each)
    return answer(q, found, rows) | evidence


def sweep(
    questions: Sequence[Question], timed: bool, scheduler: str | None, progress: Progress
) -> list[Answer]:
    key = _generator_digest(), timed and (scheduler, cpu_name())
    saved = {q: cached("explore.json", (key, q), Path.touch) for q in questions if questions[1:]}
    answers: dict[Question, Answer] = {}
    for q, path in saved.items():
        with suppress(ValueError):
            answers[q] = json.loads(path.read_bytes())
    if answers:
        progress(len(answers), len(questions), "resumed from the cache")
    pending = [q for q in questions if q not in answers]

    with _cluster(scheduler) if scheduler is not None else PythonWorkers() as pool:
        if scheduler or (saved and not timed):
            jobs = {pool.submit(explore, q, timed): q for q in pending}
            results = ((jobs[job], job.result()) for job in as_completed(jobs))
        else:  # one degree at a time, which also leaves the cores idle while the clock runs
            each = partial(_spread, pool, (lambda *_: None) if saved else progress)
            results = ((q, explore(q, timed, each)) for q in pending)
        for q, answers[q] in results:
            if saved:
                replace_file(saved[q], json.dumps(answers[q]))
                progress(len(answers), len(questions), f"degree {q.degree}")
    for path in saved.values() if timed else ():  # so that the next sweep measures afresh
        path.unlink(missing_ok=True)
    return [answers[q] for q in questions]


def _spread(
    pool: Executor, progress: Progress, what: str, work: Callable[[Any], T], items: Sequence[Any]
) -> list[T]:
    results: list[T] = []
    progress(0, len(items), what)
    for result in pool.map(work, items, chunksize=len(items) // PIECES + 1):
        results.append(result)
        progress(len(results), len(items), what)
    return results


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install 'fieldsmith[dask]'") from None
    if not address.strip():  # Dask would start a cluster of its own
        raise InputError("--scheduler needs an address, such as tcp://127.0.0.1:8786")
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address!r}: {error}") from None
    with client:
        yield client.get_executor(pure=False)


def _generator_digest() -> str:
    """A hash of the generator's source, for cache keys: any change may change a cost."""
    paths = sorted(Path(str(files("fieldsmith.generator"))).rglob("*"))
    return digest(b"".join(path.read_bytes() for path in paths if path.suffix in (".py", ".toml")))
