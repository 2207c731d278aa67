"""Constant-time kG from precomputed tables, each serving one digit position or a few."""

from functools import cached_property

from ..choices import Choice, on_curves
from ..ir.builder import Builder
from ..ir.elements import Point
from ..ir.nodes import Ref, Value, table
from ..passes.routine import Routines, routine
from .context import Context
from .fold import Fold
from .group import TABULATED
from .horner import Horner

BASE_TABLE = Choice(
    "base-table",
    "the most KiB that the tables of the generator take, where eight of them fit",
    dict.fromkeys(("8", "16", "32", "64", "256"), on_curves),
    lambda site: "64",
    tunable=False,
)

TABLE_LANES = 8  # tables are laid out for the widest target, so that all targets share them


class FixedBase(Routines):
    def __init__(self, context: Context, horner: Horner, fold: Fold) -> None:
        super().__init__("ec_{}")
        self.context, self.horner, self.fold, self.width = context, horner, fold, horner.width
        self.table_words = context.narrow.points(TABULATED).size << self.width - 2
        budget = int(context.decisions[BASE_TABLE]) * 1024 // (8 * self.table_words)
        most_tables = max(1, budget // TABLE_LANES) * TABLE_LANES
        self.passes = -(-horner.recoder.length // most_tables)
        self.tables = -(-horner.recoder.length // self.passes)

    @routine
    def mul_base(self, b: Builder) -> None:
        """r = kG. Each of {self.tables} tables serves {self.passes} of the digits."""
        wide, lanes, passes = self.context.wide, self.context.wide.lanes, self.passes
        r, k = self.context.narrow.point.output(b), self.context.scalar(b, "k")
        positions = self.tables + -self.tables % lanes
        digits = self.horner.digits(b, k, passes, positions)
        total = wide.point.array(b, "total")

        def fetch(position: Value, row: Value | int) -> Point:
            lane = position & TABLE_LANES - 1
            entries = self._entries + ((position - lane) * self.table_words + lane)
            lookup = wide.lookup(TABULATED, self.width, TABLE_LANES)
            entry: Point = lookup(entries, digits + position * passes + row * lanes)
            return entry.named("entry")

        def add_row(row: Value | int, first: int) -> None:
            with b.loop(positions, first, lanes) as position:
                total.value = wide.law("complete_add_affine")(total.value, fetch(position, row))

        total.value = wide.law("complete_lift")(fetch(b.const(0), passes - 1))
        add_row(passes - 1, lanes)
        with b.loop(passes, 1) as i:
            wide.shift(total, self.width - 1)
            add_row(passes - 1 - i, 0)
        r.value = self.fold.fold(0)(total)

    @cached_property
    def _entries(self) -> Ref:
        base, step, data = self.context.base, (self.width - 1) * self.passes, list[int]()
        group = self.context.wide
        for first in range(0, self.tables, TABLE_LANES):
            powers = (step * (first + lane) for lane in range(TABLE_LANES))
            tables = [base.entries(group.own(TABULATED), self.width, power) for power in powers]
            for i in range(1 << self.width - 2):
                data += group.field.in_lanes([entries[i] for entries in tables])
        radix = "tau" if self.context.curve.is_koblitz else "2"
        doc = f"Each digit times {radix}^({step} j) G, with eight values of j side by side."
        return table(
            f"generator_w{self.width}_by_{step}_{group.field.form}".rstrip("_"), tuple(data), doc
        )
