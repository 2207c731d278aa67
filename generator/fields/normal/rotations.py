"""Normal-basis products from AND, XOR and rotation.

These are Algorithms 1 to 8 of Dahab, Hankerson, Hu, Long, Lopez and Menezes (2006). They come in
three shapes, each with or without tables of rotations.

A_i is a rotated left by i, which is a window on two copies of a. Every index here is public.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from operator import xor
from typing import NamedTuple

from ...algebra.normal import Periods
from ...ir.builder import Builder
from ...ir.nodes import WORD, Ref, Shape, Value, Variable, table, xor_into
from ...passes.routine import Routines, family, routine
from ..binary.poly import Poly, ones, parity
from ..layout import Layout


class Source(NamedTuple):
    """The rotations of one element."""

    place: Callable[[int], int]  # of A_i, for a table of indexes
    window: Callable[[Value], list[Value]]  # A_i from its place, with rubbish above the top bit


class Rotations(Routines):
    def __init__(self, layout: Layout, periods: Periods) -> None:
        super().__init__("gn_{}")
        self.layout, self.periods, self.m = layout, periods, periods.m
        self.words = -(-self.m // 64)
        shapes = (Shape(n) for n in (2, 4, 8) if layout.target.has("xor", Shape(n)))
        # The narrowest register that holds an element, or else the widest.
        self.shape = min(shapes, key=lambda s: (-(-self.words // s.words), s), default=WORD)
        self.padded = self.words + -self.words % self.shape.words
        self.row = self.words + self.padded + -self.words % self.shape.words

    @family
    def by_rows(self, b: Builder, algorithm: int) -> None:
        """r = a*b, as the sum of each A_i AND some B_j (Dahab and others, Algorithm {0})."""
        (r, x, y), tabled, periods = self._operands(b), algorithm != 2, self.periods
        shape = self.shape if tabled else WORD
        left, right = (self._source(b, factor, tabled, shape) for factor in (x, y))
        totals = self._totals(b, shape)
        rows = {1: [(i, [j]) for i, j in periods.pairs], 6: self._rotated_pairs}.get(algorithm)
        rows = rows or [(i, row) for i, row in enumerate(periods.rows) if row]
        for length in sorted({len(row) for _, row in rows}):
            places = [
                [left.place(i), *map(right.place, row)] for i, row in rows if len(row) == length
            ]
            listed = self._table(f"{algorithm}_rows_of_{length}", places, tabled)
            with b.loop(len(places) * (1 + length), step=1 + length) as at:
                summed = _sum([right.window(b.load(listed + at + 1 + k)) for k in range(length)])
                xor_into(totals, _and(left.window(b.load(listed + at)), summed))
        self._finish(b, r, totals, (left, right) if periods.kind % 2 else None)

    @routine
    def by_differences(self, b: Builder) -> None:
        """r = a*b, from each (A AND B_i) + (A_i AND B), rotated (Dahab and others, Algorithm 3)."""
        (r, x, y), m, kind = self._operands(b), self.m, self.periods.kind
        left, right = (self._source(b, factor, False, WORD) for factor in (x, y))
        totals, both = self._totals(b, WORD), b.local("both", self.words)
        places = [
            [left.place(i), *(left.place(-w) for w in self._padded_row(i))]
            for i in range(1, m // 2 + 1)
        ]
        listed, plain = self._table("3", places, False), b.const(0)
        xor_into(
            totals, _and(*(source.window(b.const(source.place(-1))) for source in (left, right)))
        )
        with b.loop(len(places) * (1 + kind), step=1 + kind) as at:
            i = b.load(listed + at)
            crossed = _sum(
                [
                    _and(left.window(plain), right.window(i)),
                    _and(left.window(i), right.window(plain)),
                ]
            )
            self._poly(crossed).low(m).store(both, self.words)
            rotated = self._source(b, both, False, WORD)
            with b.loop(kind) as k:
                xor_into(totals, rotated.window(b.load(listed + at + k + 1)))
        self._finish(b, r, totals)

    @family
    def by_symmetry(self, b: Builder, algorithm: int) -> None:
        """r = a*b, with each sum of B_j used twice (Dahab and others, Algorithm {0})."""
        (r, x, y), m, kind = self._operands(b), self.m, self.periods.kind
        left, right = self._source(b, x, False, WORD), self._source(b, y, algorithm == 7, WORD)
        totals, plain = (
            self._totals(b, WORD),
            self._poly(self.layout.load(b, x, self.words)).all_limbs(),
        )
        xor_into(totals, _and(plain, right.window(b.const(right.place(1)))))
        b.step("Row m - i also adds A AND its sum, rotated by i. Those a word apart share a shift.")
        stride = min(64, m // 2) if algorithm == 7 else m // 2
        shifts = [range(first, m // 2 + 1, stride) for first in range(stride, 0, -1)]
        span, carried = (m + m // 2 + 63) // 64, b.local("carried", (m + m // 2 + 63) // 64)
        Poly(b, self.layout).store(carried, span)
        for count in sorted({len(group) for group in shifts}):
            groups = [group for group in shifts if len(group) == count]
            places = [
                [left.place(-i), *map(right.place, self._padded_row(m - i))]
                for g in groups
                for i in g
            ]
            listed = self._table(f"{algorithm}_by_{count}", places, algorithm == 7)
            with b.loop(len(groups)) as group:
                with b.loop(count) as word:
                    at = listed + (group * count + word) * (1 + kind)
                    summed = _sum([right.window(b.load(at + 1 + k)) for k in range(kind)])
                    xor_into(totals, _and(left.window(b.load(at)), summed))
                    for j, term in enumerate(_and(plain, summed)):
                        b.store(carried + word + j, b.load(carried + word + j) ^ term)
                (Poly.load(b, self.layout, carried, m + m // 2 - 1) << 1).store(carried, span)
        wrapped = Poly.load(b, self.layout, carried, m + m // 2)
        rest = wrapped.low(m) ^ wrapped >> m
        xor_into(totals, [rest.limb(j) for j in range(self.words)])
        self._finish(b, r, totals)

    @routine
    def double(self, b: Builder) -> None:
        """r = two copies of a, end to end."""
        r, a = (
            b.output("r", self.row + 1),
            Poly.load(b, self.layout, b.input("a", self.words), self.m),
        )
        (a ^ a << self.m).store(r, self.row + 1)

    @routine
    def tabulate(self, b: Builder) -> None:
        """Row s is two copies of a, shifted down by s: the table of Ning and Yin, transposed."""
        r, twice = b.output("r", 64 * self.row), b.local("twice", self.row + 1)
        self.double(twice, b.input("a", self.words))
        with b.loop(self.row, step=self.shape.words) as at:
            low, high = (b.variable("bits", b.load(twice + at + j, self.shape)) for j in (0, 1))
            with b.loop(min(64, self.m) * self.row, step=self.row) as row:
                b.store(r + row + at, low.get())
                low.set(low.get() >> 1 ^ high.get() << 63)
                high.set(high.get() >> 1)

    def _source(self, b: Builder, a: Ref, tabled: bool, shape: Shape) -> Source:
        held = b.local("rotations", 64 * self.row if tabled else self.row + 1)
        (self.tabulate if tabled else self.double)(held, a)

        def place(i: int) -> int:
            word, shift = divmod(-i % self.m, 64)
            return shift * self.row + word if tabled else 64 * word + shift

        def window(at: Value) -> list[Value]:
            if tabled:
                return [b.load(held + at + j, shape) for j in range(0, self.words, shape.words)]
            words = [b.load(held + (at >> 6) + j) for j in range(self.words + 1)]
            return [
                words[j] >> (at & 63) ^ words[j + 1] << 1 << (at & 63 ^ 63)
                for j in range(self.words)
            ]

        return Source(place, window)

    def _finish(
        self, b: Builder, r: Ref, totals: list[Variable], odd: tuple[Source, Source] | None = None
    ) -> None:
        def spilled(values: list[Value]) -> Ref:
            memory = b.local("spilled", self.padded)
            for j, value in enumerate(values):
                b.store(memory + j * value.shape.words, value)
            return memory

        words = self.layout.load(b, spilled([total.get() for total in totals]), self.words)
        if odd:
            b.step("An odd type adds the trace of A AND B_(m/2) to every coefficient.")
            windows = (
                s.window(b.const(s.place(i))) for s, i in zip(odd, (0, self.m // 2), strict=True)
            )
            trace = parity(b, spilled(_and(*windows)), ones(self.m)).bit_mask()
            words = [word ^ trace for word in words]
        self._poly(words).low(self.m).store(r, self.words)

    @property
    def _rotated_pairs(self) -> list[tuple[int, list[int]]]:
        """Algorithm 3, with each rotation moved onto the factors."""
        turns = [(-w, i - w) for i in range(1, self.m // 2 + 1) for w in self.periods.rows[i]]
        return [(-1, [-1]), *((i, [j]) for pair in turns for i, j in (pair, pair[::-1]))]

    def _padded_row(self, i: int) -> list[int]:
        """Row i, padded to `kind` entries. The padding comes in equal pairs, which cancel."""
        row = self.periods.rows[i]
        return row + [0] * (self.periods.kind - len(row))

    def _table(self, name: str, places: Sequence[Sequence[int]], tabled: bool) -> Ref:
        data = tuple(place for row in places for place in row)
        row = self.row if tabled else 0
        return table(f"algorithm_{name}_in_{row}", data, "Where each rotation starts.")

    def _operands(self, b: Builder) -> list[Ref]:
        return [b.output("r", self.words), *(b.input(name, self.words) for name in "ab")]

    def _totals(self, b: Builder, shape: Shape) -> list[Variable]:
        return [b.variable("total", b.const(0, shape)) for _ in range(0, self.words, shape.words)]

    def _poly(self, words: list[Value]) -> Poly:
        return Poly(words[0].builder, self.layout).with_limbs(ones(64 * self.words), words)


def _and(x: list[Value], y: list[Value]) -> list[Value]:
    return [u & v for u, v in zip(x, y, strict=True)]


def _sum(windows: list[list[Value]]) -> list[Value]:
    return [reduce(xor, column) for column in zip(*windows, strict=True)]
