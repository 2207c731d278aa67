"""Compiles a statement, such as `r[i] += a[i] * c`, to a loop over arrays in any form."""

from collections.abc import Mapping
from itertools import chain
from typing import Any

from ..ir.builder import Builder
from ..ir.nodes import Ref, Value
from ..passes.routine import Routines, routine
from ..spec.statement import Operand, Statement
from .form import Factor, Form
from .plan import Step, planned


class Loop(Routines):
    """The functions of one statement. They take its result, its inputs and n."""

    def __init__(self, name: str, statement: Statement, form: Form[Any]) -> None:
        super().__init__("{}_of_" + name)
        self.statement, self.form, self.codec = statement, form, form.codec
        self.plan = planned(statement.term)
        fits = max(1, form.sum_unroll // max(1, self.plan.product_count) ** 2)
        self.unroll = min(form.unroll, 1 << fits.bit_length() - 1)

    @routine
    def map(self, b: Builder) -> None:
        """{self.statement.text}"""
        form, (refs, n) = self.form, self._declare(b)
        result, whole = self.statement.result, n & -form.count
        with b.when(n):
            for operand, ref in refs.items():
                if not operand.is_array:
                    b.step("It may lie among the elements that are about to change.")
                    refs[operand] = self._copied(b, ref, operand.in_base)
            if form.count == 1:
                return self._map_groups(b, refs, n)
            with b.when(whole):
                self.groups(*refs.values(), whole)
            with b.when(rest := n - whole):
                padded = self._padded(b, refs, whole, rest)
                self.groups(*padded.values(), form.count)
                self.codec.fill(refs[result] + whole * self.codec.size, padded[result], rest, 0)

    @routine
    def groups(self, b: Builder) -> None:
        """{self.statement.text}, where {self.form.count} divides n."""
        self._map_groups(b, *self._declare(b))

    @routine
    def sum(self, b: Builder) -> None:
        """{self.statement.text}"""
        form, codec, (refs, n) = self.form, self.codec, self._declare(b)
        result, size = self.statement.result, codec.size
        total, parts = codec.array(b, "total"), codec.array(b, "parts", form.count)
        codec.copy(total, codec.constant(0))

        whole = n & -form.count
        with b.when(whole):
            self.sum_groups(*(refs | {result: parts}).values(), whole)
            for level in range(1, form.count.bit_length()):
                with b.loop(half := form.count >> level) as i:
                    codec.add(parts + i * size, parts + i * size, parts + i * size + half * size)
            codec.copy(total, parts)
        if form.count > 1:
            with b.when(rest := n - whole):
                b.step("The padding has parts of its own, which are left out.")
                padded = self._padded(b, refs | {result: parts}, whole, rest)
                self.sum_groups(*padded.values(), form.count)
                with b.loop(rest) as i:
                    codec.add(total, total, parts + i * size)
        codec.copy(refs[result], total)

    @routine
    def sum_groups(self, b: Builder) -> None:
        """{self.statement.text}, in {self.form.count} parts. That number divides n."""
        form, (refs, n) = self.form, self._declare(b)
        fixed, total = self._fixed(b, refs), form.carry(b, "total", form.constant(b, 0))

        def parts(i: Value, groups: int = self.unroll) -> Any:
            values = (_Values(self, b, refs, fixed, i, j * form.count) for j in range(groups))
            kinds = zip(*(each.parts(self.plan) for each in values), strict=True)
            return [list(chain(*kind)) for kind in kinds]

        whole = n & -self.unroll * form.count
        form.add_up(b, total, whole, self.unroll * form.count, parts)
        if self.unroll > 1:
            with b.loop(n, whole, form.count) as i:
                products, added, taken = parts(i, 1)
                total.value = form.combine(products, [total.value, *added], taken)
        form.store(b, refs[self.statement.result], total.value)

    def _map_groups(self, b: Builder, refs: Mapping[Operand, Ref], n: Value) -> None:
        fixed = self._fixed(b, refs)
        loop = b.independent_loop if self.form.has_long_chains else b.loop
        with loop(n, step=self.form.count) as i:
            result = _Values(self, b, refs, fixed, i)[self.plan]
            self.form.store(b, refs[self.statement.result] + i * self.codec.size, result)

    def _copied(self, b: Builder, ref: Ref, in_base: bool) -> Ref:
        if in_base:
            b.store(copy := b.local("fixed", 1, ref.buffer.bits), b.load(ref))
        else:
            self.codec.copy(copy := self.codec.array(b, "fixed"), ref)
        return copy

    def _declare(self, b: Builder) -> tuple[dict[Operand, Ref], Value]:
        refs = {self.statement.result: self.codec.output(b, self.statement.result.c_name)}
        for operand in self.statement.inputs:
            bits = self.codec.storage.base_bits if operand.in_base else self.codec.bits
            refs[operand] = b.input(operand.c_name, bits=bits)
        return refs, b.argument("n", secret=False)

    def _fixed(self, b: Builder, refs: Mapping[Operand, Ref]) -> "_Values":
        """Computes all that does not depend on the index."""
        fixed, steps = _Values(self, b, refs), self.plan.steps()
        for step in steps:
            if not step.varies:
                fixed[step]
        for step in steps:
            for _, factor in step.products if step.varies else ():
                if not factor.varies and factor not in fixed.factors:
                    fixed.factors[factor] = self.form.factor(fixed[factor])
        return fixed

    def _padded(
        self, b: Builder, refs: Mapping[Operand, Ref], start: Value, n: Value
    ) -> dict[Operand, Ref]:
        """Copies of the ends of the arrays, each a whole group long."""
        padded, count, read = dict(refs), self.form.count, self.statement.term.operands
        for operand, ref in refs.items():
            if not operand.is_array:
                continue
            size = 1 if operand.in_base else self.codec.size
            padded[operand] = copy = b.local("last", count * size, ref.buffer.bits)
            if operand.in_base:
                with b.loop(count) as i:
                    b.store(copy + i, b.load(ref + start + i.at_most(n - 1)))
            elif operand in read:
                self.codec.fill(copy, ref + start * size, n, count)
        return padded


class _Values:
    """The steps of a plan at one index, each recorded once."""

    def __init__(
        self,
        loop: Loop,
        b: Builder,
        refs: Mapping[Operand, Ref],
        fixed: "_Values | None" = None,
        index: Value | int = 0,
        offset: int = 0,
    ) -> None:
        self.form, self.b, self.refs, self.index, self.offset = loop.form, b, refs, index, offset
        self.values: dict[Step, Any] = dict(fixed.values) if fixed else {}
        self.factors: dict[Step, Factor] = fixed.factors if fixed else {}

    def __getitem__(self, step: Step) -> Any:
        if step not in self.values:
            self.values[step] = (
                self._leaf(step) if step.leaf else self.form.combine(*self.parts(step))
            )
        return self.values[step]

    def parts(self, step: Step) -> tuple[list[Any], list[Any], list[Any]]:
        if step.leaf:
            return [], [self[step]], []
        products = [
            (self[x], self.factors[y] if y in self.factors else self[y]) for x, y in step.products
        ]
        return products, [self[x] for x in step.added], [self[x] for x in step.taken]

    def _leaf(self, step: Step) -> Any:
        form, b, size = self.form, self.b, self.form.codec.size
        assert step.leaf
        if not (operand := step.leaf.operand):
            return form.constant(b, step.leaf.number)
        ref = self.refs[operand]
        if operand.is_array and operand.in_base:
            return form.load_base(b, ref + self.index + self.offset)
        if operand.is_array:
            return form.load(b, ref + self.index * size + self.offset * size)
        if operand.in_base:
            form.codec.embed(embedded := form.codec.array(b, "embedded"), ref)
            return form.splat(b, embedded, True)
        return form.splat(b, ref)
