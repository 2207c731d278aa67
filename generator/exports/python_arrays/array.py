"""The array class. Its operators follow those of the galois package."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from . import functions
from .codec import Codec
from .loops import Loops
from .native import Data, Native
from .reading import elements, has_field, integers

if TYPE_CHECKING:
    from typing_extensions import Self


class Array:
    """Elements of one field, with + - * / ** @ and ==, which broadcast as numpy's do."""

    __slots__ = ("_data",)
    _data: Data
    _codec: ClassVar[Codec]
    _loops: ClassVar[Loops]

    def __init_subclass__(cls, native: Native | None = None) -> None:
        if native:
            cls._loops = Loops(native)
            cls._codec = Codec(cls._loops)

    def __init__(self, values: object, *, copy: bool = True) -> None:
        """From integers or elements. With `copy=False` it shares their memory, or raises."""
        data = elements(self._codec, values)
        source = getattr(values, "_data", values)
        is_shared = not isinstance(source, (list, tuple)) and np.may_share_memory(data, source)
        if not copy and not is_shared and data.size:
            codec = self._codec
            why = f"takes an array of {codec.dtype}" if codec.is_plain else "needs another layout"
            raise ValueError(f"copy=False {why}: these values must be converted")
        self._data = data.copy() if copy and (is_shared or not data.size) else data

    @classmethod
    def from_bytes(cls, data: Any) -> Self:
        """From encodings: one after another in bytes, or on the last axis of an array of uint8."""
        length, error = cls._codec.length, cls._codec.native.error
        if isinstance(data, (bytes, bytearray)):
            data = memoryview(data)
        octets = integers(data)
        if octets.dtype != np.uint8:
            raise TypeError(f"expected bytes, not items of type {octets.dtype}")
        if isinstance(data, memoryview) and data.ndim == 1 and not octets.size % length:
            octets = octets.reshape(-1, length)
        if octets.shape[-1:] != (length,):
            raise error(f"an element has {length} bytes, which the shape {octets.shape} lacks")
        return cls._of(cls._codec.from_bytes(octets))

    def to_bytes(self) -> Data:
        """Each element's big-endian encoding, on a new last axis of uint8."""
        return self._codec.to_bytes(self._data)

    @classmethod
    def from_coefficients(cls, values: object) -> Self:
        """From coefficients on the last axis, constant term first. Odd characteristic only."""
        given, native = integers(values), cls._odd_codec().native
        if given.shape[-1:] != (native.degree,):
            raise native.error(
                f"the last axis of {given.shape} must be the degree, {native.degree}"
            )
        return cls._of(cls._codec.from_coefficients(given))

    def coefficients(self) -> Data:
        return self._odd_codec().to_coefficients(self._data)

    @property
    def shape(self) -> tuple[int, ...]:
        return self._data.shape

    @property
    def ndim(self) -> int:
        return self._data.ndim

    @property
    def size(self) -> int:
        return self._data.size

    @property
    def dtype(self) -> np.dtype[Any]:
        """The dtype of `np.asarray(self)`."""
        return self._codec.dtype

    @property
    def T(self) -> Self:
        return self._of(self._data.T)

    def reshape(self, *shape: Any) -> Self:
        return self._of(self._data.reshape(*shape))

    def copy(self) -> Self:
        return self._of(self._data.copy())

    def tolist(self) -> Any:
        """The elements as nested lists of integers."""
        return np.asarray(self).tolist()

    def inverse(self) -> Self:
        return self._of(self._loops.reciprocal(self._data))

    def sum(self, axis: int | tuple[int, ...] | None = None) -> Any:
        return self._fold(axis, is_product=False)

    def prod(self, axis: int | tuple[int, ...] | None = None) -> Any:
        return self._fold(axis, is_product=True)

    def dot(self, other: object) -> Any:
        """The product of scalars, vectors or matrices, as `np.dot` has it."""
        dimensions = self.ndim, getattr(other, "ndim", 0)
        if max(dimensions) > 2:
            raise ValueError("dot takes at most two dimensions; @ takes stacks of matrices")
        return self @ other if min(dimensions) else self * other

    def __len__(self) -> int:
        return len(self._data)

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, key: Any) -> Any:
        return self._result(np.asarray(self._data[key]))

    def __setitem__(self, key: Any, values: object) -> None:
        # With some keys, numpy does not notice that the two sides overlap.
        data = elements(self._codec, values)
        self._data[key] = data.copy() if np.may_share_memory(data, self._data) else data

    def __add__(self, other: object) -> Self:
        return self._binary(self._loops.add, self, other)

    def __radd__(self, other: object) -> Self:
        return self._binary(self._loops.add, other, self)

    def __iadd__(self, other: object) -> Self:
        return self._binary(self._loops.add, self, other, self)

    def __sub__(self, other: object) -> Self:
        return self._binary(self._loops.subtract, self, other)

    def __rsub__(self, other: object) -> Self:
        return self._binary(self._loops.subtract, other, self)

    def __isub__(self, other: object) -> Self:
        return self._binary(self._loops.subtract, self, other, self)

    def __mul__(self, other: object) -> Self:
        """An integer counts additions, as in galois: it is not the element with those bits."""
        return self._binary(self._loops.multiply, self, self._factor(other))

    __rmul__ = __mul__

    def __imul__(self, other: object) -> Self:
        return self._binary(self._loops.multiply, self, self._factor(other), self)

    def __truediv__(self, other: object) -> Self:
        return self._binary(self._loops.divide, self, other)

    def __rtruediv__(self, other: object) -> Self:
        return self._binary(self._loops.divide, other, self)

    def __itruediv__(self, other: object) -> Self:
        return self._binary(self._loops.divide, self, other, self)

    def __neg__(self) -> Self:
        return self._of(self._loops.subtract(np.zeros((), self._loops.dtype), self._data))

    def __pos__(self) -> Self:
        return self.copy()

    def __pow__(self, exponents: object) -> Self:
        return self._of(self._loops.power(self._data, integers(exponents)))

    def __ipow__(self, exponents: object) -> Self:
        self[...] = self**exponents
        return self

    def __matmul__(self, other: object) -> Any:
        return self._result(self._loops.matmul(self._data, self._operand(other)))

    def __rmatmul__(self, other: object) -> Any:
        return self._result(self._loops.matmul(self._operand(other), self._data))

    def __imatmul__(self, other: object) -> Self:
        product = self._loops.matmul(self._data, self._operand(other))
        if product.shape != self.shape:
            raise ValueError(f"a result of shape {product.shape} does not fit {self.shape}")
        self._data[...] = product
        return self

    def __ne__(self, other: object) -> Any:
        """Integers are compared with those of `np.asarray(self)`."""
        if isinstance(other, (int, np.integer, np.ndarray)) and not has_field(other):
            return np.asarray(self) != integers(other)
        if other is None or isinstance(other, str):
            return True
        return self._loops.differ(self._data, elements(self._codec, other))[()]

    def __eq__(self, other: object) -> Any:
        return np.logical_not(self != other)

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __int__(self) -> int:
        return int(np.asarray(self))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Data:
        if copy is False and not self._codec.is_plain:
            raise ValueError("these elements are not stored as their integers, so they need a copy")
        values = self._codec.to_integers(self._data)
        may_wrap = dtype is not None and np.dtype(dtype).kind in "iu"
        if may_wrap and np.any(values > np.iinfo(dtype).max):
            raise ValueError(f"an element does not fit {np.dtype(dtype)}")
        return np.array(values, dtype, copy=copy)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        return functions.ufunc(self, ufunc, method, inputs, options)

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        return functions.function(self, function, args, options)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_bytes, (self.to_bytes(),)

    def __repr__(self) -> str:
        start = f"{type(self).__name__}("
        values = np.array2string(np.asarray(self), separator=", ", prefix=start)
        return f"{start}{values}, over {self._codec.native.name})"

    @classmethod
    def _of(cls, data: Data) -> Self:
        array = object.__new__(cls)
        array._data = data
        return array

    @classmethod
    def _result(cls, data: Data) -> Any:
        """An array, or a single element if no axis is left."""
        return cls._of(data) if data.ndim else cls._codec.native.from_memory(data.tobytes())

    @classmethod
    def _odd_codec(cls) -> Codec:
        if not cls._codec.is_odd:
            raise TypeError("in characteristic 2, the coefficients are the bits of the integers")
        return cls._codec

    @classmethod
    def _operand(cls, value: object) -> Data:
        if has_field(value):
            return elements(cls._codec, value)
        if (single := cls._codec.native.stored(value)) is None:
            name, kind = cls._codec.native.name, type(value).__name__
            raise TypeError(f"expected an array or an element of {name}, not {kind}")
        return single

    def _factor(self, value: object) -> object:
        if isinstance(value, (int, np.integer, np.ndarray)) and not has_field(value):
            return self._of(self._codec.embedded(integers(value)))
        return value

    def _binary(
        self, loop: Callable[..., Data], a: object, b: object, out: Self | None = None
    ) -> Self:
        result = loop(self._operand(a), self._operand(b), None if out is None else out._data)
        return self._of(result) if out is None else out

    def _fold(self, axis: int | tuple[int, ...] | None, is_product: bool) -> Any:
        axes = tuple(range(self.ndim)) if axis is None else normalize_axis_tuple(axis, self.ndim)
        return self._result(self._loops.fold(self._data, axes, is_product))
