"""Constant-time scalar multiplication: regular digits, complete formulas and masked lookups."""

from functools import cached_property

from ..choices import Choice, on_curves
from ..ir.builder import Builder
from ..ir.nodes import Ref, Value, table
from ..ir.routine import Routines, family, routine
from . import base
from .context import Context
from .group import COMPLETE, TABULATED, WITHOUT_T
from .multiples import Multiples

WINDOW = Choice(
    "window",
    "the width of the regular digits of a secret scalar",
    dict.fromkeys(map(str, range(3, 9)), on_curves),
    lambda site: "5",
)
BASE_TABLE = Choice(
    "base-table",
    "the most KiB that the multiples of the generator take, where eight positions fit",
    dict.fromkeys(("8", "16", "32", "64", "256"), on_curves),
    lambda site: "64",
)

TABLE_LANES = 8  # tables are laid out for the widest target, so that all targets share them


class Regular(Routines):
    def __init__(self, context: Context) -> None:
        super().__init__("ec_{}")
        self.context, self.narrow, self.wide = context, context.narrow, context.wide
        self.layout, self.lanes = self.wide.layout, self.wide.lanes
        self.width = int(context.decisions[WINDOW])
        self.recoder = context.recoder(self.width, regular=True)
        self.multiples = Multiples(self.wide)
        self.steps = -(-self.recoder.length // self.lanes)

    @family
    def mul(self, b: Builder, with_generator: str) -> None:
        """r = kP, plus lG if there is an l. Each lane takes a segment of {self.steps} digits."""
        wide, width, lanes = self.wide, self.width, self.lanes
        r, entries = (
            b.output("r", wide.words),
            wide.new(b, "entries", self.multiples.registers(width)),
        )
        tables = [(TABULATED, self._generator_across, "l")] if with_generator else []
        streams = [
            (system, points, self._digits(b, self.context.scalar(b, scalar), self.steps, lanes))
            for system, points, scalar in (*tables, (COMPLETE, entries, "k"))
        ][::-1]
        p = b.input("p", wide.words)
        if lanes > 1:
            self.multiples.multiples_across(width)(entries, p)
        else:
            wide.copy(entries, p)
            self.multiples.multiples(width)(entries)
        total = self._horner(b, streams, self.steps, int(lanes == 1))
        self.fold((width - 1) * self.steps)(r, total)

    @routine
    def mul_batch(self, b: Builder) -> None:
        """r[i] = k[i] P[i], with a scalar in each lane."""
        wide, words, lanes = self.wide, self.wide.words, self.lanes
        r, ks, ps = b.output("r"), b.input("ks", 0, 8), b.input("ps")
        n, scalar_bytes = b.argument("n", secret=False), self.context.curve.scalar_bytes
        whole, count = n & -lanes if lanes > 1 else b.const(0), self.recoder.length
        if lanes > 1:
            serial, digits = b.local("serial", count * lanes), b.local("digits", count * lanes)
            entries = wide.new(b, "entries", 1 << self.width - 2)
            with b.loop(whole, step=lanes) as i:
                with b.loop(lanes) as lane:
                    self.recoder.digits()(serial + lane * count, ks + (i + lane) * scalar_bytes)
                self.layout.gather(count)(digits, serial)
                self.layout.gather(words)(entries, ps + i * words)
                self.multiples.multiples(self.width)(entries)
                total = self._horner(b, [(COMPLETE, entries, digits)], count, lanes)
                self.layout.scatter(words)(r + i * words, total)
        with b.loop(n, whole) as i:
            self.mul("")(r + i * words, ks + i * scalar_bytes, ps + i * words)

    @routine
    def mul_base(self, b: Builder) -> None:
        """r = kG, in {self.passes} pass(es) over tables for many digit positions."""
        wide, lanes, passes = self.wide, self.lanes, self.passes
        r, k = b.output("r", wide.words), self.context.scalar(b, "k")
        positions = -(-self.recoder.length // (passes * lanes)) * lanes
        digits = self._digits(b, k, passes, positions)
        total, entry = wide.new(b, "total"), wide.new(b, "entry", 1, TABULATED)
        position_size = self._entry_words << self.width - 2

        def fetch(position: Value, step: Value | int) -> None:
            lane = position & TABLE_LANES - 1
            entries = self._generator_tables + ((position - lane) * position_size + lane)
            lookup = wide.lookup(TABULATED, self.width, TABLE_LANES)
            lookup(entry, entries, digits + position * passes + step * lanes)

        def add_positions(step: Value | int, first: int) -> None:
            with b.loop(positions, first, lanes) as position:
                fetch(position, step)
                wide.law("complete_add_affine")(total, total, entry)

        fetch(b.const(0), passes - 1)
        wide.law("complete_lift")(total, entry)
        add_positions(passes - 1, lanes)
        with b.loop(passes, 1) as i:
            wide.tau_run(total, self.width - 1)
            add_positions(passes - 1 - i, 0)
        self.fold(0)(r, total)

    @family
    def fold(self, b: Builder, power: int) -> None:
        """r = the sum over the lanes j of tau^({0} j) p[j]. Overwrites p."""
        wide, layout, field = self.wide, self.layout, self.wide.field
        r, p = b.output("r", wide.words), b.output("p", wide.size)
        if self.lanes == 1:
            self.narrow.copy(r, p)
            return
        upper, packed = wide.new(b, "upper"), field.new(b, "packed")
        half = self.lanes // 2
        while half:
            b.step(f"Lanes {half} to {2 * half - 1} move down. Coordinates share a register.")
            parts = list(zip(wide.parts(upper), wide.parts(p), strict=True))
            share = self.lanes // half if power else 1
            for sharing in (parts[i : i + share] for i in range(0, len(parts), share)):
                sources = [(part, half + j) for _, part in sharing for j in range(half)]
                layout.route(b, packed if power else sharing[0][0], field.words, sources)
                if power:
                    field.frobenius(power * half)(packed, packed)
                    for i, (part, _) in enumerate(sharing):
                        layout.route(
                            b, part, field.words, [(packed, i * half + j) for j in range(half)]
                        )
            if half > 1:
                wide.add(p, p, upper)
            half //= 2
        last = [self.narrow.new(b, name) for name in ("low", "high")]
        for point, source in zip(last, (p, upper), strict=True):
            for to, part in zip(self.narrow.parts(point), wide.parts(source), strict=True):
                layout.extract(field.words, 0)(to, part)
        self.narrow.add(r, *last)

    def _digits(self, b: Builder, k: Ref, run: int, runs: int) -> Ref:
        """Cuts the digits into runs, and deals the runs to the lanes."""
        serial = b.local("serial", run * runs)
        self.recoder.digits(run * runs)(serial, k)
        if 1 in (run, self.lanes):
            return serial
        digits = b.local("digits", run * runs)
        with b.loop(run * runs, step=run * self.lanes) as at:
            self.layout.gather(run)(digits + at, serial + at)
        return digits

    def _horner(
        self, b: Builder, streams: list[tuple[str, Ref, Ref]], steps: int, spacing: int
    ) -> Ref:
        """Sums tau^((w - 1) i) times the entry for digit i, over each (system, table, digits)."""
        wide = self.wide
        total, entry = wide.new(b, "total"), wide.new(b, "entry")

        def add_streams(step: Value | int, first: int) -> None:
            for number, (system, entries, digits) in list(enumerate(streams, 1))[first:]:
                wide.lookup(system, self.width, spacing)(entry, entries, digits + step * self.lanes)
                law = "complete_add" if system == COMPLETE else "complete_add_affine"
                wide.law(law, WITHOUT_T if number == len(streams) else "")(total, total, entry)

        _, entries, digits = streams[0]
        wide.lookup(COMPLETE, self.width, spacing)(
            total, entries, digits + (steps - 1) * self.lanes
        )
        add_streams(steps - 1, 1)
        with b.loop(steps, 1) as i:
            wide.tau_run(total, self.width - 1)
            add_streams(steps - 1 - i, 0)
        wide.tau_run(total, 0)
        return total

    @property
    def _entry_words(self) -> int:
        return self.narrow.size_in(TABULATED)

    @cached_property
    def passes(self) -> int:
        budget = int(self.context.decisions[BASE_TABLE]) * 1024
        block = 8 * TABLE_LANES * self._entry_words << self.width - 2
        return -(-self.recoder.length // (max(1, budget // block) * TABLE_LANES))

    def _tabulated(self, position: int = 0) -> list[base.Entry]:
        step = (self.width - 1) * self.passes
        return base.tabulated(
            self.context.modulus, self.context.curve, self.width, position * step, step
        )

    @cached_property
    def _generator_tables(self) -> Ref:
        data: list[int] = []
        for first in range(0, -(-self.recoder.length // self.passes), TABLE_LANES):
            tables = [self._tabulated(first + lane) for lane in range(TABLE_LANES)]
            for entries in zip(*tables, strict=True):
                data += base.in_lanes(list(entries), self.narrow.field.words)
        doc = f"alpha_u tau^({(self.width - 1) * self.passes} j) G, eight positions j side by side."
        return table(f"generator_w{self.width}_by_{self.passes}", tuple(data), doc)

    @cached_property
    def _generator_across(self) -> Ref:
        entries, lanes = self._tabulated(), self.lanes
        entries = entries * -(-lanes // len(entries))
        registers = (entries[i : i + lanes] for i in range(0, len(entries), lanes))
        data = (word for r in registers for word in base.in_lanes(r, self.narrow.field.words))
        return table(f"generator_w{self.width}_x{lanes}", tuple(data), "alpha_u G, side by side.")
