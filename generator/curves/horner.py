"""The main loop of constant-time kP: Horner's rule on nonzero digits, with masked lookups."""

from math import ceil, inf
from typing import NamedTuple

from ..choices import AUTO, Choice, on_curves, on_koblitz
from ..ir.builder import Builder
from ..ir.elements import Place, Point
from ..ir.nodes import Function, Ref, Value
from .context import Context, Recoding
from .group import COMPLETE, Group

WINDOW = Choice(
    "window",
    "the width of the regular digits of a secret scalar",
    {AUTO: on_koblitz, **dict.fromkeys(map(str, range(3, 9)), on_curves)},
    lambda site: AUTO if on_koblitz(site) else "5",
)
LIKELY_WIDTHS = 5, 6
TABLE_WEIGHT = 2  # an entry also has operands to gather, and takes room in the cache


class Stream(NamedTuple):
    """A table, and the digits that each row of the loop takes from it."""

    system: str
    entries: Ref
    digits: Ref
    rows: int
    spacing: int  # see `Group.lookup`


class Horner:
    def __init__(self, context: Context, group: Group, recoder: Recoding | None = None) -> None:
        self.context, self.group, self.lanes = context, group, group.lanes
        self.width = int(context.decisions.cheapest(WINDOW, "loops", self._cycles))
        self.recoder = recoder or context.recoder(self.width)

    def _cycles(self, option: str) -> float:
        """A width's cost: the additions and lookups of one kP alone, plus one in a batch.

        The Frobenius maps are left out, as their number does not depend on the width.
        """
        width, group, lanes = int(option), self.group, self.lanes
        if width not in LIKELY_WIDTHS:
            return inf
        digits, entries = (self.context.degree + 1) / (width - 1), 1 << width - 2
        add = group.field.cycles(group.add)

        def loop(rows: int, registers: int, spacing: int) -> float:
            lookup = group.field.cycles(group.lookup(COMPLETE, width, spacing))
            return (rows + TABLE_WEIGHT * registers) * add + rows * lookup

        alone = loop(ceil(digits / lanes), ceil(entries / lanes), int(lanes == 1))
        return alone + loop(ceil(digits), entries, lanes) / lanes

    def digits(self, b: Builder, k: Ref, run: int, runs: int) -> Ref:
        """Recodes k into `runs` runs of `run` digits, and interleaves the runs across the lanes."""
        serial = b.local("serial", run * runs)
        self.recoder.digits(run * runs)(serial, k)
        if 1 in (run, self.lanes):
            return serial
        digits = b.local("digits", run * runs)
        with b.loop(run * runs, step=run * self.lanes) as at:
            self.group.layout.gather(run)(digits + at, serial + at)
        return digits

    def own_digits(self, b: Builder, ks: Ref) -> Ref:
        """The digits of each lane's own scalar."""
        count, lanes = self.recoder.length, self.lanes
        serial, digits = b.local("serial", count * lanes), b.local("digits", count * lanes)
        with b.loop(lanes) as lane:
            self.recoder.digits()(
                serial + lane * count, ks + lane * self.context.curve.scalar_bytes
            )
        self.group.layout.gather(count)(digits, serial)
        return digits

    def sum(self, b: Builder, total: Place, streams: list[Stream]) -> None:
        """total = the sum of radix^((w - 1) i) times each stream's entry for row i.

        The first stream is in complete coordinates, and none is longer.
        """
        group, rows = self.group, streams[0].rows

        def fetch(stream: Stream, row: Value | int) -> Point:
            lookup = group.lookup(stream.system, self.width, stream.spacing)
            entry: Point = lookup(stream.entries, stream.digits + row * self.lanes)
            return entry.named("entry")

        def add_row(row: Value | int, taken: list[Stream]) -> None:
            for stream in taken:
                add = self._add(stream.system, stream is taken[-1])
                total.update(add(total.value, fetch(stream, row)))

        total.value = fetch(streams[0], rows - 1)
        add_row(rows - 1, [stream for stream in streams[1:] if stream.rows == rows])
        top = rows - 1
        for bottom in sorted({0, *(s.rows for s in streams if s.rows < top)}, reverse=True):
            with b.loop(top - bottom) as i:
                group.shift(total, self.width - 1)
                add_row(top - 1 - i, [stream for stream in streams if stream.rows >= top])
            top = bottom
        if group.before_shift:
            group.shift(total, 0)

    def _add(self, system: str, last: bool) -> Function:
        name = "complete_add" if system == COMPLETE else "complete_add_affine"
        return self.group.law(name, self.group.before_shift if last else "")
