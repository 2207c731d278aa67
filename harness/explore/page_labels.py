"""Finds room for the labels of a plot's dots. Lengths are in the plot's own pixels."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import cos, dist, pi, sin
from typing import NamedTuple

WIDTH, HEIGHT = 282, 210
MARGIN = 10  # that a label may take above the plot, or to its right
LETTER, LINE, DOT = 7, 12, 5  # a letter's width, a line's height, and a dot's radius
GAPS = 2, 12, 24, 38, 54  # between a dot and its label; any but the first is bridged by a line
DIRECTIONS = [(cos(k * pi / 4), -sin(k * pi / 4)) for k in (0, 4, 2, 6, 1, 3, 7, 5)]
Point = tuple[float, float]


class Box(NamedTuple):
    x: float  # of its centre
    y: float
    half_width: float
    half_height: float

    def meets(self, other: "Box") -> bool:
        return (
            abs(self.x - other.x) < self.half_width + other.half_width
            and abs(self.y - other.y) < self.half_height + other.half_height
        )

    @property
    def fits(self) -> bool:
        across = self.half_width <= self.x <= WIDTH + MARGIN - self.half_width
        return across and self.half_height - MARGIN <= self.y <= HEIGHT


class Label(NamedTuple):
    text: str
    box: Box
    line: tuple[Point, Point] | None


def place(dots: Sequence[tuple[Point, str]]) -> list[Label]:
    """Dots that hide each other share a label. The first dots get the best places."""
    groups: dict[Point, list[str]] = {}
    for at, name in dots:
        groups.setdefault(next((g for g in groups if dist(g, at) < DOT), at), []).append(name)
    taken, labels = [Box(*at, DOT, DOT) for at, _ in dots], []
    for at, names in groups.items():
        options = _around(at, joined(names))
        labels.append(min(options, key=lambda o: (not o.box.fits, sum(map(o.box.meets, taken)))))
        taken.append(labels[-1].box)
    return labels


def joined(names: Sequence[str]) -> str:
    """1, 2, 3, 5 and A become "1–3, 5, A"."""
    runs = groupby(enumerate(names), lambda n: int(n[1]) - n[0] if n[1].isdecimal() else n[1])
    spans = ([name for _, name in run] for _, run in runs)
    return ", ".join(f"{s[0]}–{s[-1]}" if len(s) > 2 else ", ".join(s) for s in spans)


def _around(at: Point, text: str) -> Iterator[Label]:
    """The nearest places first."""
    (x, y), width, height = at, LETTER * len(text) / 2 + 1, LINE / 2
    for gap in GAPS:
        for dx, dy in DIRECTIONS:
            start, end = ((x + dx * reach, y + dy * reach) for reach in (DOT, DOT + gap))
            box = Box(end[0] + round(dx) * width, end[1] + round(dy) * height, width, height)
            yield Label(text, box, None if gap == GAPS[0] else (start, end))
