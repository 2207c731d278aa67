"""Inlines short formulas, and splits points into coordinates for the other passes to see."""

from typing import Any

from ..ir.elements import Place, Point, Stored
from ..ir.nodes import Buffer, Function, Node, Ref, Value
from .rewriting import rewrite, users

ARITHMETIC = {"plus", "minus", "negative", "times", "square", "scaled", "dot"}
MOVES = {"read", "part", "constant", "write", "comment"}
BUDGET = 2  # operations; the call of a longer formula costs less than its copies do


def inline_formulas(function: Function) -> Function:
    """A call stays if its point is passed on whole, as that would have to be packed again."""
    used_by = users(function)

    def rule(node: Node) -> Value | None:
        if not (isinstance(node, Stored) and node.op == "apply" and _is_formula(node.attr)):
            return None
        is_short = sum(inner.op in ARITHMETIC for inner in node.attr.program) <= BUDGET
        is_opened = not node.type.names or all(u.op in ("part", "write") for u in used_by[node])
        wanted = function.side_by_side or (is_short and is_opened)
        return _copy(node) if wanted and all(isinstance(a, Stored) for a in node.args) else None

    return rewrite(function, rule)


def unpack_points(function: Function) -> Function:
    """A packed point is written coordinate by coordinate, and stored only if a callee needs it."""
    b = function.builder

    def write(place: Place, point: Any) -> None:
        for part, coordinate in zip(place.parts, point.args, strict=True):
            part.value = coordinate

    def in_memory(operand: Any) -> Any:
        if not (isinstance(operand, Point) and operand.op == "pack"):
            return operand
        write(place := operand.type.array(b, operand.label or "point"), operand)
        return place.value

    def rule(node: Any) -> Value | bool | None:
        if node.op == "part" and node.args[0].op == "pack":
            coordinate: Stored = node.args[0].args[node.attr]
            return coordinate.named(node.label)
        if node.op == "write" and node.args[1].op == "pack":
            write(*node.args)
            return True
        node.args = tuple(map(in_memory, node.args))
        return None

    return rewrite(function, rule)


def _is_formula(callee: Function) -> bool:
    """Whether it only reads its operands, computes, and writes each coordinate of its result."""
    if not callee.program or any(node.op not in ARITHMETIC | MOVES for node in callee.program):
        return False
    result: Any = callee.params[0]
    reads = (node.args[0] for node in callee.program if node.op == "read")
    writes = [node.args[0] for node in callee.program if node.op == "write"]
    wanted = [(result, part.offset, part.type) for part in result.type.at(Ref(result)).parts]
    return [(place.buffer, place.offset, place.type) for place in writes] == wanted and all(
        place.buffer.role == "input" and place.buffer.size == place.type.size for place in reads
    )


def _copy(call: Stored) -> Value:
    b, callee = call.builder, call.attr
    given: dict[Buffer, Any] = dict(zip(callee.params[1:], call.args, strict=True))
    copies: dict[Any, Any] = {}
    results = []
    for node in callee.program:
        if node.op == "read":
            copies[node] = given[node.args[0].buffer]
        elif node.op == "write":
            results.append(copies[node.args[1]])
        elif node.op == "dot":  # the caller places its own reductions
            w, x, y, z = (copies[arg] for arg in node.args)
            copies[node] = w * x + y * z
        elif node.op != "comment":
            operands = (copies[arg] for arg in node.args)
            copies[node] = node.type.shared(b, node.op, *operands, attr=node.attr)
    result: Stored = call.type.pack(*results) if call.type.names else results[0]
    return result.named(call.label)
