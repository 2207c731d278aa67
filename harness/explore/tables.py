"""Formats the results of `explore` as text and CSV. Rich would take minutes over a full list."""

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from textwrap import fill
from typing import Any

from fieldsmith.generator.explore.survey import HARDWARE, Row
from fieldsmith.generator.hardware.circuits import DEPTH, MAPS

Answer = dict[str, Any]
WIDTH = 100
LEGEND = (
    "Under square, sqrt and reduce: XORs/depth, then the same after sharing. "
    "√z and Tr count terms. Pareto: nothing else is as good at {}."
)


def text(answers: Sequence[Answer]) -> str:
    if answers[0]["workload"] in HARDWARE:
        parts = [*map(_for_hardware, answers), fill(LEGEND.format("both area and depth"), WIDTH)]
    else:
        parts = [*map(_one_degree, answers), fill(LEGEND.format("all of mul, sqr and sqrt"), WIDTH)]
    return "\n\n".join(parts)


def as_csv(answers: Sequence[Answer]) -> str:
    """A line for each row, with nested figures flattened, as in `software.pclmul.mul.cycles`."""

    def records() -> Iterator[dict[str, object]]:
        for a in answers:
            shared = {key: a[key] for key in ("degree", "workload", "target", "cpu") if key in a}
            # A ring is no field to build, so it gets columns and no line.
            rings = a.get("rings", {})
            ring = {f"rings.{key}": rings[key] for key in ("taken", "default") if rings}
            for rank, row in ranked(a):
                yield shared | {"rank": rank} | dict(_flattened(row)) | ring

    out = io.StringIO()
    writer = csv.DictWriter(out, list({key: None for record in records() for key in record}))
    writer.writeheader()
    writer.writerows(records())
    return out.getvalue()


def ranked(a: Answer) -> list[tuple[int | None, Row]]:
    return [*enumerate(a["candidates"], 1), *((None, row) for row in a["others"])]


def notes(row: Row) -> list[str]:
    marks = {"pareto": "Pareto", "within_noise": "≈"}
    return [*row["tags"], *(mark for key, mark in marks.items() if row.get(key))]


def ring_caption(a: Answer) -> str:
    if (lanes := a["rings"]["lanes"]) == 1:
        return "Rings, not priced"
    return f"Rings: modelled cycles for {lanes} lanes on {a['target']}"


def ring_lines(a: Answer) -> list[list[str]]:
    """The rank, modulus, product, square and note of each, and then of the standard polynomial."""
    rings = a["rings"]
    taken = "taken, by default" if rings["default"] else "taken"
    rows = [(str(i), r, taken if r["taken"] else "") for i, r in enumerate(rings["candidates"], 1)]
    if "mul_cycles" in rings["standard"]:
        rows.append(("", rings["standard"], "standard"))
    return [
        [
            rank,
            ",".join(map(str, row["exponents"])),
            *(f"{row[key]:.1f}" if key in row else "" for key in ("mul_cycles", "sqr_cycles")),
            note,
        ]
        for rank, row, note in rows
    ]


def measurement(a: Answer) -> str:
    if "cpu" not in a:
        return "Cycles are a model's; nothing was timed."
    agreement = a["agreement"]
    return (
        f"Timed on {a['cpu']} with {a['compiler']['version']}. ≈ marks the times within the "
        "noise of the best."
        + ("" if agreement is None else f" Model against clock: Spearman's ρ = {agreement:.2f}.")
    )


def aligned(lines: Sequence[Sequence[str]]) -> list[str]:
    """Pads cells into columns: the second and last to the left, and the figures to the right."""
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    pattern = "  ".join(
        f"{{{i}:{'<' if i in (1, len(widths) - 1) else '>'}{width}}}"
        for i, width in enumerate(widths)
        if width
    )
    return [pattern.format(*line).rstrip() for line in lines]


def _one_degree(a: Answer) -> str:
    heading = ["", "spec", "ns" if "cpu" in a else "", "cycles", *MAPS, "√z", "Tr", ""]
    lines = [heading, *([str(rank or ""), *_cells(row)] for rank, row in ranked(a))]
    return "\n".join(
        [
            f"GF(2^{a['degree']}): {a['workload']} on {a['target']}",
            *aligned(lines),
            "",
            fill(f"{a['search']['summary']} {measurement(a)}", WIDTH),
            "",
            fill(a["explanation"], WIDTH),
            *(f'  fieldsmith build "{row["spec"]}"' for row in a["candidates"][:1]),
            "",
            *_curve(a),
            *_rings(a),
            "",
            fill(a["normal"]["summary"], WIDTH),
            *(f'  fieldsmith build "{b["spec"]}"' for b in a["normal"]["bases"][:1] if b["spec"]),
        ]
    )


def _for_hardware(a: Answer) -> str:
    lines = [["", "spec", *HARDWARE, *MAPS, "√z", "Tr", ""]]
    lines += ([str(rank or ""), *_cells(row, HARDWARE)] for rank, row in ranked(a))
    sharing = "" if a["sharing"] == DEPTH else f" --set sharing={a['sharing']}"
    return "\n".join(
        [
            f"GF(2^{a['degree']}): {a['workload']} in hardware",
            *aligned(lines),
            "",
            fill(a["search"]["summary"], WIDTH),
            "",
            fill(a["explanation"], WIDTH),
            *(f'  fieldsmith export verilog "{r["spec"]}"{sharing}' for r in a["candidates"][:1]),
        ]
    )


def _curve(a: Answer) -> list[str]:
    if not (curve := a["curve"]):
        return []
    return [_filled(curve["summary"]), f"  fieldsmith build {curve['spec']}", ""]


def _rings(a: Answer) -> list[str]:
    summary = _filled(a["rings"]["summary"])
    if not (rows := ring_lines(a)):
        return [summary]
    return [ring_caption(a), *aligned([["", "modulus", "mul", "sqr", ""], *rows]), "", summary]


def _filled(words: str) -> str:
    return fill(words, WIDTH, break_on_hyphens=False)


def _cells(row: Row, costs: Sequence[str] = ("ns", "cycles")) -> Iterator[str]:
    yield ",".join(map(str, row["exponents"]))
    form = ",d" if costs == HARDWARE else ",.1f"
    yield from (format(row[key], form) if key in row else "" for key in costs)
    for name in MAPS:
        known = (key for key in (name, f"{name}_shared") if f"{key}_xors" in row)
        yield " ".join(f"{row[f'{key}_xors']}/{row[f'{key}_depth']}" for key in known)
    yield from (str(row["sqrt_z_terms"]), str(row["trace_weight"]), " ".join(notes(row)))


def _flattened(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in values.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, " ".join(map(str, value)) if isinstance(value, list) else value
