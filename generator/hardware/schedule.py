"""Schedules a group formula on one multiplier, one product a cycle. Sums and squares take none."""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from operator import xor
from typing import NamedTuple

from ..formulas import coordinates, evaluate, formula
from .rtl import Signal, balanced, constant

# The terms of a sum: each is 1, or an input's name or a product's number with a count of squarings.
Sum = frozenset[tuple[str | int | None, int]]
ZERO, ONE = Sum(), Sum([(None, 0)])


class Cycle(NamedTuple):
    left: Signal
    right: Signal
    keeper: Signal | None  # the register for its product; the last is used as it appears


class Schedule(NamedTuple):
    cycles: list[Cycle]
    results: list[Signal]  # valid in the last cycle


class Scheduler(NamedTuple):
    a: int  # of the Koblitz curve
    one: int
    product: Signal
    square: Callable[[Signal], Signal]
    scratch: Callable[[int], Signal]  # a further register

    def __call__(
        self, name: str, inputs: Mapping[str, Signal], reusable: Sequence[Signal] = ()
    ) -> Schedule:
        """Schedules the named formula. Each product takes the first register that is free."""
        products, results = self._expanded(name, list(inputs))
        homes: dict[str | int | None, Signal] = dict(inputs.items())
        homes[None], cycles = constant(self.one, self.product.width), []

        def spelled(total: Sum) -> Signal:
            terms = sorted(total, key=str)
            squared = [reduce(lambda x, _: self.square(x), range(n), homes[at]) for at, n in terms]
            return balanced(xor, squared or [self.product.like(0)])

        for i, pair in enumerate(products):
            later = [*results, *(factor for each in products[i + 1 :] for factor in each)]
            busy = {homes.get(at) for total in later for at, _ in total}
            spare = (self.scratch(j) for j in range(len(products)))
            free = (r for registers in (reusable, spare) for r in registers if r not in busy)
            keeper = next(free) if products[i + 1 :] else None
            cycles.append(Cycle(spelled(pair[0]), spelled(pair[1]), keeper))
            homes[i] = self.product if keeper is None else keeper
        return Schedule(cycles, list(map(spelled, results)))

    def _expanded(self, name: str, inputs: list[str]) -> tuple[list[tuple[Sum, Sum]], list[Sum]]:
        law, products = formula(name), list[tuple[Sum, Sum]]()

        def as_sum(x: Sum | int) -> Sum:
            return (ZERO, ONE)[x % 2] if isinstance(x, int) else x

        def combine(op: str, left: Sum | int, right: Sum | int) -> Sum:
            x, y = as_sum(left), as_sum(right)
            if op == "^":
                assert right == 2
                return Sum((at, n + (at is not None)) for at, n in x)
            if op == "+":
                return x ^ y
            if x in (ZERO, ONE) or y in (ZERO, ONE):
                return x and y and (y if x == ONE else x)
            products.append((x, y))
            return Sum([(len(products) - 1, 0)])

        known = {given: Sum([(given, 0)]) for given in inputs} | {"a": as_sum(self.a), "c": ONE}
        values = evaluate(law.steps, known, combine)
        return products, [as_sum(values[f"{c}3"]) for c in coordinates(law.output).names]
