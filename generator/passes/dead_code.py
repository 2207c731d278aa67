"""Dead code elimination. It also drops the comments that are left with nothing to describe."""

from ..ir.nodes import Function, Node, Value, Variable, inputs, outputs, trip_count, walk


def drop_dead_code(function: Function) -> Function:
    read: set[Value | Variable] | None = None
    # Dropping the last reader of a variable frees what was stored in it.
    while read != (read := {node.attr for node in walk(function.body) if node.op == "get"}):
        function.body = _prune(function.body, set(read))
    return function


def _prune(body: list[Node], live: set[Value | Variable]) -> list[Node]:
    kept: list[Node] = []
    for node in reversed(body):
        if isinstance(node, Value):
            needed = node in live or bool(outputs(node))
        elif node.op in ("loop", "when"):
            node.body = _prune(node.body, live)
            needed = bool(node.body) and trip_count(node) != 0
        elif node.op == "comment":
            needed = bool(kept) and kept[-1].op != "comment"
        else:
            needed = node.op != "set" or node.attr in live
        if needed:
            live.update(inputs(node))
            kept.append(node)
    return kept[::-1]
