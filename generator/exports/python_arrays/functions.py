"""Makes numpy's ufuncs and functions work on field arrays.

Those that are not handled here raise TypeError, and never see the array's integers.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from .array import Array

# The method for an array on the left, and that for one on the right.
_BINARY = {
    "add": ("__add__", "__radd__"),
    "subtract": ("__sub__", "__rsub__"),
    "multiply": ("__mul__", "__rmul__"),
    "divide": ("__truediv__", "__rtruediv__"),
    "matmul": ("__matmul__", "__rmatmul__"),
    "power": ("__pow__", ""),
    "equal": ("__eq__", "__eq__"),
    "not_equal": ("__ne__", "__ne__"),
}
_POWERS = {"positive": 1, "square": 2, "reciprocal": -1}
_FOLDS = {"add": "sum", "multiply": "prod"}
_MOVES = {"copy", "reshape", "ravel", "transpose", "flip", "roll", "tile", "repeat", "broadcast_to"}
_JOINS = {"concatenate", "stack", "vstack", "hstack"}


def ufunc(array: Array, ufunc: np.ufunc, method: str, inputs: Any, options: Any) -> Any:
    name = ufunc.__name__
    if method == "reduce" and name in _FOLDS and options.keys() <= {"axis"}:
        return getattr(array, _FOLDS[name])(options.get("axis", 0))
    if method != "__call__" or options:
        return NotImplemented
    if name in _POWERS:
        return array ** _POWERS[name]
    if name == "negative":
        return -array
    side = int(inputs[0] is not array)
    if name in _BINARY and _BINARY[name][side]:
        return getattr(array, _BINARY[name][side])(inputs[1 - side])
    return NotImplemented


def function(array: Array, function: Callable[..., Any], args: Any, options: Any) -> Any:
    name = function.__name__
    if not args or options.keys() - {"axis", "axes", "shape", "shift", "reps", "repeats"}:
        return NotImplemented
    first, *rest = args
    if name in ("sum", "prod") and first is array:
        return getattr(array, name)(*rest, **options)
    if name == "dot" and len(rest) == 1:
        return array._of(array._operand(first)).dot(*rest)
    if name == "array_equal":
        other = rest[0] if first is array else first
        return array.shape == np.shape(other) and bool(np.all(array == other))
    if name in ("shape", "ndim", "size"):
        return function(array._data, *rest, **options)
    if name in _MOVES and first is array:
        return array._of(np.asarray(function(array._data, *rest, **options)))
    if name in _JOINS and len(rest) < 2:
        return array._of(function([array._operand(each) for each in first], *rest, **options))
    return NotImplemented
