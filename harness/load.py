"""Wraps a compiled library in Python objects. Python's own integers are not constant-time."""

from __future__ import annotations

import ctypes
import operator
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, overload

from fieldsmith.generator.algebra.gf2 import exponents
from fieldsmith.generator.errors import InputError
from fieldsmith.generator.exports.python import native_values, statement_values
from fieldsmith.generator.library.declarations import POINT_BYTES, Type
from fieldsmith.generator.library.variant import Variant
from fieldsmith.harness.toolchain.compiled import Compiled
from fieldsmith.harness.toolchain.compiler import native_toolchain
from fieldsmith.harness.toolchain.sources import Sources, generate

if TYPE_CHECKING:  # these need numpy, so they are imported on first use
    from numpy.typing import NDArray

    from fieldsmith.generator.exports.python_arrays.array import Array
    from fieldsmith.generator.exports.python_arrays.kernels import Kernels


@dataclass(frozen=True)
class Loaded:
    field: Field
    curve: Curve | None
    backend: str  # the target in use

    @cached_property
    def kernels(self) -> Kernels:
        from fieldsmith.generator.exports.python_arrays.kernels import Kernels

        return Kernels(self.field.array, statement_values(self.field._c.spec))


def load(variant: Variant) -> Loaded:
    compiled = Compiled(
        generate(variant, prove=False), native_toolchain("Python cannot load that code")
    )
    if not compiled.supported:
        raise InputError(f"this CPU supports none of the targets of {variant.label}")
    c = _Functions(ctypes.CDLL(str(compiled.shared_library())), compiled.sources)
    if c.call("selftest") != 1:
        raise RuntimeError(f"{variant.label} fails its self-test")
    return Loaded(Field(c), Curve(c) if variant.spec.curve else None, compiled.chosen)


