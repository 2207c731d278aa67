"""A user's own kernels, as functions on arrays."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from .array import Array
from .native import Data
from .reading import elements, integers


class Operand(NamedTuple):
    name: str
    is_array: bool
    in_base: bool


class Kernel:
    """Takes the operands in the order in which they first appear, or by name.

    A map writes to the array that is given under its result's name, and else to a new one.
    """

    def __init__(
        self,
        array: type[Array],
        name: str,
        text: str,
        operands: Sequence[tuple[str, bool, bool]],  # the result first
        reads_result: bool,
    ) -> None:
        self._array, self._name, self._text, self._reads_result = array, name, text, reads_result
        self._result, *self._inputs = (Operand(*operand) for operand in operands)

    def __call__(self, /, *ordered: object, **named: object) -> Any:
        array, names = self._array, [operand.name for operand in self._inputs]
        target = named.pop(self._result.name, None) if self._result.is_array else None
        if len(ordered) > len(names) or named.keys() != set(names[len(ordered) :]):
            raise TypeError(f"the operands of {self._name} are ({', '.join(names)})")
        given = dict(zip(names, ordered), **named)
        operands = [self._read(operand, given[operand.name]) for operand in self._inputs]
        fixed = tuple(i for i, operand in enumerate(self._inputs) if not operand.is_array)
        if not self._result.is_array:
            return array._result(array._loops.total(self._name, *operands, fixed=fixed))
        if target is None and (self._reads_result or len(fixed) == len(operands)):
            raise TypeError(f"{self._name} needs the array to write to, as {self._result.name}=")
        out = None if target is None else array(target, copy=False)._data
        return array._of(array._loops.run(self._name, *operands, fixed=fixed, out=out))

    def _read(self, operand: Operand, value: Any) -> Data:
        codec = self._array._codec
        data = codec.from_base(integers(value)) if operand.in_base else elements(codec, value)
        if data.ndim and not operand.is_array:
            raise TypeError(f"{operand.name} is one element, not an array of {np.shape(data)}")
        return data

    def __repr__(self) -> str:
        return f"<kernel {self._name}: {self._text}>"


class Kernels:
    """Each is an attribute, and an item too, as its name may be a keyword."""

    def __init__(self, array: type[Array], statements: Mapping[str, Any]) -> None:
        vars(self).update({name: Kernel(array, name, *own) for name, own in statements.items()})

    def __getattr__(self, name: str) -> Kernel:
        raise AttributeError(f"there is no kernel {name}; there are: {', '.join(self) or 'none'}")

    def __getitem__(self, name: str) -> Kernel:
        kernel: Kernel = vars(self)[name]
        return kernel

    def __iter__(self) -> Iterator[str]:
        return iter(vars(self))
