"""Renders the results of `explore` as one self-contained HTML page, with plots."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.resources import files
from itertools import count, product
from math import ceil, floor, log10
from operator import itemgetter
from string import ascii_uppercase
from typing import NamedTuple

from jinja2 import Environment

from fieldsmith.generator.explore.ranking import kernel_costs
from fieldsmith.generator.explore.software import KERNELS
from fieldsmith.generator.explore.survey import HARDWARE, Row
from fieldsmith.harness.explore import tables
from fieldsmith.harness.explore.page_labels import HEIGHT, WIDTH, place
from fieldsmith.harness.explore.tables import Answer

MOST_ROWS = 2000  # of one degree: a browser is slow to sort more
MOST_LABELS = 20  # in one plot, besides those of tagged rows


class Axis(NamedTuple):
    title: str
    ticks: list[float]

    @staticmethod
    def of(title: str, values: Sequence[float]) -> "Axis":
        low, high = min(values), max(values)
        rough = (high - low or high or 1) / 5
        step = min(s for k in (1, 2, 5, 10) if (s := k * 10 ** floor(log10(rough))) >= rough)
        step = max(step, 1) if all(isinstance(value, int) for value in values) else step
        multiples = range(max(0, ceil(low / step) - 1), floor(high / step) + 2)
        return Axis(title, [round(k * step, 6) for k in multiples])

    def at(self, value: float, length: int) -> float:
        return round(length * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 1)


class Dot(NamedTuple):
    x: float
    y: float
    name: str
    labelled: bool
    row: Row


@dataclass
class Plot:
    title: str
    x_title: str
    y_title: str
    dots: list[Dot]  # the best first

    def __post_init__(self) -> None:
        self.x = Axis.of(self.x_title, [dot.x for dot in self.dots])
        rising = Axis.of(self.y_title, [dot.y for dot in self.dots])
        self.y = Axis(rising.title, rising.ticks[::-1])
        self.labels = place([(self.at(dot), dot.name) for dot in self.dots if dot.labelled])

    def at(self, dot: Dot) -> tuple[float, float]:
        return self.x.at(dot.x, WIDTH), self.y.at(dot.y, HEIGHT)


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
        hardware=answers[0]["workload"] in HARDWARE,
        named=_named,
        most_rows=MOST_ROWS,
        most_labels=MOST_LABELS,
        width=WIDTH,
        height=HEIGHT,
    )


def _named(a: Answer) -> list[tuple[str, Row]]:
    """Labels each row with its rank, or with letters if it is outside the ranking."""
    letters = ("".join(word) for n in count(1) for word in product(ascii_uppercase, repeat=n))
    return [(str(rank or next(letters)), row) for rank, row in tables.ranked(a)]


def _overview(answers: Sequence[Answer]) -> list[Plot]:
    """Plots each degree's best. Only modelled costs: a sweep may be timed on several CPUs."""
    winners = [(a["degree"], row) for a in answers for row in a["candidates"][:1]]
    few = len(winners) <= MOST_LABELS  # or else the axis must name them
    return [
        Plot(
            f"Each degree's leader: {title}",
            "degree",
            unit,
            [Dot(m, row[key], str(m), few, row) for m, row in winners],
        )
        for title, unit, key in (
            ("workload, modelled", "modelled cycles", "cycles"),
            ("square", "XORs", "square_xors"),
        )
        if winners
    ]


def _plots(a: Answer) -> list[Plot]:
    rows, timed = _named(a)[:MOST_ROWS], "cpu" in a
    unit = "measured ns" if timed else "modelled cycles"
    basis = f"measured on {a['cpu']}" if timed else "modelled"

    def dots(key: str, at: Callable[[Row], Sequence[float]]) -> list[Dot]:
        shown = [(name, row) for name, row in rows if key in row]
        return [
            Dot(at(row)[0], at(row)[1], name, i < MOST_LABELS or bool(row["tags"]), row)
            for i, (name, row) in enumerate(shown)
        ]

    squares = dots("pareto", lambda row: kernel_costs(row, a["target"], timed)[:2])
    roots = dots("pareto", lambda row: kernel_costs(row, a["target"], timed)[::2])
    gates = dots("square_xors", itemgetter("square_xors", "sqrt_xors"))
    clock = dots("ns", itemgetter("cycles", "ns"))
    hardware = dots("area", itemgetter("area", "depth"))
    if hardware:  # the front is then that of area and depth
        squares = roots = []
    plots = [
        ("Area against depth, counted", "XORs", "depth", hardware),
        (f"Product against square, {basis}", f"mul, {unit}", f"sqr, {unit}", squares),
        (f"Product against square root, {basis}", f"mul, {unit}", f"sqrt, {unit}", roots),
        ("Gates before sharing, counted", "square, XORs", "sqrt, XORs", gates),
        (f"The model against times {basis}", "modelled cycles", "measured ns", clock),
    ]
    return [Plot(*plot) for plot in plots if plot[-1]]
