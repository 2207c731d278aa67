"""`explore --odd`: ranks fields of odd characteristic, and can find a curve over the best."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from textwrap import fill
from typing import Any

from fieldsmith.generator.algebra.extension import signed
from fieldsmith.generator.errors import InputError
from fieldsmith.generator.explore.curves import MOST_TRIED, as_toml, find_curve
from fieldsmith.generator.explore.extensions import MAX_OFFSET, Wish, ranking
from fieldsmith.generator.explore.ranking import FORMAT
from fieldsmith.generator.explore.survey import LEADERS, Row
from fieldsmith.generator.spec import read_spec
from fieldsmith.generator.spec.binomial import MAX_DEGREE, check_extension_degree
from fieldsmith.generator.spec.model import ExtensionField
from fieldsmith.generator.spec.odd_curve import caveats
from fieldsmith.generator.spec.prefix import default_prefix
from fieldsmith.generator.spec.primes import MAX_PRIME_BITS, is_prime
from fieldsmith.generator.spec.text import plain, quoted
from fieldsmith.generator.targets import TARGETS
from fieldsmith.harness.evidence.checks import Progress
from fieldsmith.harness.explore.questions import check_top, ranked_targets
from fieldsmith.harness.explore.tables import WIDTH, Answer, aligned
from fieldsmith.harness.system.files import check_destinations

MAX_BITS = MAX_PRIME_BITS * MAX_DEGREE


def read_wish(
    size: str,
    targets: Sequence[str],
    word: int | None,
    degree: int | None,
    curve: bool,
    top: int | None,
    given: Sequence[str],
) -> Wish:
    target = ranked_targets(targets)[0]
    if TARGETS[target].assembly:
        raise InputError(f"the target {target} serves binary fields only")
    top, fields = LEADERS if top is None else check_top(top), tuple(map(_field, given))
    if re.fullmatch(r"[0-9]{1,100}", text := plain(size)):
        if not 2 <= int(text) <= MAX_BITS:
            raise InputError(f"the size must be 2 to {MAX_BITS} bits, not {quoted(int(text))}")
        wish = Wish(int(text), target, curve=curve, top=top, given=fields)
    elif re.fullmatch(r"[-0-9. ]*", text):
        raise InputError(f"--odd takes one size in bits (200) or a field, not {quoted(size)}")
    elif (word, degree) != (None, None):
        raise InputError("--word and --degree go with a size in bits, not with a field")
    else:
        wish = Wish(0, target, curve=curve, top=top, given=(_field(size), *fields))

    if word is not None and not 2 <= word <= MAX_PRIME_BITS:
        raise InputError(f"--word takes 2 to {MAX_PRIME_BITS} bits, not {quoted(word)}")
    if degree is not None:
        check_extension_degree(degree)
    for m in (degree or 1, *(field.degree for field in wish.given)) if curve else ():
        if m > 1 and not is_prime(m):
            raise InputError(f"--curve needs a prime degree, or 1; {m} is composite")
    return replace(wish, word=word or wish.word, degree=degree)


def explore(wish: Wish, timed: bool, out: Path, progress: Progress) -> Answer:
    """Ranks the fields. Any curve comes with its TOML text, and a file in `out` to write."""
    rows, counts = ranking(wish)
    if not rows:
        degrees = f"degree {wish.degree}" if wish.degree else f"a degree of up to {MAX_DEGREE}"
        raise InputError(
            f"no prime of up to {wish.word} bits near a power of 2 has a binomial of {degrees} "
            f"that gives {'an order' if wish.curve else 'a field'} of about {wish.bits} bits"
        )
    evidence: dict[str, Any] = {"passed": True}
    if timed:
        from fieldsmith.harness.explore.measure import measure_fields

        chosen = [row for i, row in enumerate(rows) if i < LEADERS or "given" in row["tags"]]
        evidence = measure_fields(wish.target, chosen, progress)
        rows.sort(key=lambda row: row.get("ns", float("inf")))
    return {
        "format": FORMAT,
        "bits": wish.bits or None,
        "workload": "mul-batch",
        "target": wish.target,
        "search": counts | {"summary": _scope(wish, **counts)},
        "candidates": rows,
        "others": [],
        "curve": _curve(wish, rows, out, progress) if wish.curve and evidence["passed"] else None,
    } | evidence


def text(a: Answer) -> str:
    times = {"ns": "ns", "single_ns": "ns alone"} if "cpu" in a else {}
    figures = {"bits": "bits", **times, "cycles": "cycles"}
    lines = [["", "spec", *figures.values(), ""]] + [
        [str(rank), row["spec"], *(f"{row.get(key, '')}" for key in figures), " ".join(row["tags"])]
        for rank, row in enumerate(a["candidates"], 1)
    ]
    clock = "Cycles are a model's; nothing was timed."
    if times:
        clock = f"Timed on {a['cpu']} with {a['compiler']['version']}."
    parts = [
        "\n".join([f"One product of a batch, on {a['target']}", *aligned(lines)]),
        fill(f"{a['search']['summary']} {clock}", WIDTH),
    ]
    if curve := a["curve"]:
        parts += [
            f"Over {curve['field']}, b = {curve['b']} gives a prime order of "
            f"{curve['order_bits']} bits. Wrote {curve['file']}:",
            curve["toml"].rstrip(),
        ]
    spec = curve["file"] if curve else a["candidates"][0]["spec"]
    return "\n\n".join([*parts, f"  fieldsmith build {shlex.quote(spec)}"])


def _field(text: str) -> ExtensionField:
    if not isinstance(field := read_spec(text).field, ExtensionField):
        raise InputError(f"{quoted(text)} is a binary field, but the search is for odd primes")
    return field


def _scope(wish: Wish, found: int, priced: int) -> str:
    if not wish.bits:
        return "Only the given fields were priced."
    return (
        f"For each degree and each 2^n, the search took the nearest primes within {MAX_OFFSET:,} "
        f"that have a binomial. It found {found:,} fields, and priced {priced:,}."
    )


def _curve(wish: Wish, rows: list[Row], out: Path, progress: Progress) -> dict[str, Any]:
    """Finds a curve over the first listed field that is large enough and has one."""
    check_destinations([out / "curve.toml"])
    for field in (_field(row["spec"]) for row in rows):
        if wish.size(field.characteristic, field.degree) < wish.bits:
            continue
        if curve := find_curve(field, wish.bits, progress):
            path = out / f"{default_prefix(field, curve)}.toml"
            return {
                "field": field.text,
                "b": signed(curve.b, field.characteristic),
                "trace": curve.trace,
                "order": hex(curve.order),
                "order_bits": curve.order.bit_length(),
                "cofactor": hex(curve.cofactor),
                "file": str(path),
                "toml": as_toml(field, curve),
                "warnings": list(caveats(field, curve)),
            }
    raise InputError(
        f"no field listed has a curve with a subgroup of prime order among its first {MOST_TRIED} "
        "values of b; try a larger --top, or another size"
    )
