"""Draws the plots of the README and docs/performance.md."""

import re
from collections.abc import Sequence
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure
from pages import micro
from speeds import RIVALS_OF_CRRL, Record

COLOURS = {
    "avx512": "#0072b2",
    "avx2": "#009e73",
    "pclmul": "#56b4e9",
    "portable": "#e69f00",
    "OpenSSL": "#888888",
}
INTERPRETED = ("galois",)  # a host in Python is not the best hand-written code


def beside_peers(cpu: str, curves: Record, hosts: Sequence[Record], path: Path) -> None:
    """A bar for each race against hand-written code, on the CPU's best target."""
    ratios = {}
    for curve in filter(curves.__contains__, RIVALS_OF_CRRL):
        best = next(iter(curves[curve].values()))
        if ratio := best["over_gls254"]["kP"]:
            ratios[f"kP on {curve}, over crrl's GLS254"] = ratio
    for row in hosts:
        if row["host"] not in INTERPRETED:
            loop = re.sub(r", ([\d,]+ elements|16 KiB.*)", "", row["loop"])  # its length
            ratios[f"{loop}, over {row['host']}"] = row["their_ns"] / row["our_ns"]
    chart = Figure(figsize=(9, 0.9 + 0.24 * len(ratios)), layout="constrained")
    axes = chart.subplots()
    bars = axes.barh(list(ratios), list(ratios.values()), color=COLOURS["avx512"])
    axes.bar_label(bars, fmt="{:.2f}×", padding=3, size=9)
    axes.axvline(1, color="black", linewidth=1)
    axes.set(xlabel="times as fast; the line is the other library", ylim=(len(ratios) - 0.5, -0.5))
    axes.margins(x=0.1)
    axes.tick_params(labelsize=9)
    chart.suptitle(f"Generated code beside hand-written code, on {cpu}", size=11)
    axes.spines[["top", "right"]].set_visible(False)
    _save(chart, path)


def times_of_kp(cpu: str, curves: Record, path: Path) -> None:
    """Dots, not bars: a logarithmic axis has no zero for a bar to stand on."""
    chart = Figure(figsize=(8, 1.5 + 0.55 * len(curves)), layout="constrained")
    axes, legend = chart.subplots(), {}
    for y, targets in enumerate(curves.values()):
        times = {target: kept["ns"]["kP"] for target, kept in targets.items()}
        ratios = {target: kept["over_openssl"]["kP"] for target, kept in targets.items()}
        if theirs := [times[target] * ratio for target, ratio in ratios.items() if ratio]:
            times["OpenSSL"] = min(theirs)
        for name, ns in times.items():
            marker, rise = ("s", -14) if name == "OpenSSL" else ("o", 7)
            [legend[name]] = axes.plot(ns / 1000, y, marker, color=COLOURS.get(name), markersize=8)
            label = micro(ns), (ns / 1000, y), (0, rise)
            axes.annotate(*label, textcoords="offset points", ha="center", size=8)
    axes.set(
        xscale="log", xlabel="µs (logarithmic; left is faster)", ylim=(len(curves) - 0.5, -0.7)
    )
    axes.set_yticks(range(len(curves)), list(curves))
    axes.set_title(f"Constant-time kP, encoding included\n{cpu}", size=10)
    axes.xaxis.set_major_formatter("{x:,g}")
    axes.xaxis.set_minor_formatter("")
    axes.grid(color="#e4e4e4")
    axes.spines[["top", "right"]].set_visible(False)
    chart.legend(legend.values(), legend, loc="outside lower center", ncols=5, frameon=False)
    _save(chart, path)


def _save(chart: Figure, path: Path) -> None:
    """The same figures always give the same file."""
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "fieldsmith"}):
        chart.savefig(path, metadata={"Date": None})
