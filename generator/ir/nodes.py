"""The IR's data types: values, memory, effects and functions.

An operator on a value records an operation in the builder that made the value.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

if TYPE_CHECKING:
    from .builder import Builder
    from .elements import Type


class Shape(NamedTuple):
    """A register of `words` independent integers. Vectors are made of two-word blocks."""

    words: int
    bits: int = 64

    @property
    def ones(self) -> int:
        return (1 << self.bits) - 1


HALF = Shape(1, 32)
WORD = Shape(1)
BLOCK = Shape(2)
DOUBLE = Shape(1, 128)


@dataclass(eq=False, slots=True, repr=False)
class Value:
    """The result of one operation; `operations.py` says what each means."""

    builder: Builder
    op: str
    args: tuple[Operand, ...]
    attr: Any
    shape: Shape
    secret: bool
    label: str
    body: ClassVar[list[Node]] = []  # only an effect has one

    @property
    def is_zero(self) -> bool:
        return self.op == "const" and not any(self.attr)

    def is_all(self, word: int) -> bool:
        """Whether it is a constant with that in every word."""
        return self.op == "const" and set(self.attr) == {word & self.shape.ones}

    def __bool__(self) -> bool:
        raise TypeError("Python cannot branch on a value of the generated code; use `when`")

    def apply(self, op: str, *others: Value | int, attr: Any = None) -> Value:
        """An operation whose operands and result all have this value's shape."""
        rest = [self.builder.const(x, self.shape) if isinstance(x, int) else x for x in others]
        return self.builder.op(op, self.shape, self, *rest, attr=attr)

    def convert(self, op: str, shape: Shape) -> Value:
        return self.builder.op(op, shape, self)

    def __xor__(self, other: Value | int) -> Value:
        return self.apply("xor", other)

    def __and__(self, other: Value | int) -> Value:
        return self.apply("and", other)

    def __or__(self, other: Value | int) -> Value:
        return self.apply("or", other)

    def __add__(self, other: Value | int) -> Value:
        return self - -other if isinstance(other, int) and other < 0 else self.apply("add", other)

    def __sub__(self, other: Value | int) -> Value:
        return self.apply("sub", other)

    def __rsub__(self, other: int) -> Value:
        return self.builder.const(other, self.shape) - self

    def __mul__(self, other: Value | int) -> Value:
        return self.apply("mul", other)

    def __floordiv__(self, other: int) -> Value:
        """For public values only."""
        return self.apply("div", other)

    def __mod__(self, other: int) -> Value:
        return self - self // other * other

    def __lshift__(self, count: Value | int) -> Value:
        return (
            self.apply("shl", attr=count) if isinstance(count, int) else self.apply("shl_by", count)
        )

    def __rshift__(self, count: Value | int) -> Value:
        return (
            self.apply("shr", attr=count) if isinstance(count, int) else self.apply("shr_by", count)
        )

    def times(self, other: Value | int) -> Value:
        """The whole product of two signed limbs."""
        factor = self.builder.const(other) if isinstance(other, int) else other
        if factor.op == "const" and factor.attr[0] < 2:
            return (self * factor).convert("widen", DOUBLE)
        return self.builder.op("mul_signed", DOUBLE, self, factor)

    def sar(self, count: int) -> Value:
        """Shift right, copying the sign."""
        return self.apply("sar", attr=count)

    def bit_mask(self, bit: int = 0) -> Value:
        """All ones where that bit is set."""
        return (self << 63 - bit).apply("sign")

    def equals(self, other: Value | int) -> Value:
        """A mask: all ones where equal."""
        return self.apply("equal", other)

    def below(self, other: Value | int) -> Value:
        """1 or 0. For public values only, as it may compile to a branch."""
        return self.apply("less", other)

    def at_most(self, limit: Value | int) -> Value:
        """The lesser of the two. For public values only."""
        return (self - limit) * self.below(limit) + limit

    def choose(self, if_set: Value, if_clear: Value) -> Value:
        """Selects by this mask."""
        return if_clear ^ (self & (if_set ^ if_clear))


@dataclass(eq=False)
class Buffer:
    """An array of integers. `size` is 0 where only the caller knows it."""

    name: str
    size: int
    role: Literal["input", "output", "local", "table"]
    secret: bool = True
    bits: int = 64
    builder: Builder | None = None
    data: tuple[int, ...] = ()
    doc: str = ""
    type: Type | None = None  # of what it holds, if those are elements or points
    row_bits: int = 0  # if it holds pointers, the bits of what they point to

    @property
    def byte_length(self) -> int:
        return self.size * self.bits // 8


@dataclass(eq=False)
class Ref:
    """A position in a buffer; `ref + n` moves it on."""

    buffer: Buffer
    offset: int = 0
    index: Value | None = None
    name: str = ""  # for the C to call it by

    def __add__(self, step: Value | int) -> Ref:
        if isinstance(step, Value) and step.op == "const":
            step = step.attr[0]
        if isinstance(step, int):
            return Ref(self.buffer, self.offset + step, self.index)
        return Ref(self.buffer, self.offset, step if self.index is None else self.index + step)


