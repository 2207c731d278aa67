"""Helpers for passes: replacing nodes, and finding the users of each value."""

from collections import defaultdict
from collections.abc import Callable

from ..ir.nodes import Effect, Function, Node, Value, inputs, walk


def rewrite(function: Function, rule: Callable[[Node], Value | bool | None]) -> Function:
    """Offers each node to `rule`, which may record others in its place.

    The rule gives the value that stands for the node, True to drop it, or None to keep it.
    """
    b, replaced = function.builder, dict[object, Value]()

    def visit(body: list[Node]) -> list[Node]:
        with b.recording() as rewritten:
            for node in body:
                node.args = tuple([replaced.get(arg, arg) for arg in node.args])
                if isinstance(node, Effect) and node.body:
                    node.body = visit(node.body)
                if (outcome := rule(node)) is None:
                    rewritten.append(node)
                elif isinstance(outcome, Value):
                    replaced[node] = outcome
        return rewritten

    function.body = visit(function.body)
    return function


def users(function: Function) -> dict[Value, list[Node]]:
    found = defaultdict(list)
    for node in walk(function.body):
        for value in inputs(node):
            found[value].append(node)
    return found
