"""Prints a field's IR as Rust. It uses raw pointers, because operands may overlap."""

import re
from collections import Counter
from collections.abc import Iterator

from ..ir.nodes import (
    Buffer,
    Function,
    Node,
    Operand,
    Ref,
    Shape,
    Value,
    Variable,
    buffers,
    widest,
)
from ..passes.nesting import nested
from ..targets.rust import in_rust
from ..targets.target import Target
from .text import INDENT, wrapped

KEYWORDS = (
    "abstract as async await become box break const continue do dyn else enum extern false final "
    "fn for gen if impl in let loop macro match mod move mut override priv pub ref return static "
    "struct trait true try type typeof unsafe unsized use virtual where while yield"
)
_ARGUMENT = re.compile(r"(?:(?<=\()|(?<=, )|(?<== )|^)\{(\d+)\}(?=[,)]|$)")
_BRACKETED = re.compile(r"\([^()]*\)")


def identifier(name: str) -> str:
    return f"r#{name}" if name in KEYWORDS.split() else name


def parameter_names(function: Function) -> list[str]:
    return [identifier(p.name if isinstance(p, Buffer) else p.attr) for p in function.params]


def signature(function: Function, target: Target) -> str:
    types = (
        _pointer(p) if isinstance(p, Buffer) else _type(p.shape, target) for p in function.params
    )
    listed = ", ".join(map(": ".join, zip(parameter_names(function), types, strict=True)))
    return f"({listed}) -> {_type(function.result, target)}" if function.result else f"({listed})"


def definition(function: Function, target: Target) -> str:
    head = wrapped(f"pub unsafe fn {function.name}{signature(function, target)} {{")
    return "\n".join([head, *_Body(function, in_rust(target)).lines(), "}"])


def _type(shape: Shape, target: Target) -> str:
    return in_rust(target).spellings(shape)["type"]


def _pointer(buffer: Buffer) -> str:
    pointer = f"*{'const' if buffer.role == 'input' else 'mut'} u{buffer.row_bits or buffer.bits}"
    return f"*const {pointer}" if buffer.row_bits else pointer


def _bracketed(expression: str) -> str:
    """Adds brackets if the expression has an operator outside any."""
    outside, changes = expression, 1
    while changes:
        outside, changes = _BRACKETED.subn("", outside)
    return f"({expression})" if " " in outside else expression


def _number(value: int) -> str:
    return str(value) if value < 1024 else hex(value)


class _Body:
    def __init__(self, function: Function, target: Target) -> None:
        self.function, self.target = function, target
        self.names: dict[Value, str] = {}
        self.serials: Counter[str] = Counter()
        self.declared: set[Variable] = set()
        self.nested = nested(function, target)

    def lines(self) -> Iterator[str]:
        for buffer in buffers(self.function.body):
            if buffer.role == "local":
                name, items = identifier(buffer.name), f"[u{buffer.bits}; {buffer.size}]"
                kind = f"Aligned<{items}>" if self.target.lanes > 1 else items
                yield f"{INDENT}let mut {name} = MaybeUninit::<{kind}>::uninit();"
                yield f"{INDENT}let {name}: {_pointer(buffer)} = {name}.as_mut_ptr().cast();"
        yield from self.block(self.function.body, INDENT)

    def block(self, body: list[Node], indent: str) -> Iterator[str]:
        for node in (node for node in body if node not in self.nested):
            if isinstance(node, Value):
                name = self.function.builder.unused(f"{node.label}{self.serials[node.label]}")
                self.serials[node.label] += 1
                yield wrapped(f"let {name} = {self.expression(node)};", indent)
                self.names[node] = name
            elif node.op == "comment":
                yield f"{indent}// {' '.join(node.attr.split())}"
            elif node.op == "when":
                yield wrapped(f"if {_bracketed(self.operand(node.args[0]))} != 0 {{", indent)
                yield from self.block(node.body, indent + INDENT)
                yield f"{indent}}}"
            elif node.op == "loop":
                (start, stop), i = map(self.operand, node.args), node.attr[0].attr
                yield wrapped(f"let mut {i} = {start};", indent)
                yield wrapped(f"while {i} < {_bracketed(stop)} {{", indent)
                yield f"{indent}{INDENT}as_written();"
                yield from self.block(node.body, indent + INDENT)
                yield f"{indent}{INDENT}{i} += {node.attr[1]};"
                yield f"{indent}}}"
            else:
                yield wrapped(f"{self.expression(node)};", indent)

    def template(self, node: Node) -> str:
        match node.op:
            case "call":
                return f"{node.attr.name}({', '.join(f'{{{i}}}' for i in range(len(node.args)))})"
            case "return":
                return "return ({0})" if node.args else "return"
            case "row":
                return f"let {identifier(node.attr.name)} = {{0}}.read()"
            case "get":
                return identifier(node.attr.name)
            case "set":
                start = "" if node.attr in self.declared else "let mut "
                self.declared.add(node.attr)
                return f"{start}{identifier(node.attr.name)} = {{0}}"
        return self.target.spellings(widest(node))[node.op]

    def expression(self, node: Node) -> str:
        if isinstance(node, Value) and node.op == "const":
            return self.constant(node)
        template, args = self.template(node), [self.operand(arg) for arg in node.args]
        whole = {int(position) for position in _ARGUMENT.findall(template)}
        args = [arg if i in whole else _bracketed(arg) for i, arg in enumerate(args)]
        bits = next((arg.buffer.bits for arg in node.args if isinstance(arg, Ref)), 0)
        return template.format(*args, n=node.attr, bits=bits)

    def constant(self, value: Value) -> str:
        kind = self.target.spellings(value.shape)["type"]
        if value.shape.words == 1:
            return _number(value.attr[0] % (1 << int(kind[1:]))) + kind
        words = ", ".join(map(_number, value.attr))
        return f"transmute::<[u64; {value.shape.words}], {kind}>([{words}])"

    def operand(self, arg: Operand) -> str:
        if isinstance(arg, Ref):
            return self.pointer(arg)
        if arg.op == "argument":
            return identifier(arg.attr)
        return self.expression(arg) if arg in self.nested else self.names[arg]

    def pointer(self, ref: Ref) -> str:
        name = ref.buffer.name
        base = f"{name.upper()}.0.as_ptr()" if ref.buffer.role == "table" else identifier(name)
        if ref.index is None:
            return f"{base}.add({ref.offset})" if ref.offset else base
        index = _bracketed(self.operand(ref.index))
        if ref.offset:
            index += f".wrapping_add({_number(ref.offset % (1 << 64))})"
        return f"{base}.add({index} as usize)"