class WordRef(Ref):
    """A position that moves in steps of words, though its buffer has shorter items."""

    def __add__(self, step: Value | int) -> Ref:
        return by_words(super().__add__(step * (64 // self.buffer.bits)))


def by_words(ref: Ref) -> Ref:
    return ref if ref.buffer.bits == 64 else WordRef(ref.buffer, ref.offset, ref.index)


Operand = Value | Ref


def table(name: str, data: tuple[int, ...], doc: str, bits: int = 64) -> Ref:
    """Public constants. Tables of one name hold the same data, and targets share them."""
    return Ref(Buffer(name, len(data), "table", False, bits, None, data, doc))


@dataclass(eq=False)
class Variable:
    """A register that a loop updates."""

    builder: Builder
    name: str
    shape: Shape
    secret: bool

    def get(self) -> Value:
        return self.builder.define("get", self.shape, (), self, self.secret)

    def set(self, value: Value) -> None:
        self.builder.admit(value, self.secret, self.name)
        self.builder.effect("set", value, attr=self)


def xor_into(totals: list[Variable], terms: list[Value]) -> None:
    for total, term in zip(totals, terms, strict=True):
        total.set(total.get() ^ term)


@dataclass(eq=False)
class Effect:
    """An operation with no result. A loop and a branch have a body."""

    op: str
    args: tuple[Operand, ...]
    attr: Any = None
    body: list[Node] = field(default_factory=list)


Node = Value | Effect


class Meaning(NamedTuple):
    """What a kernel claims to compute."""

    name: str
    parameter: int = 0  # the power of a Frobenius map, or a constant factor


@dataclass(eq=False)
class Function:
    """One function of the output. Its properties are declared, and never read from its name."""

    name: str
    builder: Builder
    doc: str = ""
    params: list[Buffer | Value] = field(default_factory=list)
    body: list[Node] = field(default_factory=list)
    result: Shape | None = None
    vartime: bool = False
    claim: Meaning | None = None
    out_of_line: bool = False
    flat: bool = False  # whether its callees are copied in, so that values stay in registers
    scalar: bool = False  # whether it is compiled without vector instructions
    has_elements: bool = False
    independent_loops: list[Node] = field(default_factory=list)
    side_by_side: Any = None  # a field of several lanes, to deal its products to
    program: list[Any] = field(default_factory=list)  # its body on elements, for callers to inline

    def __call__(self, *args: Operand | int) -> Any:
        """Records a call. With the output argument left out, it returns that result as a value."""
        if len(args) == len(self.params):
            return self.builder_of(args).call(self, *args)
        result = self.params[0]
        assert isinstance(result, Buffer) and result.type, f"{self.name} gives no typed result"
        return result.type.made_by(self, *args)

    @staticmethod
    def builder_of(args: Sequence[Operand | int]) -> Builder:
        owners = (a.buffer if isinstance(a, Ref) else a for a in args if not isinstance(a, int))
        return next(owner.builder for owner in owners if owner.builder)


def walk(body: list[Node]) -> list[Node]:
    """Every node, with a loop or a branch before the nodes of its body."""
    nodes: list[Node] = []
    for node in body:
        nodes.append(node)
        if node.body:
            nodes += walk(node.body)
    return nodes


def inputs(node: Node) -> Iterator[Value]:
    """The values that a node reads, the indexes of its addresses among them."""
    for arg in node.args:
        value = arg.index if isinstance(arg, Ref) else arg
        if value is not None:
            yield value


def outputs(node: Node) -> list[Operand]:
    """What a call may write to, besides a result that it gives as a value."""
    if node.op not in ("call", "apply"):
        return []
    given = zip(reversed(node.attr.params), reversed(node.args), strict=False)
    return [arg for param, arg in given if isinstance(param, Buffer) and param.role == "output"]


def buffers(body: list[Node]) -> list[Buffer]:
    """The buffers that the code touches, in order of first use."""
    refs = (arg for node in walk(body) for arg in node.args if isinstance(arg, Ref))
    return list(dict.fromkeys(ref.buffer for ref in refs))


def variables(body: list[Node]) -> list[Variable]:
    """The variables that the code sets, in order of first use."""
    return list(dict.fromkeys(node.attr for node in walk(body) if node.op == "set"))


def widest(node: Node) -> Shape:
    """The widest shape among a node's result and operands."""
    shape = node.shape if isinstance(node, Value) else HALF
    for arg in node.args:
        if isinstance(arg, Value) and arg.shape > shape:
            shape = arg.shape
    return shape


def has_vectors(function: Function) -> bool:
    return any(isinstance(node, Value) and node.shape.words > 1 for node in walk(function.body))


def trip_count(node: Node) -> int | None:
    """How many times a loop runs, if its bounds are constants."""
    bounds = [value.attr[0] for value in inputs(node) if value.op == "const"]
    if node.op != "loop" or len(bounds) < 2:
        return None
    return len(range(bounds[0], bounds[1], node.attr[1]))


def reachable(roots: list[Function]) -> list[Function]:
    """The functions and all that they call, callees first."""
    found: dict[Function, None] = {}

    def visit(function: Function) -> None:
        if function not in found:
            for node in walk(function.body):
                if node.op == "call":
                    visit(node.attr)
            found[function] = None

    for root in roots:
        visit(root)
    return list(found)
