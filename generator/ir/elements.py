"""Field elements and points as typed values, and the places that hold them.

A program computes on these as its mathematics does. Passes then choose the kernels and the memory.
Constants are folded, and equal operations shared, as they are recorded.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self

from .builder import Builder
from .nodes import WORD, Function, Operand, Ref, Shape, Value


class Ring(Protocol):
    """A field in one layout. `fields/field.py` has the rest of what it offers."""

    size: int  # of an element, in words
    alignment: int  # that suits an element, in words
    mask_shape: Shape

    @property
    def holding(self) -> Hashable:
        """Equal for two rings whose elements are the same in memory."""

    @property
    def is_lazy(self) -> bool:
        """Whether a sum of two products should be reduced once."""

    def combine(self, operator: str, x: int, y: int) -> int: ...

    def fixed(self, value: int) -> Ref: ...

    def scale(self, factor: int) -> Function | None: ...

    def kernel(self, op: str, attr: Any = None) -> Function: ...


@dataclass(frozen=True)
class Type:
    """One element of a ring, or with `names` the coordinates of a point, one after another."""

    ring: Ring
    system: str = ""
    names: tuple[str, ...] = ()

    @property
    def size(self) -> int:
        return self.ring.size * max(1, len(self.names))

    @property
    def element(self) -> Type:
        return Type(self.ring)

    def check(self, given: Type) -> None:
        if given is not self and given._key != self._key:
            raise TypeError(f"expected {self._key}, not {given._key}")

    @property
    def _key(self) -> Hashable:
        return self.system or "element", self.names, self.ring.holding

    # Places

    def at(self, ref: Ref) -> Place:
        return Place(ref.buffer, ref.offset, ref.index, type=self)

    def output(self, b: Builder, name: str = "r", count: int = 1) -> Place:
        """A parameter that the function may write and read. Count 0: the caller knows it."""
        return self._typed(b.output(name, count * self.size))

    def inputs(self, b: Builder, name: str, count: int = 0) -> Place:
        return self._typed(b.input(name, count * self.size))

    def array(self, b: Builder, name: str, count: int = 1) -> Place:
        return self._typed(b.local(name, count * self.size))

    def _typed(self, ref: Ref) -> Place:
        ref.buffer.type = self
        return self.at(ref)

    # Values

    def input(self, b: Builder, name: str) -> Any:
        return self.inputs(b, name, 1).value

    def constant(self, b: Builder, *values: int) -> Any:
        if self.names:
            return self.pack(*(self.element.constant(b, value) for value in values))
        return self.shared(b, "constant", attr=values[0])

    def pack(self, *parts: Element) -> Point:
        for part, _ in zip(parts, self.names, strict=True):
            self.element.check(part.type)
        point: Point = self.record(parts[0].builder, "pack", *parts)
        return point

    def made_by(self, function: Function, *given: Operand | int) -> Any:
        """What a function writes to its first parameter."""
        b = Function.builder_of(given)
        return self.record(b, "apply", *b.arguments(function, given, first=1), attr=function)

    def record(self, b: Builder, op: str, *args: Operand, attr: Any = None) -> Any:
        kind = Point if self.names else Element
        return b.append(kind(b, op, args, attr, Shape(self.size), True, "", self))

    def shared(self, b: Builder, op: str, *args: Operand, attr: Any = None) -> Any:
        return b.once((op, self, args, attr), lambda: self.record(b, op, *args, attr=attr))


@dataclass(eq=False, slots=True, repr=False)
class Stored(Value):
    """A value that will live in memory."""

    type: Type

    def named(self, name: str) -> Self:
        """Gives it a name for the C, unless it has one."""
        self.label = self.label or name
        return self


class Element(Stored):
    """A field element. An integer operand stands for the constant with that encoding."""

    __slots__ = ()

    def __add__(self, other: Value | int) -> Element:
        x, y = self._operands(other)
        if x.op == "constant" == y.op:
            return x._constant(x.type.ring.combine("+", x.attr, y.attr))
        return y if x.is_constant(0) else x if y.is_constant(0) else x._make("plus", x, y)

    def __sub__(self, other: Value | int) -> Element:
        x, y = self._operands(other)
        if x.op == "constant" == y.op:
            return x._constant(x.type.ring.combine("-", x.attr, y.attr))
        if x.type.ring.combine("+", 1, 1) == 0:
            return x + y
        if x.is_constant(0):
            return x._make("negative", y)
        return x if y.is_constant(0) else x._make("minus", x, y)

    def __neg__(self) -> Element:
        return self._constant(0) - self

    def __mul__(self, other: Value | int) -> Element:
        x, y = self._operands(other)
        if y.op == "constant":
            x, y = y, x
        if y.op == "constant":
            return x._constant(x.type.ring.combine("*", x.attr, y.attr))
        if x.is_constant(0) or x.is_constant(1):
            return y if x.attr else x
        if x.op == "constant" and x.type.ring.scale(x.attr):
            return x._make("scaled", y, attr=x.attr)
        return x._make("times", x, y)

    def __pow__(self, exponent: int) -> Element:
        if self.op == "constant":
            return self._constant(self.type.ring.combine("^", self.attr, exponent))
        if exponent == 1:
            return self
        square = self._make("square", self ** (exponent // 2))
        return square * self if exponent % 2 else square

    def is_constant(self, value: int) -> bool:
        return self.op == "constant" and self.attr == value

    def vanishes(self) -> Value:
        """A mask for each lane: whether it is 0."""
        mask: Value = self.type.ring.kernel("vanishes")(self)
        return mask

    def _operands(self, other: Value | int) -> tuple[Element, Element]:
        if isinstance(other, int):
            return self, self._constant(other)
        if not isinstance(other, Element):
            raise TypeError("expected an element")
        self.type.check(other.type)
        return self, other

    def _constant(self, value: int) -> Element:
        constant: Element = self.type.constant(self.builder, value)
        return constant

    def _make(self, op: str, *args: Value, attr: Any = None) -> Element:
        made: Element = self.type.shared(self.builder, op, *args, attr=attr)
        return made


class Point(Stored):
    """A point, which acts as the sequence of its coordinates."""

    __slots__ = ()

    def __getitem__(self, i: int) -> Element:
        i = range(len(self.type.names))[i]
        part: Element = self.type.element.shared(self.builder, "part", self, attr=i)
        return part

    def __iter__(self) -> Iterator[Element]:
        return (self[i] for i in range(len(self.type.names)))


def choose(mask: Value, if_set: Any, if_clear: Any) -> Any:
    """One of two elements or points, in each lane."""
    kind = if_set.type
    kind.check(if_clear.type)
    if kind.names:
        return kind.pack(*(choose(mask, *pair) for pair in zip(if_set, if_clear, strict=True)))
    return kind.record(mask.builder, "choose", _for_lanes(mask, kind), if_set, if_clear)


def lane(kind: Type, wide: Element, index: int) -> Element:
    """The element in one lane of a wide element."""
    element: Element = kind.shared(wide.builder, "lane", wide, attr=index)
    return element


def side_by_side(kind: Type, elements: Sequence[Element]) -> Element:
    """The wide element that has these in its lanes."""
    wide: Element = kind.record(elements[0].builder, "lanes", *elements)
    return wide


def swap(mask: Value, first: Place, second: Place) -> None:
    """Swaps two places, in each lane where the mask is set."""
    first.type.check(second.type)
    mask.builder.effect("swap", first, second, _for_lanes(mask, first.type))


def _for_lanes(mask: Value, kind: Type) -> Value:
    return (
        mask.convert("splat", kind.ring.mask_shape)
        if mask.shape == WORD != kind.ring.mask_shape
        else mask
    )


@dataclass(eq=False, kw_only=True)
class Place(Ref):
    """Memory that holds a value of a type, or an array of them. Loops carry values in places.

    Two places either coincide or lie apart, as whole elements or points.
    """

    type: Type
    within: int = 0  # its offset in the point that it is a coordinate of

    @property
    def value(self) -> Any:
        assert self.buffer.builder, "a table is read through `get`"
        return self.get(self.buffer.builder)

    @value.setter
    def value(self, value: Stored) -> None:
        self.type.check(value.type)
        assert self.buffer.role not in ("input", "table"), f"{self.buffer.name} is read-only"
        value.builder.effect("write", self, value)

    def get(self, b: Builder) -> Any:
        return self.type.record(b, "read", self)

    def update(self, point: Point) -> None:
        """Writes only the first coordinates, for a formula that gives no more."""
        assert self.type.names[: len(point.type.names)] == point.type.names
        point.type.at(self).value = point

    def item(self, i: Value | int) -> Place:
        return self.type.at(self + i * self.type.size)

    def __getitem__(self, i: Value | int) -> Any:
        return self.item(i).get(i.builder) if isinstance(i, Value) else self.item(i).value

    def __setitem__(self, i: Value | int, value: Stored) -> None:
        self.item(i).value = value

    @property
    def parts(self) -> list[Place]:
        starts = range(0, self.type.size, self.type.ring.size)
        element = self.type.element
        return [
            Place(self.buffer, self.offset + at, self.index, type=element, within=self.within + at)
            for at in starts
        ]
