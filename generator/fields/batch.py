"""Arrays of elements in the public layout, a register's worth at a time."""

from ..ir.builder import Builder
from ..ir.nodes import Ref, Value
from ..ir.routine import Routines, routine
from .field import Field

# Batched inversion keeps this many words of running products on the stack.
STACK_WORDS = 1280


class Batches(Routines):
    def __init__(self, narrow: Field, wide: Field, compact: bool = False) -> None:
        super().__init__("gf_{}_batch")
        self.narrow, self.wide = narrow, wide
        self.length = max(2, 0 if compact else STACK_WORDS // wide.size) * wide.lanes

    @routine
    def mul(self, b: Builder) -> None:
        """r[i] = a[i]*b[i]."""
        wide, words = self.wide, self.wide.words
        r, x, y, n = b.output("r"), b.input("a"), b.input("b"), b.argument("n", secret=False)
        # Two lanes save less than moving in and out of them through memory costs.
        in_lanes = wide.lanes > (1 if wide.fuses_batches else 2)
        whole = n & -wide.lanes if in_lanes else b.const(0)
        if in_lanes:
            with b.loop(whole * words, step=wide.size) as at:
                self._products(b, r + at, x + at, y + at)
        with b.loop(n, whole) as i:
            self.narrow.mul(r + i * words, x + i * words, y + i * words)

    def _products(self, b: Builder, r: Ref, x: Ref, y: Ref) -> None:
        wide, layout, words = self.wide, self.wide.layout, self.wide.words
        if wide.fuses_batches:
            factors = (layout.read_across(b, factor, words) for factor in (x, y))
            return layout.write_across(b, r, wide.product(*factors))
        left, right = wide.new(b, "left"), wide.new(b, "right")
        layout.gather(words)(left, x)
        layout.gather(words)(right, y)
        wide.mul(left, left, right)
        layout.scatter(words)(r, left)

    @routine
    def inv(self, b: Builder) -> None:
        """r[i] = 1/a[i], or 0 for 0: one inversion for {self.length}, by Montgomery's trick."""
        wide, words, lanes = self.wide, self.wide.words, self.wide.lanes
        r, a, n = b.output("r"), b.input("a"), b.argument("n", secret=False)
        before = wide.new(b, "before", self.length // lanes)
        total, x, y, one, zero = (wide.new(b, name) for name in ("total", "x", "y", "one", "zero"))
        wide.constant(1)(one)
        wide.constant(0)(zero)

        def load_nonzero(at: Value) -> Value:
            wide.layout.gather_some(words)(x, a + at * words, n - at)
            was_zero = wide.where_zero(b, x)
            wide.select(b, x, was_zero, one, x)
            return was_zero

        with b.loop(n, step=self.length) as start:
            count = (n - start).at_most(self.length)
            wide.copy(total, one)
            with b.loop(count, step=lanes) as i:
                load_nonzero(start + i)
                wide.copy(before + i * words, total)
                wide.mul(total, total, x)
            wide.inverse()(total, total)
            with b.loop(count, step=lanes) as j:
                i = ((count - 1) & -lanes) - j
                was_zero = load_nonzero(start + i)
                wide.mul(y, total, before + i * words)
                wide.mul(total, total, x)
                wide.select(b, y, was_zero, zero, y)
                wide.layout.scatter_some(words)(r + (start + i) * words, y, n - (start + i))
