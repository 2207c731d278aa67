"""Batch inversion by Montgomery's trick, in every lane."""

from typing import Any

from ..ir.builder import Builder
from ..passes.routine import Routines, routine
from .form import Form


class Inversion(Routines):
    def __init__(self, pattern: str, form: Form[Any], stack_words: int) -> None:
        """`stack_words` limits the running products on the stack, and so a batch's length."""
        super().__init__(pattern)
        self.form, self.narrow = form, form.codec.field
        self.length = max(2, stack_words // form.words) * form.count

    @routine
    def inv(self, b: Builder) -> None:
        """r[i] = 1/a[i], or 0 for 0: one inversion for {self.length}, by Montgomery's trick."""
        form, codec, count = self.form, self.form.codec, self.form.count
        r, a, n = codec.output(b), codec.input(b, "a"), b.argument("n", secret=False)
        before, size = form.shelf(b, "before", self.length // count), codec.size
        whole, last = n & -count, codec.array(b, "last", count)
        with b.loop(n, step=self.length) as start:
            groups = (whole - start).at_most(self.length) // count
            if count > 1:
                b.step("What fills no group starts the product.")
                rest = (n - whole) * (n - start).below(self.length)
                codec.fill(last, a + whole * size, rest, count)
                first = form.without_zeros(b, form.load(b, last))[0]
            total = form.carry(b, "total", first if count > 1 else form.constant(b, 1))
            with b.loop(groups) as i:
                x = form.load(b, a + (start + i * count) * size)
                before[i] = total.value
                total.value = form.times(total.value, form.without_zeros(b, x)[0])
            total.value = form.inverses(b, total.value)
            with b.loop(groups) as j:
                i = groups - 1 - j
                at = (start + i * count) * size
                x, with_zeros = form.without_zeros(b, form.load(b, a + at))
                inverse = form.times(total.value, before[i])
                total.value = form.times(total.value, x)
                form.store(b, r + at, with_zeros(inverse))
            if count > 1:
                form.store(b, last, form.without_zeros(b, form.load(b, last))[1](total.value))
                codec.fill(r + whole * size, last, rest, 0)
