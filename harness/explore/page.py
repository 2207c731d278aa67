"""Answers as one HTML file that needs nothing else."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from math import ceil, floor, log10
from typing import NamedTuple

from jinja2 import Environment

from fieldsmith.generator.explore.ranking import kernel_costs
from fieldsmith.generator.explore.software import KERNELS
from fieldsmith.generator.explore.survey import Row
from fieldsmith.harness.explore import tables
from fieldsmith.harness.explore.tables import Answer

MOST_ROWS = 2000  # of one degree: a browser is slow to sort more


class Axis(NamedTuple):
    title: str
    ticks: list[float]

    @staticmethod
    def of(title: str, values: Sequence[float]) -> "Axis":
        low, high = min(values), max(values)
        rough = (high - low or high or 1) / 5
        step = min(s for k in (1, 2, 5, 10) if (s := k * 10 ** floor(log10(rough))) >= rough)
        multiples = range(max(0, ceil(low / step) - 1), floor(high / step) + 2)
        return Axis(title, [round(k * step, 6) for k in multiples])

    def at(self, value: float) -> str:
        return f"{(value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]):.2%}"


@dataclass
class Plot:
    title: str
    x_title: str
    y_title: str
    points: list[tuple[float, float, Row]]

    def __post_init__(self) -> None:
        self.x = Axis.of(self.x_title, [x for x, _, _ in self.points])
        rising = Axis.of(self.y_title, [y for _, y, _ in self.points])
        self.y = Axis(rising.title, rising.ticks[::-1])


def page(answers: Sequence[Answer]) -> str:
    source = (files(__package__) / "page.html.j2").read_text("utf-8")
    template = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(
        source
    )
    return template.render(
        answers=answers,
        overview=_overview(answers),
        plots=_plots,
        tables=tables,
        kernels=KERNELS,
        most_rows=MOST_ROWS,
    )


def _overview(answers: Sequence[Answer]) -> list[Plot]:
    """By the model alone: a sweep's times may come from different CPUs."""
    winners = [(a["degree"], row) for a in answers for row in a["candidates"][:1]]
    costs = [(m, row["cycles"], row) for m, row in winners]
    gates = [(m, row["square_xors"], row) for m, row in winners]
    return [
        Plot(f"Each degree's leader: {title}", "degree", unit, points)
        for title, unit, points in (
            ("workload", "modelled cycles", costs),
            ("square", "XORs", gates),
        )
        if winners
    ]


def _plots(a: Answer) -> list[Plot]:
    """The best rows come last, so that they are drawn on top."""
    rows, timed = [row for _, row in tables.ranked(a)][::-1], "cpu" in a
    unit = "ns" if timed else "modelled cycles"
    costs = [(kernel_costs(row, a["target"], timed), row) for row in rows if "pareto" in row]
    gates = [(row["square_xors"], row["sqrt_xors"], row) for row in rows[-MOST_ROWS:]]
    clock = [(row["cycles"], row["ns"], row) for row in rows if "ns" in row]
    squares, roots = ([(cost[0], cost[i], row) for cost, row in costs] for i in (1, 2))
    plots = [
        ("Product against square", f"mul, {unit}", f"sqr, {unit}", squares),
        ("Product against square root", f"mul, {unit}", f"sqrt, {unit}", roots),
        ("Gates before sharing", "square, XORs", "sqrt, XORs", gates),
        ("Model against clock", "modelled cycles", "ns", clock),
    ]
    return [Plot(*plot) for plot in plots if plot[-1]]
