"""Peephole rules for single operations. Each takes the attribute and the operands."""

from typing import cast

from .nodes import Value


def xor(_: None, a: Value, b: Value) -> Value | None:
    return a.builder.const(0, a.shape) if a is b else None


def masks(_: None, a: Value, b: Value) -> Value | None:
    """Two constant masks become one."""
    if a.op == "and" and b.op == "const" == (inner := cast(Value, a.args[1])).op:
        return cast(Value, a.args[0]) & (inner & b)
    return None


def mul32(_: None, a: Value, b: Value) -> Value | None:
    """It reads only the low halves, so masks that keep just those are dropped."""
    x, y = _without_low_mask(a), _without_low_mask(b)
    return None if x is a and y is b else x.apply("mul32", y)


def clmul(halves: int, a: Value, b: Value) -> Value | None:
    """The instruction selects its own words, so shuffles that only move them are dropped."""
    if a.is_zero or b.is_zero:
        return a if a.is_zero else b
    (x, i), (y, j) = _origin(a, halves & 1), _origin(b, halves >> 4)
    return None if x is a and y is b else x.apply("clmul", y, attr=i | j << 4)


def pick(_: None, a: Value, lanes: Value) -> Value | None:
    return a if lanes.op == "const" and lanes.attr == tuple(range(a.shape.words)) else None


def _without_low_mask(value: Value) -> Value:
    if value.op != "and":
        return value
    whole, mask = cast(tuple[Value, Value], value.args)
    return whole if mask.is_all(0xFFFFFFFF) else value


def _origin(value: Value, half: int) -> tuple[Value, int]:
    if value.op in ("unpack_low", "unpack_high"):
        return cast(Value, value.args[half]), int(value.op == "unpack_high")
    if value.op == "align" and value.attr == 8:
        return cast(Value, value.args[1 - half]), 1 - half
    return value, half
