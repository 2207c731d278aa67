"""Runs IR on Python lists, with bounds checked and unwritten memory caught."""

from collections.abc import Iterator
from typing import Any

from .nodes import Buffer, Effect, Function, Node, Operand, Ref, Shape, Value
from .operations import evaluate

Pointer = tuple[list[Any], int]
Frame = dict[Any, Any]
RESULT = "result"


class Interpreter:
    def run(self, function: Function, *args: list[Any] | int | None) -> Any:
        """Lists stand for buffers, and are updated in place. None is a null pointer."""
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
                words = [args[0][0][i] for i in _places(node, node.shape, args[0])]
                assert None not in words, "read of unwritten memory"
                if node.op == "load_big":
                    words = [int.from_bytes(bytes(words), "big")]
                frame[node] = (*words, *[0] * (node.shape.words - len(words)))
            else:
                frame[node] = self.compute(node, args)

    def _effect(self, node: Effect, args: list[Any], frame: Frame) -> None:
        if node.op.startswith("store"):
            pointer, words = args
            if node.op == "store_big":
                words = words[0].to_bytes(8, "big")
            for i, word in zip(_places(node, Shape(len(words)), pointer), words, strict=False):
                pointer[0][i] = word & 255 if node.op == "store_byte" else word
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
        return memory, (base + arg.offset + (0 if arg.index is None else frame[arg.index][0])) % (
            1 << 64
        )


def _allocate(buffer: Buffer) -> Any:
    return buffer.data or [None] * buffer.size


def _places(node: Node, shape: Shape, pointer: Pointer) -> list[int]:
    count = {"word": 1, "pair": 4, "big": 8}.get(node.op.partition("_")[2], shape.words)
    return [pointer[1] + i // 2 * (node.attr or 2) + i % 2 for i in range(count)]
