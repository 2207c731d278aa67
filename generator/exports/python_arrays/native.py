"""Describes a compiled field to the array class: its parameters, layout and C functions."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Data = NDArray[Any]


@dataclass(frozen=True)
class Native:
    name: str  # of the field
    identity: str  # the same for two builds of one field
    characteristic: int
    degree: int
    modulus: int  # its coefficients as digits in base p, or 0 in a normal basis or a tower
    bits: int  # in characteristic 2, those that an element's integer may have
    byte_length: int  # of an element's encoding

    size: int  # of a C element, in bytes
    item_size: int  # of the integers that make it up
    base_size: int  # of a coefficient in GF(p)
    layout: str
    is_scaled: bool  # whether it is held in Montgomery's form
    is_mapped: bool  # whether it is held in another basis than that of its bytes

    function: Callable[..., object]  # takes a name, then addresses and counts; releases the GIL
    from_bytes: Callable[[bytes], Any]  # an element, from its encoding
    from_memory: Callable[[bytes], Any]  # an element, from the C's form of it
    memory_of: Callable[[object], bytes | None]  # the reverse; None for all but an element
    error: type[ValueError] = ValueError

    @property
    def dtype(self) -> np.dtype[Any]:
        """One item is one element, so numpy indexes and broadcasts them whatever their width."""
        return np.dtype(f"{'u' if self.size == self.item_size else 'V'}{self.size}")

    def stored(self, element: object) -> Data | None:
        memory = self.memory_of(element)
        return None if memory is None else np.frombuffer(memory, self.dtype).reshape(()).copy()

    def call(self, name: str, *arguments: Data | int) -> None:
        self.function(name, *[a if isinstance(a, int) else a.ctypes.data for a in arguments])
