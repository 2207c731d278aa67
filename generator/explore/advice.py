"""Advises which polynomial to compute a named curve in, by the cost of a whole kP."""

from typing import Any

from .software import WHOLE
from .survey import HARDWARE, Question, Row

MARGIN = 0.05  # the share of the modelled cycles that another representation must save


def curve_advice(q: Question, rows: list[Row]) -> dict[str, Any] | None:
    if not q.curve or q.workload in HARDWARE:
        return None
    [standard] = (row for row in rows if "standard" in row["tags"])
    timed = q.workload == WHOLE and "ns" in standard
    key, unit = ("ns", "measured ns") if timed else ("kp_cycles", "modelled cycles")
    rivals = [r for r in rows if key in r and r is not standard and "failed" not in r["tags"]]
    rival = min(rivals, key=lambda row: row[key], default=None)
    advised, verdict = standard, "No other representation was compared."
    if rival:
        saving = 1 - rival[key] / standard[key]
        if timed:
            is_clear, doubt = not within_noise(standard, rival), "is within the noise"
        else:
            is_clear, doubt = saving >= MARGIN, f"is under the {MARGIN:.0%} that the model needs"
        which = f"The best of {len(rivals)} others" if rivals[1:] else "The one other compared"
        verdict = f"{which}, {rival['spec']}, takes {rival[key]:,.0f} with its change of basis"
        if is_clear:
            advised, verdict = rival, f"{verdict}, which is {saving:.1%} less."
        elif saving > 0:
            verdict += f". That saving of {saving:.1%} {doubt}."
        else:
            verdict += f", which is {abs(saving):.1%} more."
    choice = "keep the standard polynomial" if advised is standard else "change the representation"
    return {
        "name": q.curve,
        "spec": advised["curve_spec"],
        "standard": advised is standard,
        "measured": timed,
        "compared": [
            {k: row[k] for k in ("spec", "curve_spec", "kp_cycles", key) if k in row}
            for row in sorted([standard, *rivals], key=lambda row: row[key])
        ],
        "summary": (
            f"For {q.curve} on {q.targets[0]}, {choice}. A constant-time kP with decoding and "
            f"encoding takes {standard[key]:,.0f} {unit} on the standard curve. {verdict}"
        ),
    }


def within_noise(row: Row, best: Row) -> bool:
    return bool(row["ns"] <= best["ns"] * (1 + max(row["noise"], best["noise"])))
