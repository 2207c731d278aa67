"""Reads what a caller gives as elements or as integers, and refuses what could be misread."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from .codec import Codec
from .native import Data


def has_field(values: object) -> bool:
    """Whether it is an array of fieldsmith's, from any package, or one of galois's."""
    return hasattr(values, "_codec") or hasattr(type(values), "irreducible_poly")


def integers(values: Any, number: Callable[[Any], int] = operator.index) -> Data:
    """The values as an array of one of numpy's integer types, or else of Python's integers."""
    if has_field(values) or hasattr(values, "mask"):
        raise TypeError(f"expected plain integers, not {type(values).__name__}")
    if isinstance(values, (bytes, bytearray)):
        raise TypeError("bytes may hold integers or encodings: use np.frombuffer or from_bytes")
    # Left to itself, numpy turns some lists of large integers into floats.
    found = np.asarray(values, object if isinstance(values, (int, list, tuple)) else None)
    if found.dtype == object:
        return np.array([number(value) for value in found.flat], object).reshape(found.shape)
    if found.dtype.kind not in "iu":
        raise TypeError(f"expected integers, not {found.dtype}")
    return found


def elements(codec: Codec, values: Any) -> Data:
    """The values as the C stores them. The result may share memory with `values`."""
    native = codec.native
    if (single := native.stored(values)) is not None:
        return single
    if hasattr(values, "_codec"):
        return _from_array(codec, values._codec, values._data)
    if has_field(values):
        return _from_galois(codec, values)
    if isinstance(values, (list, tuple)) and not all(type(value) is int for value in values):
        return np.stack([elements(codec, value) for value in values])

    def number(value: Any) -> int:
        return operator.index(value) if native.memory_of(value) is None else int(value)

    return codec.from_integers(integers(values, number))


def _from_array(codec: Codec, own: Codec, data: Data) -> Data:
    if own is codec:
        return data
    if own.native.identity != codec.native.identity:
        raise TypeError(f"arrays over {codec.native.name} and {own.native.name} do not mix")
    return codec.from_bytes(own.to_bytes(data))  # its layout may be another


def _from_galois(codec: Codec, values: Any) -> Data:
    native, field = codec.native, type(values)
    if (field.characteristic, field.degree) != (native.characteristic, native.degree) or (
        native.degree > 1 and int(field.irreducible_poly) != native.modulus
    ):
        theirs = f"{field.name} with {field.irreducible_poly}"
        raise TypeError(f"arrays over {native.name} and {theirs} do not mix")
    if codec.is_odd and native.degree > 1:  # its integers are in base p, where ours spell bytes
        return codec.from_coefficients(integers(np.asarray(values.vector()))[..., ::-1])
    return codec.from_integers(integers(np.asarray(values)))
