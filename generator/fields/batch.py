"""Arrays of elements in the public layout, a register's worth at a time."""

from ..ir.builder import Builder
from ..ir.elements import Element, choose
from ..ir.nodes import Ref, Value
from ..passes.routine import Routines, routine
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
        element = self.narrow.element
        r, x, y = element.output(b, count=0), element.inputs(b, "a"), element.inputs(b, "b")
        n = b.argument("n", secret=False)
        # Two lanes save less than moving in and out of them through memory costs.
        in_lanes = wide.lanes > (1 if wide.fuses_batches else 2)
        whole = n & -wide.lanes if in_lanes else b.const(0)
        if in_lanes:
            with b.loop(whole * words, step=wide.size) as at:
                self._products(b, r + at, x + at, y + at)
        with b.loop(n, whole) as i:
            r[i] = x[i] * y[i]

    def _products(self, b: Builder, r: Ref, x: Ref, y: Ref) -> None:
        wide, layout, words = self.wide, self.wide.layout, self.wide.words
        if wide.fuses_batches:
            factors = (layout.read_across(b, factor, words) for factor in (x, y))
            return layout.write_across(b, r, wide.product(*factors))
        left, right = (wide.element.made_by(layout.gather(words), factor) for factor in (x, y))
        layout.scatter(words)(r, left * right)

    @routine
    def inv(self, b: Builder) -> None:
        """r[i] = 1/a[i], or 0 for 0: one inversion for {self.length}, by Montgomery's trick."""
        wide, words, lanes = self.wide, self.wide.words, self.wide.lanes
        r, a, n = b.output("r"), b.input("a"), b.argument("n", secret=False)
        before = wide.element.array(b, "before", self.length // lanes)
        total, zero, one = (wide.element.array(b, name) for name in ("total", "zero", "one"))
        # In a table they would be hidden from the compiler.
        zero.value, one.value = wide.element.constant(b, 0), wide.element.constant(b, 1)

        def load_nonzero(at: Value) -> tuple[Element, Value]:
            x = wide.element.made_by(wide.layout.gather_some(words), a + at * words, n - at)
            was_zero = x.vanishes()
            return choose(was_zero, one.value, x).named("x"), was_zero

        with b.loop(n, step=self.length) as start:
            count = (n - start).at_most(self.length)
            total.value = one.value
            with b.loop(count, step=lanes) as i:
                wide.element.at(before + i * words).value = total.value
                total.value *= load_nonzero(start + i)[0]
            total.value = wide.inverse()(total.value)
            with b.loop(count, step=lanes) as j:
                i = ((count - 1) & -lanes) - j
                x, was_zero = load_nonzero(start + i)
                inverse = (total.value * wide.element.at(before + i * words).value).named("inverse")
                total.value *= x
                result = choose(was_zero, zero.value, inverse)
                wide.layout.scatter_some(words)(r + (start + i) * words, result, n - (start + i))
