"""Spells IR as C. No other Python makes C statements."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from math import inf
from textwrap import wrap

from ..ir.nodes import (
    WORD,
    Buffer,
    Effect,
    Function,
    Node,
    Operand,
    Ref,
    Shape,
    Value,
    buffers,
    inputs,
    variables,
    walk,
)
from ..ir.words import signed
from ..targets.target import Target, count_operations

INDENT, COLUMNS = "    ", 100
# Public scalar arithmetic is written where it is used, so that indexes read as indexes.
IN_PLACE = {"add", "sub", "mul", "less"}
DEEPEST_IN_PLACE = 3  # a deeper expression gets a name
# Larger functions stay out of line: copies of them cost more in cache than their calls do.
INLINE_BUDGET = 50


def comment(text: str, indent: str = "") -> str:
    """A C comment, which the text cannot end or continue."""
    safe = "".join(c if " " <= c <= "~" or c == "\n" else "_" for c in text)
    safe = safe.replace("*/", "* /").replace("/*", "/ *").replace("??", "? ?").replace("\\", "_")
    width = COLUMNS - len(f"{indent}/*  */")
    lines = [
        part
        for line in safe.split("\n")
        for part in wrap(line, width, break_long_words=False, break_on_hyphens=False)
    ]
    return f"{indent}/* " + f"\n{indent} * ".join(lines) + " */"


def _wrapped(statement: str, indent: str) -> list[str]:
    """Breaks a long line after its commas."""
    if len(indent) + len(statement) <= COLUMNS:
        return [indent + statement]
    first, *rest = re.split("(?<=,) ", statement)
    lines = [indent + first]
    for piece in rest:
        if len(lines[-1]) + len(piece) < COLUMNS:
            lines[-1] += f" {piece}"
        else:
            lines.append(indent + INDENT + piece)
    return lines


def literal(word: int) -> str:
    return str(word) if word < 1024 else f"{word:#x}u"


def initializer(data: tuple[int, ...] | bytes, bits: int = 8) -> str:
    columns = {8: 16, 32: 8, 64: 4}[bits]
    items = [f"0x{item:0{bits // 4}x}," for item in data]
    return "\n".join(
        INDENT + " ".join(items[i : i + columns]) for i in range(0, len(items), columns)
    )


class Emitter:
    def __init__(self, target: Target, prefix: str) -> None:
        self.target, self.prefix = target, prefix

    def symbol(self, function: Function) -> str:
        return f"{self.prefix}_{self.target.name}_{function.name}"

    def prototype(self, function: Function) -> str:
        result = self.target.spellings(function.result)["type"] if function.result else "void"
        params = (
            f"{'const ' * (p.role == 'input')}uint{p.bits}_t *{p.name}"
            if isinstance(p, Buffer)
            else f"{self.target.spellings(p.shape)['type']} {p.attr}"
            for p in function.params
        )
        return f"{result} {self.symbol(function)}({', '.join(params) or 'void'})"

    def definition(self, function: Function, exported: bool) -> str:
        nodes = walk(function.body)
        notes = ["Variable time." if function.vartime else "Constant time."]
        if all(node.op not in ("call", "loop", "when") for node in nodes):
            counts = sorted(count_operations(function.body).items())
            notes.append(f"Cost: {', '.join(f'{n} {kind}' for kind, n in counts)}.")
        large = _inlined_size(function) > INLINE_BUDGET
        # Compilers slow integer code down by vectorising it, if they are offered the means.
        integer = all(isinstance(n, Effect) or n.shape.words == 1 for n in nodes)
        features = (
            "SCALAR" if large and integer and all(n.op != "call" for n in nodes) else "TARGET"
        )
        attributes = f"{'INTERNAL' if exported else 'static'} {features}{' NOINLINE' * large}"
        head = [comment(f"{function.doc}\n{' '.join(notes)}"), attributes, self.prototype(function)]
        return "\n".join([*head, "{", *self.body(function), "}"])

    def body(self, function: Function) -> Iterable[str]:
        return _Body(self, function).lines()


@lru_cache(1024)
def _inlined_size(function: Function) -> float:
    """Infinite for a function that needs a frame of its own."""
    nodes = walk(function.body)
    if any(node.op in ("loop", "keep", "clear_stack", "reveal") for node in nodes):
        return inf
    return len(nodes) + sum(_inlined_size(node.attr) for node in nodes if node.op == "call")


def _fuse_xors(function: Function, target: Target) -> dict[Value, Value]:
    """Each XOR that can take in one of its operands, with that operand.

    Left to itself, Clang reorders long sums and then spills their terms.
    """
    nodes = walk(function.body)
    xors = [n for n in nodes if isinstance(n, Value) and n.op == "xor"]
    xors = [xor for xor in xors if target.has("xor3", xor.shape)]
    uses = Counter(value for node in nodes for value in inputs(node)) if xors else Counter()
    fused: dict[Value, Value] = {}
    for xor in xors:
        free = (v for v in inputs(xor) if v.op == "xor" and uses[v] == 1 and v not in fused)
        if (inner := next(free, None)) is not None:
            fused[xor] = inner
    return fused


def _check_factors(product: Node, target: Target) -> None:
    """C would cut a wide factor silently. A constant one shows that the limbs are too long."""
    limit = 1 << target.multiplier_bits - 1
    constants = (signed(factor.attr[0]) for factor in inputs(product) if factor.op == "const")
    assert all(-limit <= c < limit for c in constants), f"a factor is too wide for {target.name}"


def _is_secret_sum(operand: Operand) -> bool:
    """A compiler can tell that the top of one is a carry, and get that by comparing instead."""
    return isinstance(operand, Value) and operand.secret and operand.op in ("add", "sub")


class _Body:
    def __init__(self, emitter: Emitter, function: Function) -> None:
        self.emitter, self.function = emitter, function
        self.names: dict[Value, str] = {}
        self.depths: dict[Value, int] = {}
        self.serials: Counter[str] = Counter()
        self.fused = _fuse_xors(function, emitter.target)
        self.absorbed = set(self.fused.values())

    def lines(self) -> Iterator[str]:
        used = buffers(self.function.body)
        for buffer in used:
            if buffer.role == "local":
                aligned = "ALIGNED " if self.emitter.target.lanes > 1 else ""
                yield f"{INDENT}{aligned}uint{buffer.bits}_t {buffer.name}[{buffer.size}];"
        refs = (
            arg for node in walk(self.function.body) for arg in node.args if isinstance(arg, Ref)
        )
        for name, ref in {ref.name: ref for ref in refs if ref.name and ref.index is None}.items():
            const = "const " if ref.buffer.role in ("input", "table") else ""
            place = self.operand(Ref(ref.buffer, ref.offset))
            yield f"{INDENT}{const}uint64_t *const {name} = {place};"
        for variable in variables(self.function.body):
            yield f"{INDENT}{self.type(variable.shape)} {variable.name};"
        for param in self.function.params:
            if isinstance(param, Buffer) and param not in used:
                yield f"{INDENT}(void){param.name};"
        yield from self.block(self.function.body, INDENT)

    def block(self, body: list[Node], indent: str) -> Iterator[str]:
        for position, node in enumerate(body):
            if isinstance(node, Value):
                if not self.in_place(node) and node not in self.absorbed:
                    text = self.expression(node)
                    declared = f"const {self.type(node.shape)} {self.name(node)}"
                    yield from _wrapped(f"{declared} = {text};", indent)
            elif node.op == "comment":
                yield from [""] * (position > 0)
                yield comment(node.attr, indent)
            elif node.op in ("loop", "when"):
                yield f"{indent}{self.control(node)} {{"
                if node.op == "loop":
                    yield f"{indent}{INDENT}AS_WRITTEN;"
                yield from self.block(node.body, indent + INDENT)
                yield f"{indent}}}"
            else:
                yield from _wrapped(f"{self.expression(node)};", indent)

    def control(self, node: Effect) -> str:
        args = [self.operand(arg, bare=node.op == "when") for arg in node.args]
        if node.op == "when":
            return f"if ({args[0]})"
        i, step = node.attr[0].attr, node.attr[1]
        advance = f"{i}++" if step == 1 else f"{i} += {step}"
        return f"for (uint64_t {i} = {args[0]}; {i} < {args[1]}; {advance})"

    def expression(self, node: Node) -> str:
        if isinstance(node, Value) and (inner := self.fused.get(node)) is not None:
            terms = [*inner.args, *(arg for arg in node.args if arg is not inner)]
            spelling = self.emitter.target.spellings(node.shape)["xor3"]
            return spelling.format(*map(self.operand, terms))
        args = [self.operand(arg, bare=node.op in ("call", "set", "return")) for arg in node.args]
        match node.op:
            case "call":
                return f"{self.emitter.symbol(node.attr)}({', '.join(args)})"
            case "keep":
                return f"KEEP({args[0]})"
            case "clear_registers":
                return "clear_registers()"
            case "clear_stack":
                return "CLEAR_STACK({}, {})".format(*node.attr)
            case "get":
                return str(node.attr.name)
            case "set":
                return f"{node.attr.name} = {args[0]}"
            case "return":
                return " ".join(["return", *args])
        shapes = [v.shape for v in (node, *node.args) if isinstance(v, Value)]
        spellings = self.emitter.target.spellings(max(shapes))
        if node.op == "const":
            return self.constant(node.attr, spellings)
        if node.op == "mul_signed":
            _check_factors(node, self.emitter.target)
        if node.op == "mul" and isinstance(node, Value) and node.secret:
            return spellings.get("mul_secret", spellings["mul"]).format(*args)
        first = node.args[0]
        if node.op in ("shr", "sar") and _is_secret_sum(first):
            args[0] = spellings.get("hide_sum", "{0}").format(args[0])
        place = f"{self.base(first)}[{self.position(first)}]" if isinstance(first, Ref) else ""
        return spellings[node.op].format(*args, n=node.attr, place=place)

    def constant(self, words: tuple[int, ...], spellings: dict[str, str]) -> str:
        if len(words) > 1 and len(set(words)) == 1:
            return spellings["splat"].format(literal(words[0]))
        listed = ", ".join("(long long)" * (signed(w) < 0) + literal(w) for w in reversed(words))
        each = list(map(literal, words))
        high, low = map(literal, divmod(words[0], 1 << 64))
        return spellings["const"].format(words=listed, each=each, high=high, low=low)

    def operand(self, arg: Operand, bare: bool = False) -> str:
        if isinstance(arg, Ref):
            if arg.name and arg.index is None:
                return arg.name
            position = self.position(arg)
            return self.base(arg) if position == "0" else f"&{self.base(arg)}[{position}]"
        if arg.op == "argument":
            return str(arg.attr)
        if not self.in_place(arg):
            return self.names[arg]
        if arg.op == "const":
            return literal(arg.attr[0])
        return self.expression(arg) if bare else f"({self.expression(arg)})"

    def base(self, ref: Ref) -> str:
        return f"{self.emitter.prefix}_" * (ref.buffer.role == "table") + ref.buffer.name

    def position(self, ref: Ref) -> str:
        if ref.index is None:
            return str(ref.offset)
        index = self.operand(ref.index, bare=True)
        return f"{index} + {ref.offset}" if ref.offset else index

    def in_place(self, value: Value) -> bool:
        return value.shape == WORD and (value.op == "const" or self.depth(value) > 0)

    def depth(self, value: Value) -> int:
        """Of the arithmetic that is written in its place; 0 for a name or a number."""
        if value.op not in IN_PLACE or value.secret or value.shape != WORD:
            return 0
        if value not in self.depths:
            deepest = 1 + max(map(self.depth, inputs(value)))
            self.depths[value] = deepest if deepest <= DEEPEST_IN_PLACE else 0
        return self.depths[value]

    def name(self, value: Value) -> str:
        self.names[value] = self.function.builder.unused(
            f"{value.label}{self.serials[value.label]}"
        )
        self.serials[value.label] += 1
        return self.names[value]

    def type(self, shape: Shape) -> str:
        return self.emitter.target.spellings(shape)["type"]
