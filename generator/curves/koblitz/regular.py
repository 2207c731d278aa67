"""Constant-time kP on a Koblitz curve, from regular tau-adic digits, which are never zero.

A single scalar is cut into a segment for each lane. In a batch, each lane has its own scalar.
"""

from itertools import chain, pairwise

from ...ir.builder import Builder
from ...ir.elements import Place
from ...ir.nodes import Ref, table
from ...passes.routine import Routines, family, routine
from ..context import Context
from ..fold import Fold
from ..group import COMPLETE, TABULATED
from ..horner import Horner, Stream
from .frobenius import INTERLEAVE
from .multiples import Multiples


class Regular(Routines):
    def __init__(self, context: Context, horner: Horner, multiples: Multiples, fold: Fold) -> None:
        super().__init__("ec_{}")
        self.context, self.horner, self.multiples = context, horner, multiples
        self.wide, self.lanes, self.width = multiples.group, context.wide.lanes, horner.width
        self.steps = -(-horner.recoder.length // self.lanes)
        self.fold = fold.fold((self.width - 1) * self.steps)
        self.registers = multiples.registers(self.width)
        self.spacing = int(self.lanes == 1)  # one lane scans a table as a batch does
        self.starts = self._interleave("segments", self.steps, self.registers)

    @family
    def mul(self, b: Builder, with_generator: str) -> None:
        """r = kP, or with an l, kG + lP. Each lane takes a segment of {self.steps} digits."""
        wide, point = self.wide, self.context.narrow.point
        r = point.output(b)
        scalars = [self.context.scalar(b, name) for name in ("kl" if with_generator else "k")]
        digits = [self.horner.digits(b, k, self.steps, self.lanes) for k in scalars[::-1]]
        entries = wide.point.array(b, "entries", self.registers * len(self.starts))
        total = wide.point.array(b, "total")
        self.tables(entries, point.input(b, "p"))
        total.value = self.segments(with_generator)(entries, *digits)
        r.value = self.fold(total)

    @routine
    def tables(self, b: Builder) -> None:
        """The multiples of p that `segments` takes."""
        entries = self.wide.point.output(b, "entries", self.registers * len(self.starts))
        p = self.context.narrow.point.input(b, "p")
        if self.context.packed:
            self.multiples.across(b, entries, p, self.width, self.context.packed)
        else:
            entries[0] = p
            self.multiples.multiples(self.width)(entries)
        self._jump(entries, self.starts, self.registers)

    @family
    def segments(self, b: Builder, with_generator: str) -> None:
        """r = the sum that each lane's digits stand for."""
        r, count = self.wide.point.output(b), self.steps * self.lanes
        entries = self.wide.point.inputs(b, "entries", self.registers * len(self.starts))
        own = self._tables(entries, self.starts, self.registers)
        streams = self._streams(COMPLETE, own, b.input("digits", count), self.starts, self.spacing)
        if with_generator:
            fixed = [self._generator((self.width - 1) * start) for start in self.starts]
            digits = b.input("generator_digits", count)
            streams += self._streams(TABULATED, fixed, digits, self.starts, self.spacing)
        self.horner.sum(b, r, streams)

    @routine
    def mul_lanes(self, b: Builder) -> None:
        """r[i] = k[i] P[i] for i < {self.lanes}, with a scalar in each lane."""
        wide, lanes, recoder = self.wide, self.lanes, self.horner.recoder
        r, ks, p = wide.public_operands(b)
        count, size = recoder.length, 1 << self.width - 2
        starts = self._interleave("batches", count, size)
        entries, total = (
            wide.point.array(b, "entries", size * len(starts)),
            wide.point.array(b, "total"),
        )
        entries[0] = p
        digits = self.horner.own_digits(b, ks)
        self.multiples.multiples(self.width)(entries)
        self._jump(entries, starts, size)
        tables = self._tables(entries, starts, size)
        self.horner.sum(b, total, self._streams(COMPLETE, tables, digits, starts, lanes))
        wide.give(r, total.value)

    def _interleave(self, use: str, digits: int, entries: int) -> range:
        """The first digit that each table serves (Aranha and others, 2012)."""

        def cost(ways: str) -> float:
            span = digits * (self.width - 1)
            return self.wide.interleaving_cycles(COMPLETE, entries, int(ways), span)

        ways = int(self.context.decisions.cheapest(INTERLEAVE, use, cost))
        return range(0, digits, -(-digits // ways))

    def _tables(self, entries: Place, starts: range, size: int) -> list[Ref]:
        return [entries.item(j * size) for j in range(len(starts))]

    def _jump(self, entries: Place, starts: range, size: int) -> None:
        for before, after in pairwise(self._tables(entries, starts, size)):
            self.wide.jump(COMPLETE, (self.width - 1) * starts.step, "")(after, before, size)

    def _streams(
        self, system: str, tables: list[Ref], digits: Ref, starts: range, spacing: int
    ) -> list[Stream]:
        return [
            Stream(system, t, digits + at * self.lanes, min(starts.step, starts.stop - at), spacing)
            for t, at in zip(tables, starts, strict=True)
        ]

    def _generator(self, power: int) -> Ref:
        base, lanes = self.context.base, self.lanes
        entries = (base.entries(TABULATED, self.width, power) * lanes)[: self.registers * lanes]
        registers = (
            self.wide.field.in_lanes(entries[i : i + lanes]) for i in range(0, len(entries), lanes)
        )
        name, doc = f"generator_w{self.width}_{power}_x{lanes}", f"alpha_u tau^{power} G."
        name = f"{name}_{self.wide.field.form}".rstrip("_")
        return table(name, tuple(chain.from_iterable(registers)), doc)
