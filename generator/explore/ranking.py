"""Turns a survey into the report of `explore`: the ranking, the Pareto front and an explanation."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..algebra import gf2
from .advice import curve_advice, within_noise
from .normal import normal_bases
from .rings import redundant_rings
from .search import Found
from .software import KERNELS, WHOLE
from .survey import GATES, HARDWARE, Question, Row

FORMAT = 1
OPERATIONS = {
    "logic": "logic operations",
    "shift": "shifts",
    "shuffle": "shuffles",
    "clmul": "carry-less multiplies",
    "multiply": "integer multiplies",
}


def answer(q: Question, found: Found, rows: list[Row]) -> dict[str, Any]:
    """The report as plain data. Timed rows have `ns`, `kernel_ns` and `noise`, and rank first."""
    target, priced = q.targets[0], [row for row in rows if "cycles" in row]
    timed = sorted((row for row in rows if "ns" in row), key=lambda row: row["ns"])
    rows = timed + [row for row in rows if "ns" not in row]
    for row in timed:
        row["within_noise"] = within_noise(row, timed[0])
    points = [kernel_costs(row, target, bool(timed)) for row in timed or priced]
    if q.workload in HARDWARE:
        points = [[row[cost] for cost in HARDWARE] for row in priced]
    for row, point in zip(timed or priced, points, strict=True):
        row["pareto"] = not any(_beats(p, point, row.get("noise", 0)) for p in points)
    # Of the rows that tie on the front, the first stands for all.
    front = {
        tuple(point): row["spec"]
        for row, point in reversed([*zip(timed or priced, points, strict=True)])
        if row["pareto"]
    }

    best = {row["spec"] for row in [row for row in rows if row["found"]][: q.top or None]}
    best |= {row["spec"] for row in rows if {*q.pinned} & {*row["tags"]} or "ns" in row}
    candidates = [row for row in rows if row["spec"] in best]
    others = [row for row in rows if row["spec"] not in best]
    [standard] = (row for row in rows if "standard" in row["tags"])
    return {
        "format": FORMAT,
        "degree": q.degree,
        "workload": q.workload,
        "target": target,
        "sharing": q.sharing,
        "search": {
            "sqrt_friendly": q.friendly,
            "exhaustive": found.bound is None,
            "bound": found.bound,
            "friendly_bound": found.friendly_bound,
            "trinomials": len(found.trinomials),
            "pentanomials": len(found.pentanomials),
            "priced": len(priced),
            "summary": _scope(q, found, len(priced), len(rows)),
        },
        "explanation": _explanation(q, candidates, standard),
        "agreement": spearman([row["cycles"] for row in timed], [row["ns"] for row in timed]),
        "candidates": candidates,
        "others": [row for row in others if row["tags"] or row["spec"] in front.values()],
        "normal": normal_bases(q.degree),
        "rings": redundant_rings(q, gf2.from_exponents(standard["exponents"])),
        "curve": curve_advice(q, rows),
    }


def kernel_costs(row: Row, target: str, timed: bool) -> list[float]:
    return [row["kernel_ns"][k] if timed else row["software"][target][k]["cycles"] for k in KERNELS]


def spearman(xs: Sequence[float], ys: Sequence[float]) -> float | None:
    """Spearman's rank correlation, or None without an order. Ties share their mean rank."""
    if len(xs) < 3 or min(len(set(xs)), len(set(ys))) < 2:
        return None
    ranks = [[sum((v > w) + (v >= w) for w in values) for v in values] for values in (xs, ys)]
    return round(float(np.corrcoef(ranks).flat[1]), 2)


def _beats(costs: list[float], others: list[float], noise: float) -> bool:
    """Pareto dominance: better by more than the noise somewhere, and nowhere worse by more."""
    ratios = np.divide(costs, others)
    return bool(ratios.max() <= 1 + noise < 1 / ratios.min())


def _scope(q: Question, found: Found, priced: int, rows: int) -> str:
    """Says how far the search went, and how many candidates were priced."""
    friendly = " that are square-root-friendly" if q.friendly else ""
    sizes = {"trinomial": len(found.trinomials), "pentanomial": len(found.pentanomials)}
    counted = (f"{n:,} {kind}{'' if n == 1 else 's'}" for kind, n in sizes.items())
    counts = " and ".join(counted) + friendly
    text = f"The search was exhaustive: it found {counts}."
    if found.bound:
        further = (
            f" ({found.friendly_bound} if square-root-friendly)" if found.friendly_bound else ""
        )
        text = (
            f"The search was bounded: it tried every trinomial, but pentanomials only up "
            f"to a second exponent of {found.bound}{further}, and found {counts}."
        )
    if priced < rows and q.workload in HARDWARE:
        text += f" A shortlist of {priced} had their XORs shared; the rest rank after it."
    elif priced < rows:
        gates = GATES.get(q.workload, "reduce_xors").removesuffix("_xors")
        text += (
            f" A shortlist of {priced} was priced on {q.targets[0]}; the rest rank after it, "
            f"by the XORs of {gates}."
        )
    if q.workload == WHOLE and not q.curve:
        text += " With no named Koblitz curve to build, kP is only a rough count of kernels."
    if q.leaders < rows and q.workload not in HARDWARE:
        text += " Only the leaders have shared counts and other targets."
    return text


def _explanation(q: Question, candidates: list[Row], standard: Row) -> str:
    """Compares the winner with the standard polynomial, or with the runner-up if that won."""
    if not candidates:
        return f"No trinomial or pentanomial of degree {q.degree} has only odd exponents."
    winner = candidates[0]
    rival = standard if winner is not standard else next(iter(candidates[1:]), winner)
    if rival is winner:
        return f"{winner['spec']} is the standard polynomial, and the only one listed."
    name = f"{winner['spec']}, the standard polynomial," if winner is standard else winner["spec"]
    other = "the standard polynomial" if rival is standard else "the next"
    if q.workload in HARDWARE:
        costs = "{area:,} XORs and a depth of {depth}".format_map
        return (
            f"{name} leads for {q.workload}. Its square, root and reduction add up to "
            f"{costs(winner)}, against {costs(rival)} for {other}."
        )
    key, unit = ("ns", "ns") if "ns" in winner and "ns" in rival else ("cycles", "modelled cycles")
    text = (
        f"{name} leads for {q.workload} on {q.targets[0]}, at {winner[key]:,.1f} {unit} "
        f"against {rival[key]:,.1f} for {other}"
    )
    if winner[key] > rival[key]:
        return f"{text}, which is cheaper but is not among the candidates."
    if key == "cycles" and winner[key] == rival[key]:
        return f"{text}; ties go to the cheaper square and root, then to the lower polynomial."
    if key == "ns" and rival["within_noise"]:
        return f"{text}, but the difference is within the noise."
    if q.workload == WHOLE and q.curve and winner is standard:
        return f"{text}, which also pays for a change of basis on the way in and out."
    counts = {
        what: [row["operations"].get(kind, 0) for row in (winner, rival)]
        for kind, what in OPERATIONS.items()
    }
    what, (own, theirs) = min(counts.items(), key=lambda item: item[1][0] - item[1][1])
    if winner["cycles"] < rival["cycles"] and own < theirs:
        return f"{text}, because it needs fewer {what} ({own:,} against {theirs:,})."
    return f"{text}, though it saves no arithmetic."
