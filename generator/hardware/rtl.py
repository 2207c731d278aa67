"""A small register-transfer language: signals and modules, before they are printed as Verilog.

Every signal has a width, and operands must agree in it. All registers share the clock `clk`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from operator import or_, xor
from typing import Any, NamedTuple


@dataclass(frozen=True)
class Signal:
    op: str
    width: int
    args: tuple[Signal, ...] = ()
    attr: Any = None  # a name, a constant's value, or the first bit of a slice

    def __xor__(self, other: Signal | int) -> Signal:
        return self._binary("xor", other)

    def __and__(self, other: Signal | int) -> Signal:
        return self._binary("and", other)

    def __or__(self, other: Signal | int) -> Signal:
        return self._binary("or", other)

    def __add__(self, other: Signal | int) -> Signal:
        return self._binary("add", other)

    def __sub__(self, other: Signal | int) -> Signal:
        return self._binary("subtract", other)

    def __mul__(self, other: Signal | int) -> Signal:
        return self._binary("multiply", other)

    def __invert__(self) -> Signal:
        return Signal("not", self.width, (self,))

    def __neg__(self) -> Signal:
        return Signal("negate", self.width, (self,))

    def __getitem__(self, bits: int | slice) -> Signal:
        """A bit or a slice, with the lowest bit at 0. Only a named signal can be sliced."""
        taken = range(self.width)[
            bits if isinstance(bits, slice) else slice(bits, bits + 1 or None)
        ]
        if len(taken) == self.width:
            return self
        if self.op == "slice":
            return self.args[0][self.attr + taken.start : self.attr + taken.stop]
        assert self.op == "name" and taken
        return Signal("slice", len(taken), (self,), taken.start)

    def __bool__(self) -> bool:
        raise TypeError("a signal has no value yet; use choose")

    def equals(self, other: Signal | int) -> Signal:
        return self._binary("equal", other, 1)

    def below(self, other: Signal | int) -> Signal:
        """Compares as unsigned numbers."""
        return self._binary("below", other, 1)

    def choose(self, chosen: Signal, other: Signal | int) -> Signal:
        assert self.width == 1
        return Signal("choose", chosen.width, (self, chosen, chosen.like(other)))

    def parity(self) -> Signal:
        return Signal("parity", 1, (self,)) if self.width > 1 else self

    def repeated(self, count: int) -> Signal:
        return Signal("repeat", self.width * count, (self,), count) if count > 1 else self

    def widened(self, width: int) -> Signal:
        return joined([self, constant(0, width - self.width)])

    def like(self, value: Signal | int) -> Signal:
        signal = constant(value, self.width) if isinstance(value, int) else value
        assert signal.width == self.width
        return signal

    def _binary(self, op: str, other: Signal | int, width: int = 0) -> Signal:
        return Signal(op, width or self.width, (self, self.like(other)))


def constant(value: int, width: int) -> Signal:
    return Signal("constant", width, attr=value % (1 << width))


def joined(parts: Iterable[Signal]) -> Signal:
    """The concatenation, with the first part in the lowest bits."""
    kept = tuple(part for part in parts if part.width)
    return Signal("join", sum(part.width for part in kept), kept) if kept[1:] else kept[0]


def balanced(combine: Callable[[Signal, Signal], Signal], terms: Sequence[Signal]) -> Signal:
    half = len(terms) // 2
    if not half:
        return terms[0]
    return combine(balanced(combine, terms[:half]), balanced(combine, terms[half:]))


def any_of(conditions: Iterable[Signal]) -> Signal:
    return balanced(or_, list(conditions))


def one_of(cases: Iterable[tuple[Signal, Signal]]) -> Signal:
    """The value whose condition holds, or 0. At most one may hold."""
    grouped = by_value(cases).items()
    return any_of(any_of(conditions).repeated(v.width) & v for v, conditions in grouped)


def by_value(cases: Iterable[tuple[Signal, Signal]]) -> dict[Signal, list[Signal]]:
    grouped: dict[Signal, list[Signal]] = {}
    for condition, value in cases:
        grouped.setdefault(value, []).append(condition)
    return grouped


def indexed(index: Signal, options: Sequence[Signal]) -> Signal:
    """A multiplexer: `options[index]`."""
    if len(options) == 1:
        return options[0]
    bit = (len(options) - 1).bit_length() - 1
    low, high = options[: 1 << bit], options[1 << bit :]
    return index[bit].choose(indexed(index, high), indexed(index, low))


def overlaid(terms: Sequence[tuple[int, Signal]]) -> Signal:
    """The XOR of signals that each start at some bit, with gates only where they overlap."""
    cuts = sorted({end for at, term in terms for end in (at, at + term.width)})
    return joined(
        balanced(xor, [x[low - at : high - at] for at, x in terms if at <= low < at + x.width])
        for low, high in pairwise(cuts)
    )


class Note(NamedTuple):
    text: str


class Assignment(NamedTuple):
    wire: Signal
    value: Signal


class Instance(NamedTuple):
    module: Module
    name: str
    ports: dict[str, Signal]


@dataclass(frozen=True)
class Memory:
    name: str
    width: int
    depth: int

    def __getitem__(self, address: Signal) -> Signal:
        assert address.width == bits_for(self.depth - 1)
        return Signal("read", self.width, (address,), self.name)


def bits_for(largest: int) -> int:
    return max(1, largest.bit_length())


@dataclass(eq=False)
class Module:
    name: str
    doc: str
    inputs: list[Signal] = field(default_factory=list)
    outputs: list[Signal] = field(default_factory=list)
    wires: list[Signal] = field(default_factory=list)
    registers: list[Signal] = field(default_factory=list)
    memories: list[Memory] = field(default_factory=list)
    body: list[Note | Assignment | Instance] = field(default_factory=list)
    # For each register or word of a memory: conditions and values. The first that holds wins.
    updates: dict[Signal, list[tuple[Signal, Signal]]] = field(default_factory=dict)

    def input(self, name: str, width: int = 1) -> Signal:
        return self._declared(self.inputs, name, width)

    def output(self, name: str, value: Signal) -> Signal:
        return self.assign(self._declared(self.outputs, name, value.width), value)

    def wire(self, name: str, value: Signal) -> Signal:
        return self.assign(self.later(name, value.width), value)

    def later(self, name: str, width: int = 1) -> Signal:
        """A wire that is yet to be assigned."""
        return self._declared(self.wires, name, width)

    def assign(self, wire: Signal, value: Signal) -> Signal:
        self.body.append(Assignment(wire, wire.like(value)))
        return wire

    def register(self, name: str, width: int = 1) -> Signal:
        return self._declared(self.registers, name, width)

    def memory(self, name: str, width: int, depth: int) -> Memory:
        self.memories.append(Memory(name, width, depth))
        return self.memories[-1]

    def update(self, place: Signal, when: Signal, value: Signal | int) -> None:
        self.updates.setdefault(place, []).append((when, place.like(value)))

    def note(self, text: str) -> None:
        self.body.append(Note(text))

    def place(self, module: Module, name: str, *operands: Signal) -> list[Signal]:
        """Instantiates a module, and returns its outputs. A single output is named `name`."""
        ports = {p.attr: p.like(x) for p, x in zip(module.inputs, operands, strict=True)}
        for port in module.outputs:
            own = f"{name}_{port.attr}" if module.outputs[1:] else name
            ports[port.attr] = self.later(own, port.width)
        self.body.append(Instance(module, f"make_{name}", ports))
        return [ports[port.attr] for port in module.outputs]

    @property
    def parts(self) -> list[Module]:
        """This module and every one that it instantiates, at any depth, once each."""
        held = dict.fromkeys(item.module for item in self.body if isinstance(item, Instance))
        return list(dict.fromkeys([self, *(part for each in held for part in each.parts)]))

    def _declared(self, kind: list[Signal], name: str, width: int) -> Signal:
        kind.append(Signal("name", width, attr=name))
        return kind[-1]
