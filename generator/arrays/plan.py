"""Rewrites a statement as sums of products, each of which is reduced once.

All that does not depend on the index is drawn together, so that a loop can compute it beforehand.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, reduce

from ..spec.statement import Term


@dataclass(frozen=True, eq=False)
class Step:
    """A node of a plan: a leaf (an operand or a constant), or products + added - taken."""

    varies: bool
    leaf: Term | None = None
    products: tuple[tuple[Step, Step], ...] = ()  # a factor that is fixed comes second
    added: tuple[Step, ...] = ()
    taken: tuple[Step, ...] = ()

    @property
    def parts(self) -> tuple[Step, ...]:
        return *(factor for pair in self.products for factor in pair), *self.added, *self.taken

    def steps(self, found: dict[Step, None] | None = None) -> list[Step]:
        """This step and all that it depends on, each once and after its parts."""
        found = {} if found is None else found
        if self not in found:
            for part in self.parts:
                part.steps(found)
            found[self] = None
        return list(found)

    @property
    def product_count(self) -> int:
        return sum(len(step.products) for step in self.steps())


@cache
def planned(term: Term) -> Step:
    if not term.args:
        return Step(term.varies, term)
    if term.op == "^":
        return _power(planned(term.args[0]), term.number)
    signed = [(sign, list(map(planned, _factors(each)))) for sign, each in _addends(term, 1)]
    fixed = [each for each in signed if not any(factor.varies for factor in each[1])]
    if len(fixed) > 1 and term.varies:
        signed = [(1, [_sum_of(fixed)]), *(each for each in signed if each not in fixed)]
    return _sum_of(signed)


def _addends(term: Term, sign: int) -> Iterator[tuple[int, Term]]:
    if term.op in ("+", "-"):
        yield from _addends(term.args[0], sign)
        yield from _addends(term.args[1], -sign if term.op == "-" else sign)
    elif term != Term("constant"):
        yield sign, term


def _factors(term: Term) -> list[Term]:
    return [each for arg in term.args for each in _factors(arg)] if term.op == "*" else [term]


def _sum_of(signed: Sequence[tuple[int, Sequence[Step]]]) -> Step:
    products, alone = [], {1: list[Step](), -1: list[Step]()}
    for sign, factors in signed:
        varying, fixed = ([f for f in factors if f.varies == kind] for kind in (True, False))
        *rest, last = [*varying, reduce(_product, fixed)] if varying and fixed else factors
        if rest:
            last = _step((), (), (last,)) if sign < 0 else last
            products.append((reduce(_product, rest), last))
        else:
            alone[sign].append(last)
    if not products and not alone[-1] and len(alone[1]) < 2:
        return alone[1][0] if alone[1] else planned(Term("constant"))
    return _step(tuple(products), tuple(alone[1]), tuple(alone[-1]))


def _power(base: Step, exponent: int) -> Step:
    if exponent < 2:
        return base if exponent else planned(Term("constant", number=1))
    half = _power(base, exponent // 2)
    return _product(_product(half, half), base) if exponent % 2 else _product(half, half)


def _product(x: Step, y: Step) -> Step:
    return _step(((x, y),), (), ())


@cache
def _step(
    products: tuple[tuple[Step, Step], ...], added: tuple[Step, ...], taken: tuple[Step, ...]
) -> Step:
    parts = Step(False, None, products, added, taken).parts
    return Step(any(part.varies for part in parts), None, products, added, taken)
