"""Runs a formula with its independent products side by side in the lanes of a few registers."""

from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import product
from operator import xor

from ...fields.field import Field
from ...ir.nodes import Value
from ..laws import Call, Term

Element = list[Value]  # limbs, with an element in each lane
SQUARE_COST = 0.5  # of a product


class Packing:
    """Additions are free here: they happen while lanes are routed."""

    def __init__(self, field: Field) -> None:
        self.field = field
        self.homes: dict[Term, tuple[Element, int]] = {}

    def place(self, element: Element, terms: Sequence[Term]) -> None:
        self.homes |= {term: (element, lane) for lane, term in enumerate(terms)}

    def compute(self, calls: Sequence[Call]) -> None:
        products = {call: _factors(call) for call in calls if call.kernel != "add"}
        for batch in _cheapest_rounds(products, set(self.homes), self.field.lanes):
            left, right = ([products[call][side] for call in batch] for side in (0, 1))
            x = self.route(left)
            self.place(self.field.product(x, x if left == right else self.route(right)), batch)

    def route(self, terms: Sequence[Term]) -> Element:
        """One term in each lane."""
        layout = self.field.layout
        picks: list[tuple[Element, list[int | None]]] = []
        for lane, term in enumerate(terms):
            for element, source in (self.homes[addend] for addend in _addends(term)):
                free = (lanes for e, lanes in picks if e is element and lanes[lane] is None)
                if (lanes := next(free, None)) is None:
                    lanes = [None for _ in terms]
                    picks.append((element, lanes))
                lanes[lane] = source
        columns = zip(
            *([layout.pick(limb, lanes) for limb in e] for e, lanes in picks), strict=True
        )
        return [reduce(xor, column) for column in columns]


def _factors(call: Call) -> tuple[Term, Term]:
    return call.operands[0], call.factor or call.operands[-1]


def _addends(term: Term) -> list[Term]:
    if isinstance(term, Call) and term.kernel == "add":
        return [addend for operand in term.operands for addend in _addends(operand)]
    return [term]


def _cheapest_rounds(
    products: Mapping[Call, tuple[Term, Term]], inputs: set[Term], lanes: int
) -> list[list[Call]]:
    """Tries each order of rounds of squares and rounds of any products."""

    def rounds(squares_only: Sequence[bool]) -> list[list[Call]]:
        done, batches = set(inputs), []
        for only in squares_only:
            ready = [
                call
                for call, (x, y) in products.items()
                if call not in done
                and {*_addends(x), *_addends(y)} <= done
                and (x == y or not only)
            ]
            batches.append(sorted(ready, key=lambda call: call.kernel == "sqr")[:lanes])
            done.update(batches[-1])
        return [batch for batch in batches if batch] if done >= set(products) else []

    def cost(batches: list[list[Call]]) -> float:
        return sum(SQUARE_COST if all(c.kernel == "sqr" for c in batch) else 1 for batch in batches)

    orders = product((True, False), repeat=min(len(products), 8))
    return min(filter(None, map(rounds, orders)), key=cost)
