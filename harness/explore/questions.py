"""Checks the arguments of `explore`, and turns them into one question for each degree."""

import re
from collections.abc import Sequence
from math import comb

from fieldsmith.generator.errors import InputError, unknown
from fieldsmith.generator.explore.software import WHOLE, WORKLOADS
from fieldsmith.generator.explore.survey import HARDWARE, LEADERS, Question
from fieldsmith.generator.hardware.circuits import DEPTH, check_sharing
from fieldsmith.generator.spec import read_spec
from fieldsmith.generator.spec.model import BinaryField
from fieldsmith.generator.spec.modulus import check_degree
from fieldsmith.generator.spec.notation import split_basis
from fieldsmith.generator.spec.text import plain, quoted
from fieldsmith.generator.targets import DEFAULT_TARGETS, TARGETS
from fieldsmith.harness.system.host import cpu_flags, machine

SWEEP_TOP = 3
MOST_TOP = 1000
MOST_TRIED = 40_000_000  # pentanomials in the exhaustive searches of one run
_SPELLINGS = {"τ": "tau", "τ^-1": "tau-inverse", "multiplication": "mul", "hardware": "area"}


def read_questions(
    degrees: str,
    targets: Sequence[str] = (),
    workload: str = "mul",
    friendly: bool = False,
    top: int | None = None,
    given: Sequence[str] = (),
    measure: bool = False,
    sharing: str = DEPTH,
) -> list[Question]:
    span, fields = _degrees(degrees), [_binary(text) for text in given]
    for text, field in zip(given, fields, strict=True):
        if field.degree not in span:
            raise InputError(f"--with {quoted(text)} has degree {field.degree}, not {degrees}")
    if (workload := _SPELLINGS.get(plain(workload), plain(workload))) not in WORKLOADS + HARDWARE:
        raise unknown("workload", workload, WORKLOADS + HARDWARE)
    if measure and workload in HARDWARE:
        raise InputError(f"--measure times C, and --workload {workload} counts gates")
    sharing = check_sharing(plain(sharing))
    pinned = ("given", "lowest") if top is None else ("given",)
    if top is None:
        top = LEADERS if len(span) == 1 else SWEEP_TOP
    check_top(top)
    if not top and (tried := sum(comb(m // (1 + friendly), 3) for m in span)) > MOST_TRIED:
        raise InputError(
            f"--top 0 would try {tried:,} pentanomials, above the limit of {MOST_TRIED:,}"
        )
    names = ranked_targets(targets)
    moduli = {m: tuple(f.modulus for f in fields if f.degree == m) for m in span}
    questions = [
        Question(m, names, workload, friendly, top, moduli[m], pinned, sharing) for m in span
    ]
    for q in questions:
        if measure and workload == WHOLE and not q.curve:
            raise InputError(f"degree {q.degree} has no named Koblitz curve to measure kP on")
    return questions


def check_top(top: int) -> int:
    if not 0 <= top <= MOST_TOP:
        raise InputError(f"--top takes 1 to {MOST_TOP}, or 0 for all, not {quoted(top)}")
    return top


def is_native(target: str) -> bool:
    """Whether this CPU runs a target, judged by its feature flags so that no compiler is needed."""
    flags = [flag.replace("_", "") for flag in cpu_flags()]
    needed = re.findall(
        r"\w+", TARGETS[target].attribute().replace(".", "").replace("+crypto", "pmull")
    )
    if TARGETS[target].machine not in ("", machine()):
        return False
    return all(any(flag.startswith(feature) for flag in flags) for feature in needed)


def _binary(text: str) -> BinaryField:
    if not isinstance(field := read_spec(text).field, BinaryField):
        raise InputError(f"--with {quoted(text)} has an odd characteristic, so it needs --odd")
    if field.tower:
        raise InputError(f"--with takes one polynomial, and {quoted(text)} is a tower")
    return field


def _degrees(text: str) -> range:
    number = "([0-9]{1,100})"
    alone = re.sub(r"^gf ?\( ?2 ?(?:\^|\*\*) ?(\d+) ?\)$", r"\1", plain(split_basis(text)[0]))
    if not (match := re.fullmatch(rf"{number}(?: ?(?:\.\.\.?|-) ?{number})?", alone)):
        raise InputError(
            f"expected a degree (283) or a range (160..600), not {quoted(text)}; "
            "a field of odd characteristic needs --odd"
        )
    first, last = (check_degree(int(end or match[1])) for end in match.groups())
    if first > last:
        raise InputError(f"the range {first}..{last} is empty; put the lower degree first")
    return range(first, last + 1)


def ranked_targets(requested: Sequence[str]) -> tuple[str, ...]:
    """The requested or default targets, with the best one that this CPU runs first."""
    names = ",".join(requested).lower().replace(",", " ").split()
    for name in names:
        if name not in TARGETS:
            raise unknown("target", name, TARGETS)
    chosen = (name for name in TARGETS if name in (names or DEFAULT_TARGETS))
    return tuple(sorted(chosen, key=lambda name: not is_native(name)))
