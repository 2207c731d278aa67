"""Interprets IR on Python lists. It catches overruns, and reads of unwritten memory."""

from collections.abc import Iterator
from typing import Any, cast

from .nodes import Buffer, Effect, Function, Node, Operand, Ref, Value
from .operations import evaluate

Pointer = tuple[list[Any], int]
Frame = dict[Any, Any]
RESULT = "result"


class Interpreter:
    def run(self, function: Function, *args: list[Any] | int | None) -> Any:
        """Lists stand for buffers, and are updated in place. None is a null pointer.

        A pointer in memory is a list and a position in it.
        """
        result = self._call(function, [(a,) if isinstance(a, int) else (a, 0) for a in args])
        return result and result[0]

    def compute(self, value: Value, args: list[tuple[Any, ...]]) -> tuple[Any, ...]:
        return evaluate(value.op, value.attr, value.shape, args)

    def passes(self, loop: Effect, counts: range, frame: Frame) -> Iterator[int]:
        return iter(counts)

    def _call(self, function: Function, args: list[Any]) -> Any:
        frame: Frame = dict(zip(function.params, args, strict=True))
        self._block(function.body, frame)
        return frame.get(RESULT)

    def _block(self, body: list[Node], frame: Frame) -> None:
        for node in body:
            if RESULT in frame:
                return
            args = [self._operand(arg, frame) for arg in node.args]
            if node.op == "call":
                frame[node] = self._call(node.attr, args)
            elif isinstance(node, Effect):
                self._effect(node, args, frame)
            elif node.op in ("const", "get"):
                frame[node] = node.attr if node.op == "const" else frame[node.attr]
            elif node.op == "given":
                frame[node] = (int(args[0][0] is not None),)
            elif node.op.startswith("load"):
                words = _load(node, args[0])
                frame[node] = (*words, *[0] * (node.shape.words - len(words)))
            else:
                frame[node] = self.compute(node, args)

    def _effect(self, node: Effect, args: list[Any], frame: Frame) -> None:
        if node.op.startswith("store"):
            _store(node, *args)
        elif node.op == "row":
            frame[node.attr] = args[0][0][args[0][1]]
        elif node.op in ("set", "return"):
            frame[node.attr or RESULT] = args[0] if args else None
        elif node.op == "when" and args[0][0]:
            self._block(node.body, frame)
        elif node.op == "loop":
            counter, step = node.attr
            for i in self.passes(node, range(args[0][0], args[1][0], step), frame):
                frame[counter] = (i,)
                self._block(node.body, frame)

    def _operand(self, arg: Operand, frame: Frame) -> Any:
        if not isinstance(arg, Ref):
            return frame[arg]
        if arg.buffer not in frame:
            frame[arg.buffer] = _allocate(arg.buffer), 0
        memory, base = frame[arg.buffer]
        index = 0 if arg.index is None else frame[arg.index][0]
        return memory, (base + arg.offset + index) % (1 << 64)


def _allocate(buffer: Buffer) -> Any:
    return buffer.data or [None] * buffer.size


def _load(node: Value, pointer: Pointer) -> list[int]:
    memory, start = pointer
    bits, words = _places(node, node.shape.words, start)
    found = [[memory[i] for i in places] for places in words]
    assert all(None not in items for items in found), "read of unwritten memory"
    return [
        sum(item << bits * i for i, item in enumerate(items)) if items[1:] else items[0]
        for items in found
    ]


def _store(node: Effect, pointer: Pointer, value: tuple[int, ...]) -> None:
    memory, start = pointer
    bits, words = _places(node, len(value), start)
    for places, word in zip(words, value, strict=False):
        for i, place in enumerate(places):
            memory[place] = word >> bits * i & (1 << bits) - 1 if bits < 64 else word


def _places(node: Node, words: int, start: int) -> tuple[int, list[range]]:
    """The bits of a buffer's item, and for each word moved the indexes of its items, low first."""
    bits, how = cast(Ref, node.args[0]).buffer.bits, node.op.partition("_")[2]
    if how == "big":
        return bits, [range(start + 7, start - 1, -1)]
    if how == "twice":
        return bits, [range(start + i // 2, start + i // 2 + 1) for i in range(words)]
    items = 1 if words == 1 else (32 if how == "halves" else 64) // bits
    count = {"word": 1, "pair": 4}.get(how, words)
    firsts = (start + (i // 2 * (node.attr or 2) + i % 2) * items for i in range(count))
    return bits, [range(first, first + items) for first in firsts]
