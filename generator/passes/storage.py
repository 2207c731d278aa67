"""Assigns memory to each element and point, and turns each operation into a kernel's call.

A value that is read stays where it is, and one that is written is computed in its destination,
unless that would overwrite something that is still needed. The rest share local arrays. Any output
may alias an input.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from math import inf
from typing import Any, NamedTuple

from ..ir.elements import Place, Stored
from ..ir.nodes import Buffer, Function, Node, Ref, Value, inputs, outputs
from ..ir.operations import OPERATIONS
from .rewriting import rewrite


class Use(NamedTuple):
    at: int
    until: float  # a loop that the value comes into needs it to its end
    view: Stored  # the value, or one coordinate of it


class Write(NamedTuple):
    at: int
    horizon: float  # the last node that can see it, where its block ends by returning
    place: Ref
    source: Stored | None


def assign_storage(function: Function) -> Function:
    function.program = list(function.body)
    plan = _Plan(function)
    plan.keep_reads_in_place()
    plan.compute_in_place()
    plan.share_the_rest()
    plan.split_the_spare()
    return rewrite(function, plan.lower)


class _Plan:
    def __init__(self, function: Function) -> None:
        self.b = function.builder
        self.nodes: list[Any] = []
        self.position: dict[Node, int] = {}
        self.block: dict[Node, int] = {}  # the position of the first node of each one's block
        self.uses: dict[Stored, list[Use]] = defaultdict(list)
        self.writes: list[Write] = []
        self.homes: dict[Stored, Place] = {}
        self.early: dict[Node, list[Value]] = {}  # the arithmetic of an index that is needed sooner
        self.names: dict[tuple[str, Buffer, int], str] = {}
        self.hoisted: set[Node] = set()
        self.spare = Buffer("spare", 0, "local", builder=self.b)
        self.spares: set[Buffer] = set()
        self._survey(function.body, [], inf)

    def _survey(self, body: list[Node], loops: list[range], horizon: float) -> None:
        first = len(self.nodes)
        if body and body[-1].op == "return":
            horizon = first + _length(body)
        for node in body:
            self.position[node], self.block[node] = (at := len(self.nodes)), first
            self.nodes.append(node)
            for view in (a for a in node.args if isinstance(a, Stored) and node.op != "part"):
                entered = (loop.stop for loop in loops if self.position[_whole(view)] < loop.start)
                self.uses[_whole(view)].append(Use(at, max(entered, default=at), view))
            source: Any = node.args[1] if node.op == "write" else None
            self.writes += (Write(at, horizon, place, source) for place in _written(node))
            if node.body:
                inner = [range(at, at + 1 + _length(node.body))] if node.op == "loop" else []
                self._survey(node.body, loops + inner, inf if inner else horizon)

    def keep_reads_in_place(self) -> None:
        reads = [node for node in self.nodes if node.op == "read"]
        self.homes |= {read: read.args[0] for read in reads}
        while spoilt := [
            r for r in reads if r in self.homes and self._is_spoilt(r, self.position[r])
        ]:
            del self.homes[spoilt[0]]

    def compute_in_place(self) -> None:
        writes = (node for node in self.nodes if node.op == "write")
        for write in sorted(writes, key=lambda write: self.position[write.args[1]]):
            (place, value), written = write.args, self.position[write]
            if value.op in ("read", "part", "constant") or value in self.homes:
                continue
            index = self._index_arithmetic(place.index, value)
            if index is not None and self._is_free(place, value, written):
                self.homes[value] = place
                if self._is_spoilt(value, written):
                    del self.homes[value]
                else:
                    self.early[value] = index
                    self.hoisted.update(index)

    def share_the_rest(self) -> None:
        """Puts each remaining value in the first gap of the spare array that fits it."""
        spare, living = self.spare, list[Stored]()
        for at, value in enumerate(self.nodes):
            if (
                not isinstance(value, Stored)
                or value.op in ("part", "constant")
                or value in self.homes
            ):
                continue
            living = [other for other in living if self._end(other) >= at]
            for offset in range(0, spare.size + value.type.size + 8, value.type.ring.alignment):
                place = value.type.at(Ref(spare, offset))
                met = [other for other in living if _overlap(place, self.homes[other])]
                if all(self._end(other) == at for other in met) and self._may_alias(place, value):
                    break
            self.homes[value], spare.size = place, max(spare.size, offset + value.type.size)
            living.append(value)

    def split_the_spare(self) -> None:
        """Splits the spare array up, so that the compiler sees which stores are never read."""
        sharers = [value for value, home in self.homes.items() if home.buffer is self.spare]
        start = end = 0
        for value in sorted(sharers, key=lambda value: self.homes[value].offset):
            if (offset := self.homes[value].offset) >= end:
                name = _label(value)
                start, array = offset, Buffer(self.b.fresh(name), 0, "local", builder=self.b)
                self.names[name, array, 0] = ""
                self.spares.add(array)
            end = max(end, offset + value.type.size)
            self.homes[value], array.size = value.type.at(Ref(array, offset - start)), end - start

    def lower(self, node: Any) -> bool | None:
        if node in self.hoisted:
            return True
        for hoisted in self.early.get(node, ()):
            self.b.append(hoisted)
        if OPERATIONS[node.op].span != "elements":
            node.args = self._operands(node)
            return None
        if node.op == "write":
            self._copy(*node.args)
        elif node.op == "swap":
            first, second, mask = node.args
            for pair in zip(first.parts, second.parts, strict=True):
                self.b.call(first.type.ring.kernel("swap"), *pair, mask)
        elif node.op == "read":
            self._move(self.homes[node], node.args[0])
        elif node.op not in ("part", "constant"):
            kernel = node.attr if node.op == "apply" else node.type.ring.kernel(node.op, node.attr)
            self.b.call(kernel, self._named(node), *self._operands(node))
        return True

    def _operands(self, node: Node) -> tuple[Any, ...]:
        return tuple(self._named(arg) if isinstance(arg, Stored) else arg for arg in node.args)

    def _named(self, value: Stored) -> Place:
        home = self._home(value)
        if value.op == "constant" or not (value.label or home.buffer in self.spares):
            return home
        label = _label(value)
        if (key := (label, home.buffer, home.offset)) not in self.names:
            self.names[key] = self.b.fresh(label)
        return replace(home, name=self.names[key])

    def _copy(self, place: Place, value: Stored) -> None:
        if value.op == "constant":
            self.b.call(value.type.ring.kernel("constant", value.attr), place)
        else:
            self._move(place, self._home(value))

    def _move(self, place: Place, origin: Place) -> None:
        if not _same(place, origin):
            for pair in zip(place.parts, origin.parts, strict=True):
                self.b.call(place.type.ring.kernel("copy"), *pair)

    def _home(self, value: Stored) -> Place:
        if value.op == "constant":
            return value.type.at(value.type.ring.fixed(value.attr))
        home = self.homes[_whole(value)]
        return home.parts[value.attr] if value.op == "part" else home

    def _end(self, value: Stored) -> float:
        return max((use.until for use in self.uses[value]), default=0)

    def _is_spoilt(self, value: Stored, start: int) -> bool:
        """Whether something overwrites its home after `start`, while it is still needed."""
        for write in self.writes:
            if (
                write.at > start
                and _overlap(write.place, self.homes[value])
                and not self._is_idle(write, value)
            ):
                for use in self.uses[value]:
                    seen = write.at < use.at <= write.horizon or (
                        write.horizon == inf and write.at < use.until
                    )
                    if seen and _overlap(write.place, self._home(use.view)):
                        return True
        return False

    def _is_idle(self, write: Write, value: Stored) -> bool:
        """Whether, if it reaches the value at all, it copies a part of it onto itself."""
        if write.source is None or _whole(write.source) is not value:
            return False
        origin = self._home(write.source)
        return isinstance(write.place, Place) and origin.within == write.place.within

    def _is_free(self, place: Place, value: Stored, written: int) -> bool:
        """Whether the place can take the value from when it is computed."""
        start = self.position[value]
        if self.block[value] != self.block[self.nodes[written]]:
            return False
        for node in self.nodes[start + 1 : written]:
            refs = (arg for arg in node.args if isinstance(arg, Ref))
            if node.op == "return" or any(_overlap(place, ref) for ref in refs):
                return False
        for other, home in self.homes.items():
            if self.position[other] < start and _overlap(place, home):
                later = (use for use in self.uses[other] if use.until > start)
                if any(_overlap(place, self._home(use.view)) for use in later):
                    return False
        return self._may_alias(place, value)

    def _may_alias(self, place: Place, value: Stored) -> bool:
        """A result may replace an operand that starts where it does, if the callee has its type."""
        is_typed = value.op != "apply" or value.attr.params[0].type is not None
        for arg in value.args:
            if isinstance(arg, Stored) and _whole(arg) in self.homes:
                home = self._home(arg)
                starts = (
                    home.offset == place.offset
                    if _same_array(home, place)
                    else home.within == place.within
                )
                if _overlap(place, home) and not (starts and is_typed):
                    return False
            elif isinstance(arg, Ref) and arg.buffer is place.buffer:
                return False
        return True

    def _index_arithmetic(self, index: Value | None, value: Stored) -> list[Value] | None:
        """The nodes of an index that come after the value, or None if they cannot come before."""
        found: set[Value] = set()
        pending = [] if index is None else [index]
        while pending:
            node = pending.pop()
            if self.position.get(node, -1) > self.position[value]:
                if not (OPERATIONS[node.op].meaning or node.op == "const"):
                    return None
                found.add(node)
                pending += inputs(node)
        return sorted(found - self.hoisted, key=self.position.__getitem__)


def _label(value: Stored) -> str:
    return value.label or ("point" if value.type.names else "term")


def _whole(view: Any) -> Stored:
    whole: Stored = view.args[0] if view.op == "part" else view
    return whole


def _length(body: list[Node]) -> int:
    return sum(1 + _length(node.body) for node in body)


def _written(node: Any) -> Iterator[Ref]:
    yield from (Ref(arg.buffer) for arg in outputs(node) if isinstance(arg, Ref))
    if node.op in ("write", "swap") or node.op.startswith("store"):
        yield from (arg for arg in node.args if isinstance(arg, Ref))


def _same_array(a: Ref, b: Ref) -> bool:
    return a.buffer is b.buffer and a.index is b.index


def _same(a: Ref, b: Ref) -> bool:
    return _same_array(a, b) and a.offset == b.offset


def _overlap(a: Ref, b: Ref) -> bool:
    """Whether they may share memory. A plain `Ref` may reach all of its buffer."""
    if a.buffer is not b.buffer and {a.buffer.role, b.buffer.role} != {"input", "output"}:
        return False
    if not (isinstance(a, Place) and isinstance(b, Place)):
        return True
    x, y = (a.offset, b.offset) if _same_array(a, b) else (a.within, b.within)
    return x < y + b.type.size and y < x + a.type.size
