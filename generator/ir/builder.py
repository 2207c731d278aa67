"""Records the IR of one function. It shares equal operations, and refuses to leak a secret."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, Literal

from .nodes import (
    WORD,
    Buffer,
    Effect,
    Function,
    Meaning,
    Node,
    Operand,
    Ref,
    Shape,
    Value,
    Variable,
)
from .operations import OPERATIONS, simplified


class Leak(Exception):
    """A branch, an address or a variable-time call would depend on a secret."""


@lru_cache(4096)
def _filled(words: int | tuple[int, ...], shape: Shape) -> tuple[int, ...]:
    pattern = (words,) if isinstance(words, int) else words
    return tuple(word & shape.ones for word in pattern) * (shape.words // len(pattern))


class Builder:
    def __init__(self, name: str) -> None:
        self.function = Function(name, self)
        self._body = self.function.body
        self._known: dict[Any, Value] = {}
        self._names: set[str] = set()
        self._label = "t"
        self._secrets = True

    def finish(self, doc: str = "") -> Function:
        """The function as recorded. `passes.finish` also runs the pipeline."""
        self.function.doc, self._known = doc, {}
        return self.function

    # Properties

    def variable_time(self) -> None:
        """Declares that nothing in this function is secret, and adds `_vartime` to its name."""
        assert not self._body, "timing is declared first"
        self.function.vartime, self._secrets = True, False
        self.function.name = self.function.name.replace("_vartime", "") + "_vartime"

    def claim(self, meaning: str, parameter: int = 0) -> None:
        """Declares what this kernel computes, for `build` to check."""
        self.function.claim = Meaning(meaning, parameter)

    # Parameters and storage

    def input(self, name: str, size: int = 0, bits: int = 64) -> Ref:
        return self._parameter(Buffer(self.fresh(name), size, "input", True, bits, self))

    def output(self, name: str, size: int = 0, bits: int = 64) -> Ref:
        """Memory that the function writes, and may read."""
        return self._parameter(Buffer(self.fresh(name), size, "output", True, bits, self))

    def rows(self, name: str, role: Literal["input", "output"], bits: int) -> Ref:
        """A parameter that is an array of public pointers, to memory that has this role."""
        return self._parameter(Buffer(self.fresh(name), 0, role, False, 64, self, row_bits=bits))

    def argument(self, name: str, *, secret: bool, shape: Shape = WORD) -> Value:
        value = Value(self, "argument", (), self.fresh(name), shape, secret, name)
        self.function.params.append(value)
        return value

    def local(self, name: str, size: int, bits: int = 64) -> Ref:
        return Ref(Buffer(self.fresh(name), size, "local", True, bits, self))

    def variable(self, name: str, initial: Value, secret: bool = True) -> Variable:
        variable = Variable(self, self.fresh(name), initial.shape, secret and self._secrets)
        variable.set(initial)
        return variable

    # Values

    def const(self, words: int | tuple[int, ...], shape: Shape = WORD) -> Value:
        """A constant. The words repeat to fill the register."""
        key = "const", shape, (filled := _filled(words, shape))
        if (value := self._known.get(key)) is None:
            value = self._known[key] = self.define("const", shape, (), filled, False)
        return value

    def op(self, op: str, shape: Shape, *args: Value, attr: Any = None) -> Value:
        """A pure operation, simplified, or the same one if it was recorded before."""
        key = op, shape, args, attr
        if (value := self._known.get(key)) is None:
            for i in OPERATIONS[op].public:
                self.admit(args[i], False, f"`{op}`")
            if (value := simplified(op, shape, args, attr)) is None:
                value = self.define(op, shape, args, attr, any([arg.secret for arg in args]))
            self._known[key] = value
        return value

    def once(self, key: Hashable, make: Callable[[], Value]) -> Value:
        if key not in self._known:
            self._known[key] = make()
        return self._known[key]

    def append(self, value: Value) -> Value:
        self.function.has_elements |= OPERATIONS[value.op].span == "elements"
        for arg in value.args:
            if isinstance(arg, Ref):
                self._address(arg)
        self._body.append(value)
        return value

    def define(
        self, op: str, shape: Shape, args: tuple[Operand, ...], attr: Any, secret: bool
    ) -> Value:
        value = Value(self, op, args, attr, shape, secret, self._label)
        self._body.append(value)
        return value

    def reveal(self, value: Value, why: str) -> Value:
        """Makes a value public. The reason why that is safe is printed in the C."""
        if not value.secret:
            return value
        self.step(f"Public: {why}.", self._label)
        return self.define("reveal", value.shape, (value,), None, False)

    def is_given(self, pointer: Ref) -> Value:
        """1, or 0 if the caller passed a null pointer."""
        return self.define("given", WORD, (pointer,), None, False)

    # Memory. `op` names a variant from the table of operations.

    def load(self, ref: Ref, shape: Shape = WORD, op: str = "load", stride: int = 0) -> Value:
        self._address(ref)
        return self.define(op, shape, (ref,), stride, ref.buffer.secret and self._secrets)

    def store(self, ref: Ref, value: Value, op: str = "store", stride: int = 0) -> None:
        self._address(ref)
        assert ref.buffer.role not in ("input", "table"), f"{ref.buffer.name} is read-only"
        is_cut = op == "store" and value.shape == WORD and ref.buffer.bits < 64
        self.effect("store_item" if is_cut else op, ref, value, attr=stride)

    def row(self, rows: Ref) -> Ref:
        """What one of the pointers in `rows` points to."""
        self._address(rows)
        own = rows.buffer
        row = Buffer(self.fresh("row"), 0, own.role, True, own.row_bits, self)
        self.effect("row", rows, attr=row)
        return Ref(row)

    # Control

    def arguments(
        self, callee: Function, given: Sequence[Any], first: int = 0
    ) -> tuple[Operand, ...]:
        """Checks a call's arguments against the callee's parameters, from `first` on."""
        if callee.vartime and not self.function.vartime:
            raise Leak(f"{self.function.name} calls {callee.name}")
        args: list[Any] = [self.const(arg) if isinstance(arg, int) else arg for arg in given]
        for param, arg in zip(callee.params[first:], args, strict=True):
            if not isinstance(param, Buffer):
                self.admit(arg, param.secret, f"a parameter of {callee.name}")
                continue
            if param.type and (own := getattr(arg, "type", None)):
                param.type.check(own)
            if isinstance(arg, Ref):
                assert param.bits == arg.buffer.bits
                assert not arg.buffer.size or arg.offset + param.size <= arg.buffer.size
                self._address(arg)
            else:
                assert param.role == "input" and param.size <= arg.type.size
        return tuple(args)

    def call(self, callee: Function, *given: Operand | int) -> Value | None:
        args = self.arguments(callee, given)
        if callee.result:
            return self.define("call", callee.result, args, callee, self._secrets)
        self.effect("call", *args, attr=callee)
        return None

    @contextmanager
    def loop(self, stop: Value | int, start: Value | int = 0, step: int = 1) -> Iterator[Value]:
        """Counts up, as `range` does. A single pass is recorded without the loop."""
        if isinstance(stop, int) and isinstance(start, int) and start < stop <= start + step:
            yield self.const(start)
            return
        counter = Value(self, "argument", (), self.fresh("i"), WORD, False, "i")
        bounds = [self.const(x) if isinstance(x, int) else x for x in (start, stop)]
        with self._nested("loop", bounds, (counter, step)):
            yield counter

    @contextmanager
    def independent_loop(self, stop: Value, step: int) -> Iterator[Value]:
        """A loop whose passes share no data. `stop` is a nonzero multiple of `step`."""
        with self.loop(stop, step=step) as counter:
            yield counter
        self.function.independent_loops.append(self._body[-1])

    @contextmanager
    def when(self, condition: Value) -> Iterator[None]:
        with self._nested("when", [condition], None):
            yield

    def returns(self, *value: Value) -> None:
        self.function.result = value[0].shape if value else None
        self.effect("return", *value)

    def step(self, comment: str, label: str = "t") -> None:
        """Starts a commented step, whose values are named after `label`."""
        self.effect("comment", attr=comment)
        self._label = label

    def effect(self, op: str, *args: Operand, attr: Any = None) -> Effect:
        effect = Effect(op, args, attr)
        if op in ("write", "swap"):
            self.function.has_elements = True
            for place in (arg for arg in args if isinstance(arg, Ref)):
                self._address(place)
        self._body.append(effect)
        return effect

    @contextmanager
    def recording(self) -> Iterator[list[Node]]:
        """Records into a new block, which can use the values of the present one."""
        outer = self._body, self._known
        self._body, self._known = [], dict(self._known)
        yield self._body
        self._body, self._known = outer

    def admit(self, value: Value, secrets_allowed: bool, place: str) -> None:
        """Raises Leak if a secret value is put in a place that allows none."""
        if value.secret and not secrets_allowed:
            raise Leak(f"{self.function.name} puts a secret in {place}")

    @contextmanager
    def _nested(self, op: str, controls: list[Value], attr: Any) -> Iterator[None]:
        for control in controls:
            self.admit(control, False, "a branch")
        effect = self.effect(op, *controls, attr=attr)
        with self.recording() as effect.body:
            yield

    def _address(self, ref: Ref) -> None:
        if ref.index is not None:
            self.admit(ref.index, False, "an address")

    def _parameter(self, buffer: Buffer) -> Ref:
        self.function.params.append(buffer)
        return Ref(buffer)

    def fresh(self, name: str) -> str:
        self._names.add(unique := self.unused(name))
        return unique

    def unused(self, name: str) -> str:
        unique, serial = name, 1
        while unique in self._names:
            serial += 1
            unique = f"{name}_{serial}"
        return unique
