"""Compiles a formula into calls of field kernels."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any, NamedTuple

from ..fields.field import Field
from ..formulas import Expression, Formula
from ..ir.builder import Builder
from ..ir.nodes import Ref


class Call(NamedTuple):
    kernel: str
    operands: tuple[Term, ...]
    factor: int = 0  # of the kernel "scale"


Term = Call | str | int  # a result, an input's name, or a constant


def specialise(
    law: Formula, field: Field, constants: Mapping[str, int], lazy: bool
) -> dict[str, Term]:
    """Each name's value, with the curve's constants folded in.

    With `lazy`, two products that are only added share a reduction.
    """
    values: dict[str, Term] = dict(constants)

    def plus(a: Term, b: Term, op: str = "+") -> Term:
        if isinstance(a, int) and isinstance(b, int):
            return field.combine(op, a, b)
        if op == "-":
            return Call("neg", (b,)) if a == 0 else a if b == 0 else Call("sub", (a, b))
        return b if a == 0 else a if b == 0 else Call("add", (a, b))

    def times(a: Term, b: Term) -> Term:
        if isinstance(a, int) and isinstance(b, int):
            return field.combine("*", a, b)
        if isinstance(b, int):
            a, b = b, a
        if a in (0, 1):
            return b if a else 0
        return (
            Call("scale", (b,), a) if isinstance(a, int) and field.scale(a) else Call("mul", (a, b))
        )

    def power(a: Term, exponent: int) -> Term:
        if exponent == 1 or isinstance(a, int):
            return field.combine("^", a, exponent) if isinstance(a, int) else a
        return times(Call("sqr", (power(a, exponent // 2),)), a if exponent % 2 else 1)

    def term(expression: Expression) -> Term:
        if not isinstance(expression, tuple):
            if isinstance(expression, str):
                return values.get(expression, expression)
            return reduce(plus, list[Term]([0] + [1] * expression))
        op, left, right = expression
        if op == "^":
            assert isinstance(right, int)
            return power(term(left), right)
        if op == "*":
            return times(term(left), term(right))
        if op == "-":
            return plus(term(left), term(right), "-")
        plain: list[Term] = []
        products: list[Call] = []
        for addend in _addends(expression):
            value = term(addend)
            # A named product is used elsewhere too, so it must be reduced anyway.
            fresh = isinstance(addend, tuple) and addend[0] == "*"
            if lazy and fresh and isinstance(value, Call) and value.kernel == "mul":
                products.append(value)
            else:
                plain.append(value)
        while len(products) > 1:
            plain.append(Call("mul2", products.pop(0).operands + products.pop(0).operands))
        return reduce(plus, [*products, *plain])

    for name, expression in law.steps:
        values[name] = term(expression)
    return values


def record(
    b: Builder,
    field: Field,
    values: Mapping[str, Term],
    inputs: Mapping[str, Ref],
    outputs: Mapping[str, Ref],
) -> None:
    """Computes the outputs, any of which may share memory with the input at the same offset."""
    order = in_order(values, [values[name] for name in outputs])
    results = {ref: values[name] for name, ref in outputs.items()}
    last_use = {term: i for i, call in enumerate(order) for term in call.operands}
    last_use |= dict.fromkeys(results.values(), len(order))
    places: dict[Term, Ref] = dict(inputs.items())
    spare: list[Ref] = []

    def may_overwrite(ref: Ref, now: int) -> bool:
        sharing = (name for name, other in inputs.items() if other.offset == ref.offset)
        return all(last_use.get(name, 0) <= now for name in sharing)

    places |= {term: field.fixed(term) for term in last_use if isinstance(term, int)}
    for i, call in enumerate(order):
        operands = [places[term] for term in call.operands]
        ended = (
            t for t in dict.fromkeys(call.operands) if isinstance(t, Call) and last_use[t] == i
        )
        spare += (places[term] for term in ended)
        homes = [ref for ref, term in results.items() if term == call and may_overwrite(ref, i)]
        places[call] = homes[0] if homes else spare.pop() if spare else field.new(b, "temp")
        kernel: Any = field.scale(call.factor) if call.factor else getattr(field, call.kernel)
        kernel(places[call], *operands)
    moves = {
        ref: field.read(b, places[term]) for ref, term in results.items() if places[term] != ref
    }
    for ref, limbs in moves.items():
        field.write(b, ref, limbs)


def in_order(values: Mapping[str, Term], wanted: Sequence[Term]) -> list[Call]:
    """The calls that are needed, as the formula orders them: it puts independent ones together."""

    def closure(terms: Sequence[Term], found: dict[Call, None]) -> dict[Call, None]:
        for term in terms:
            if isinstance(term, Call) and term not in found:
                closure(term.operands, found)[term] = None
        return found

    needed = closure(wanted, {})
    return [call for call in closure(list(values.values()), {}) if call in needed]


def _addends(expression: Expression) -> list[Expression]:
    if isinstance(expression, tuple) and expression[0] == "+":
        return [*_addends(expression[1]), expression[2]]
    return [expression]
