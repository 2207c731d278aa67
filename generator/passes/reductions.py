"""Lazy reduction: lets two products that are only added together share one reduction."""

from functools import reduce
from operator import add
from typing import Any

from ..ir.nodes import Function, Value
from .dead_code import drop_dead_code
from .rewriting import rewrite, users


def place_reductions(function: Function) -> Function:
    used_by = users(function)

    def is_private(value: Value, op: str) -> bool:
        """A value that is used elsewhere too must be reduced anyway."""
        return value.op == op and len(used_by[value]) == 1

    def terms(total: Any) -> list[Any]:
        return [t for arg in total.args for t in (terms(arg) if is_private(arg, "plus") else [arg])]

    def rule(node: Any) -> Value | None:
        if node.op != "plus" or (is_private(node, "plus") and used_by[node][0].op == "plus"):
            return None
        products = [term for term in terms(node) if is_private(term, "times")]
        if len(products) < 2 or not node.type.ring.is_lazy:
            return None
        pairs = list(zip(products[::2], products[1::2], strict=False))
        rest = [term for term in terms(node) if term not in products[: 2 * len(pairs)]]
        sums = (node.type.record(function.builder, "dot", *x.args, *y.args) for x, y in pairs)
        total: Value = reduce(add, [*rest, *sums]).named(node.label)
        return total

    return drop_dead_code(rewrite(function, rule))
