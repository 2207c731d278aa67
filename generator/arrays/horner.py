"""Evaluates a polynomial by Horner's rule, as GHASH does, with one reduction for many terms."""

from typing import Any

from ..ir.builder import Builder
from ..ir.nodes import Value
from ..passes.routine import Routines, routine
from .form import Form

SHORTEST_RUN = 3  # groups; fewer do not repay the powers


class Horner(Routines):
    def __init__(self, form: Form[Any]) -> None:
        super().__init__("gf_{}")
        self.form, self.codec = form, form.codec

    @routine
    def horner(self, b: Builder) -> None:
        """r = (r + a[i]) x for each i."""
        codec, count, size = self.codec, self.form.count, self.codec.size
        r, a, x = codec.output(b), codec.input(b, "a"), codec.input(b, "x")
        n = b.argument("n", secret=False)
        total, parts = codec.array(b, "total"), codec.array(b, "parts", count)
        done = b.variable("done", b.const(0), secret=False)
        with b.when(n):
            codec.copy(total, r)
            with b.when(n.below(SHORTEST_RUN * count) ^ 1):
                b.step(f"Part j takes the elements at j modulo {count}, up to the last of them.")
                codec.fill(parts, r, 1, count)
                last = (n & -count) - count
                self.horner_groups(parts, a, x, last)
                codec.copy(total, codec.constant(0))
                with b.loop(count) as i:
                    codec.add(parts + i * size, parts + i * size, a + (last + i) * size)
                    codec.add(total, total, parts + i * size)
                    codec.mul(total, total, x)
                done.set(last + count)
            with b.loop(n, done.get()) as i:
                codec.add(total, total, a + i * size)
                codec.mul(total, total, x)
            codec.copy(r, total)

    @routine
    def horner_groups(self, b: Builder) -> None:
        """For each group of a, r = (r + group) x^{self.form.count}."""
        form, codec, count, unroll = self.form, self.codec, self.form.count, self.form.unroll
        r, a, x = codec.output(b), codec.input(b, "a"), codec.input(b, "x")
        n, size = b.argument("n", secret=False), codec.size
        powers, factors = codec.array(b, "powers", unroll), form.shelf(b, "factors", unroll, True)
        codec.copy(powers, x)
        with b.loop(count.bit_length() - 1):
            codec.mul(powers, powers, powers)
        factors[0] = form.factor(form.splat(b, powers))
        total, whole = form.carry(b, "total", form.load(b, r)), b.const(0)

        def advance(at: Value, groups: int) -> None:
            terms = [form.load(b, a + at * size + j * count * size) for j in range(groups)]
            terms[0] = form.combine([], [total.value, terms[0]])
            # The one that waits for the pass before comes last.
            total.value = form.combine([(terms[~j], factors[j]) for j in range(groups)])

        if unroll > 1:
            whole = n & -unroll * count & n.below(2 * unroll * count) - 1
            with b.when(whole), b.loop(unroll, 1) as j:
                half = (j - 1) >> 1
                codec.mul(powers + j * size, powers + half * size, powers + (j - 1 - half) * size)
                factors[j] = form.factor(form.splat(b, powers + j * size))
            with b.loop(whole, step=unroll * count) as i:
                advance(i, unroll)
        with b.loop(n, whole, count) as i:
            advance(i, 1)
        form.store(b, r, total.value)