class _Functions:
    def __init__(self, library: ctypes.CDLL, sources: Sources) -> None:
        self._library, self.spec = library, sources.variant.spec
        self.odd = self.spec.field.characteristic > 2
        self.interface = sources.interface

    def blank(self, struct: Type) -> ctypes.Array[Any]:
        return (ctypes.c_uint64 * -(-self.interface.size_of(struct) // 8))()

    def call(self, name: str, *arguments: object) -> int:
        return int(getattr(self._library, f"{self.interface.prefix}_{name}")(*arguments))

    @cached_property
    def array(self) -> type[Array]:
        return _array_class(self)


class _Value:
    """Immutable, and equal to another of the same field or curve with the same encoding."""

    def __init__(self, c: _Functions, data: ctypes.Array[Any]) -> None:
        self._c, self._data = c, data

    def _like(self, other: object) -> bool:
        return type(other) is type(self) and self._domain == other._domain

    @property
    def _domain(self) -> object:
        return self._c.spec.field

    def _apply(self, name: str, *arguments: object) -> Self:
        result = type(self._data)()
        self._c.call(name, result, *arguments)
        return type(self)(self._c, result)

    def __bytes__(self) -> bytes:
        raise NotImplementedError

    def __bool__(self) -> bool:
        return any(bytes(self))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, _Value):
            return NotImplemented  # an array answers for each of its elements
        return self._like(other) and self._equals(other)

    def _equals(self, other: Any) -> bool:
        return bytes(self) == bytes(other)

    def __hash__(self) -> int:
        return hash(bytes(self))

    def __repr__(self) -> str:
        return f"<{self._c.spec.name} {type(self).__name__.lower()} {bytes(self).hex()}>"


class Element(_Value):
    """Has +, -, *, /, ** with an integer, `int` and `bytes`."""

    def __bytes__(self) -> bytes:
        out = ctypes.create_string_buffer(self._c.spec.field.byte_length)
        self._c.call("fe_to_bytes", out, self._data)
        return out.raw

    def __int__(self) -> int:
        return int.from_bytes(bytes(self))

    def __add__(self, other: Element) -> Element:
        return self._binary("fe_add", other)

    def __sub__(self, other: Element) -> Element:
        return self._binary("fe_sub" if self._c.odd else "fe_add", other)

    def __neg__(self) -> Element:
        return self._apply("fe_neg", self._data) if self._c.odd else self

    def __mul__(self, other: Element) -> Element:
        return self._binary("fe_mul", other)

    def __truediv__(self, other: Element) -> Element:
        return self * other.inverse() if self._like(other) else NotImplemented

    def __pow__(self, exponent: int) -> Element:
        one = self._c.spec.field.written(1)
        base, power = self.inverse() if exponent < 0 else self, Field(self._c)(one)
        for bit in f"{abs(operator.index(exponent)):b}":
            power = power * power * base if bit == "1" else power * power
        return power

    def inverse(self) -> Element:
        if not self:
            raise ZeroDivisionError("zero has no inverse")
        return self._apply("fe_inv", self._data)

    def sqrt(self) -> Element:
        """Of two roots, the one whose lowest nonzero coefficient is even."""
        root = self._apply("fe_sqrt", self._data)
        if self and not root:
            raise InputError("the element is not a square")
        return root

    def _binary(self, name: str, other: Element) -> Element:
        if self._like(other) and other._c is not self._c:  # its words may be in another form
            other = Field(self._c)(bytes(other))
        return self._apply(name, self._data, other._data) if self._like(other) else NotImplemented


class Point(_Value):
    """Has +, -, * with an integer, and `bytes`, which is the uncompressed SEC 1 encoding."""

    def to_bytes(self, compressed: bool = False) -> bytes:
        out = ctypes.create_string_buffer(self._c.interface.sizes[POINT_BYTES])
        length = self._c.call("point_to_bytes", out, self._data, bool(compressed))
        return out.raw[:length]

    def __bytes__(self) -> bytes:
        return self.to_bytes()

    def __add__(self, other: Point) -> Point:
        if not self._like(other):
            return NotImplemented
        return self._apply("point_add", self._data, self._data_of(other))

    def __neg__(self) -> Point:
        return self._apply("point_neg", self._data)

    def __sub__(self, other: Point) -> Point:
        return self + -other if self._like(other) else NotImplemented

    def __mul__(self, scalar: int) -> Point:
        curve = self._c.spec.curve
        assert curve
        k = (operator.index(scalar) % curve.order).to_bytes(curve.scalar_bytes)
        return self._apply("point_mul", k, self._data)

    __rmul__ = __mul__

    def _equals(self, other: Any) -> bool:
        return bool(self._c.call("point_equal", self._data, self._data_of(other)))

    def _data_of(self, other: Point) -> ctypes.Array[Any]:
        """Another load of the curve may hold a point in another form."""
        if other._c is not self._c:
            other = Curve(self._c)(bytes(other)) if other else self * 0
        return other._data

    @property
    def _domain(self) -> object:
        return self._c.spec.field, self._c.spec.curve


def _octets(data: bytes | bytearray | memoryview) -> bytes:
    """Copies a buffer of bytes. Wider items are refused, as their byte order is the machine's."""
    if (view := memoryview(data)).format[-1] not in "Bbcs":
        raise TypeError(f"expected bytes, not a buffer of items of type {view.format!r}")
    return bytes(view)


class Field:
    def __init__(self, c: _Functions) -> None:
        self._c, self.degree = c, c.spec.field.degree

    @property
    def array(self) -> type[Array]:
        """The class of this field's arrays. It takes lists too, as elements."""
        return self._c.array

    @overload
    def __call__(self, value: int | bytes | Sequence[int]) -> Element: ...
    @overload
    def __call__(self, value: NDArray[Any] | Array) -> Array: ...
    def __call__(self, value: Any) -> Element | Array:
        """From big-endian bytes, the integer that they spell, or coefficients, constant first.

        In a normal basis, that of beta is first, and is the top bit of the integer.
        A numpy array of such integers gives an array.
        """
        if hasattr(value, "dtype") and value.ndim:
            return self.array(value)
        field = self._c.spec.field
        size, p = field.byte_length, field.characteristic
        if isinstance(value, bytes | bytearray | memoryview):
            if len(octets := _octets(value)) != size:
                raise InputError(f"an element has {size} bytes, not {len(octets)}")
            value = int.from_bytes(octets)
        elif isinstance(value, array | str):  # an array may hold bytes, words or coefficients
            raise TypeError(f"expected an integer, bytes or a list, not {type(value).__name__}")
        elif isinstance(value, Sequence):
            if len(value) > self.degree:
                raise InputError(f"an element has {self.degree} coefficients, not {len(value)}")
            if not self._c.odd and self._c.spec.binary.normal:
                value = [*value, *[0] * (self.degree - len(value))][::-1]
            if self._c.odd:
                at = list(range(0, 8 * size, 8 * size // self.degree))
            else:
                at = sorted(exponents(self._c.spec.binary.bits))
            value = sum(operator.index(c) % p << at[i] for i, c in enumerate(value))
        number, data = operator.index(value), self._c.blank(Type.ELEMENT)
        if number >> 8 * size or not self._c.call("fe_from_bytes", data, number.to_bytes(size)):
            if self._c.odd:
                raise InputError(f"an element has {self.degree} coefficients from 0 to {p - 1}")
            if (bits := self._c.spec.binary.bits) & bits + 1:
                raise InputError(f"an element has no bits but those of {bits:#x}")
            raise InputError(f"an element is at least 0 and below 2^{self.degree}")
        return Element(self._c, data)


def _array_class(c: _Functions) -> type[Array]:
    """Makes this field's array class, from the same base class as the Python export's."""
    from fieldsmith.generator.exports.python_arrays.array import Array
    from fieldsmith.generator.exports.python_arrays.native import Native

    field, size = Field(c), c.interface.size_of(Type.ELEMENT)

    def from_memory(memory: bytes) -> Element:
        data = c.blank(Type.ELEMENT)
        ctypes.memmove(data, memory, size)
        return Element(c, data)

    def memory_of(value: object) -> bytes | None:
        if not isinstance(value, Element) or value._domain != c.spec.field:
            return None
        return bytes((value if value._c is c else field(bytes(value)))._data)[:size]

    native = Native(
        **native_values(c.spec),
        function=lambda name, *numbers: c.call(name, *map(ctypes.c_void_p, numbers)),
        from_bytes=field,
        from_memory=from_memory,
        memory_of=memory_of,
        error=InputError,
    )

    class FieldArray(Array, native=native):
        __slots__ = ()

    return FieldArray


class Curve:
    def __init__(self, c: _Functions) -> None:
        curve, size = c.spec.curve, c.spec.field.byte_length
        assert curve
        self._c, self.order = c, curve.order
        x, y = map(c.spec.field.written, (curve.gx, curve.gy))
        self.generator = self(b"\4" + x.to_bytes(size) + y.to_bytes(size))

    def __call__(self, encoded: bytes) -> Point:
        """From SEC 1 bytes, which must give a point of the subgroup other than the identity."""
        data, encoded = self._c.blank(Type.POINT), _octets(encoded)
        if not self._c.call("point_from_bytes", data, encoded, ctypes.c_size_t(len(encoded))):
            raise InputError(f"these {len(encoded)} bytes are not a valid public point")
        return Point(self._c, data)
