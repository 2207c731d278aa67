"""Rewrites applied as each operation is recorded, and the removal of unused ones."""

from typing import Any, cast

from .nodes import Node, Ref, Shape, Value, Variable, inputs, trip_count, walk
from .semantics import evaluate

COMMUTATIVE = {"xor", "and", "or", "add", "mul"}


def simplify(op: str, shape: Shape, args: tuple[Value, ...], attr: Any) -> Value | None:
    """A simpler value with the same meaning, if there is one."""
    a, b = args[0], args[-1]
    if a.op == "const" and all(arg.op == "const" for arg in args):
        return a.builder.const(evaluate(op, attr, shape, [arg.attr for arg in args]), shape)
    if op in COMMUTATIVE and a.op == "const":
        return b.apply(op, a)
    if op in ("shl", "shr", "sar") and attr == 0:
        return a
    if op == "xor" and a is b:
        return a.builder.const(0, shape)
    if op == "clmul":
        return _simplify_clmul(a, b, attr)
    if op == "mul32" and (bare := tuple(map(_without_low_mask, args))) != args:
        return bare[0].apply(op, bare[1])
    if b.op != "const":
        return None
    if b.is_zero and op in COMMUTATIVE | {"sub"}:
        return b if op in ("and", "mul") else a
    if (op, set(b.attr)) in (("and", {shape.ones}), ("mul", {1})):
        return a
    if op == "and" == a.op and (inner := cast(Value, a.args[1])).op == "const":
        return cast(Value, a.args[0]) & (inner & b)
    if op == "pick" and b.attr == tuple(range(shape.words)):
        return a
    return None


def _without_low_mask(value: Value) -> Value:
    """For an operation that reads only the low half."""
    if value.op != "and":
        return value
    whole, mask = cast(tuple[Value, Value], value.args)
    return whole if mask.op == "const" and set(mask.attr) == {0xFFFFFFFF} else value


def _simplify_clmul(a: Value, b: Value, halves: int) -> Value | None:
    """The instruction selects its own words, so shuffles that only move them are dropped."""
    if a.is_zero or b.is_zero:
        return a if a.is_zero else b
    (x, i), (y, j) = _origin(a, halves & 1), _origin(b, halves >> 4)
    return None if x is a and y is b else x.apply("clmul", y, attr=i | j << 4)


def _origin(value: Value, half: int) -> tuple[Value, int]:
    if value.op in ("unpack_low", "unpack_high"):
        return cast(Value, value.args[half]), int(value.op == "unpack_high")
    if value.op == "align" and value.attr == 8:
        return cast(Value, value.args[1 - half]), 1 - half
    return value, half


def without_dead_code(body: list[Node]) -> list[Node]:
    """Drops what no effect needs, and the comments that then describe nothing."""
    count = None
    while len(nodes := walk(body)) != count:
        body, count = _prune(body, {node.attr for node in nodes if node.op == "get"}), len(nodes)
    return body


def _prune(body: list[Node], live: set[Value | Variable]) -> list[Node]:
    kept: list[Node] = []
    for node in reversed(body):
        if isinstance(node, Value):
            needed = node in live or (
                node.op == "call" and any(isinstance(a, Ref) for a in node.args)
            )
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
