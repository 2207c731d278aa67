"""The `find` command's work: searches on every core for a binary curve from a seed."""

import re
from collections import deque
from concurrent.futures import Future
from itertools import islice
from pathlib import Path
from typing import Any

from fieldsmith.generator.errors import InputError, quoted
from fieldsmith.generator.explore.seeded import Search, as_toml, prime_order
from fieldsmith.generator.spec import read_spec
from fieldsmith.generator.spec.curve import checked_curve, weaknesses
from fieldsmith.generator.spec.draft import CurveDraft
from fieldsmith.generator.spec.model import BinaryField
from fieldsmith.generator.spec.prefix import default_prefix
from fieldsmith.generator.spec.text import plain
from fieldsmith.harness.evidence.checks import Progress
from fieldsmith.harness.system.host import cores
from fieldsmith.harness.system.processes import PythonWorkers

MAX_SEED_CHARACTERS = 1000
PATIENCE = 50  # times the usual number of candidates; only a tiny field runs out


def read_search(text: str, seed: str, cofactor: int) -> tuple[Search, tuple[str, ...]]:
    """Checks the arguments. Returns the search, and any warnings about the field."""
    if cofactor not in (2, 4):
        raise InputError(f"--cofactor takes 2 or 4, not {quoted(cofactor)}")
    if len(seed) > MAX_SEED_CHARACTERS:
        raise InputError(f"the seed is longer than the limit of {MAX_SEED_CHARACTERS} characters")
    if re.search("[\ud800-\udfff]", seed):
        raise InputError("the seed is not valid UTF-8")
    is_degree = re.fullmatch("0|[1-9][0-9]{0,5}", plain(text))
    spec = read_spec(f"GF(2^{plain(text)})" if is_degree else text)
    if not isinstance(spec.field, BinaryField):
        raise InputError(
            f"{quoted(text)} is not a binary field; `fieldsmith explore --odd --curve` finds "
            "curves in odd characteristic"
        )
    return Search(spec.field, seed, cofactor), () if spec.curve else spec.warnings


def find(search: Search, out: Path, progress: Progress) -> dict[str, Any]:
    """Returns the curve's parameters, its TOML text, and the file in `out` to write it to."""
    field = search.field
    counter, order = _first(search, progress)
    curve = checked_curve(field, CurveDraft(search.a, search.b(counter), order, search.cofactor))
    prefix = default_prefix(field, curve)
    return {
        "prefix": prefix,
        "field": field.text,
        "seed": search.seed,
        "counter": counter,
        **{key: hex(field.written(getattr(curve, key))) for key in ("a", "b", "gx", "gy")},
        "order": hex(order),
        "order_bits": order.bit_length(),
        "cofactor": hex(curve.cofactor),
        "file": str(out / f"{prefix}.toml"),
        "toml": as_toml(search, counter, curve),
        "warnings": list(weaknesses(field, curve)),
    }


def _first(search: Search, progress: Progress) -> tuple[int, int]:
    """The first good counter and its order. Results are read in order, on any number of cores."""
    modulus, a, cofactor = search.field.modulus, search.a, search.cofactor
    usual = search.field.degree * cofactor // 2
    counters = range(PATIENCE * usual)
    with PythonWorkers() as workers:
        jobs = (workers.submit(prime_order, modulus, a, search.b(i), cofactor) for i in counters)
        ahead: deque[Future[int | None]] = deque(islice(jobs, 4 * cores()))
        for counter in counters:
            progress(counter, (counter // usual + 1) * usual, "candidates")
            if order := ahead.popleft().result():
                return counter, order
            ahead.extend(islice(jobs, 1))
    raise InputError(
        f"none of the first {len(counters):,} candidates has {cofactor} times an odd prime "
        "points; try the other --cofactor, or a larger field"
    )
