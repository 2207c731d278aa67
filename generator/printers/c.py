"""Prints IR as C. No other Python module makes C statements."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from functools import cache, lru_cache
from itertools import groupby
from typing import NamedTuple

from ..ir.nodes import (
    DOUBLE,
    WORD,
    Buffer,
    Function,
    Node,
    Operand,
    Ref,
    Shape,
    Value,
    buffers,
    walk,
    widest,
)
from ..ir.operations import OPERATIONS
from ..ir.words import signed
from ..passes.nesting import nested
from ..targets.cpu import count_operations
from ..targets.target import Target
from .text import COLUMNS, INDENT, comment, literal, wrapped

LONGEST_SPELLING = 22
_FIELD = re.compile(r"\{(\w+)[^}]*\}")
_PARAMETERS = {"0": "a", "1": "b", "2": "c", "n": "n"}
# The same on every target.
_STATEMENTS = {
    "keep": "KEEP({0})",
    "clear_registers": "clear_registers()",
    "clear_stack": "CLEAR_STACK({n[0]}, {n[1]})",
    "get": "{n.name}",
    "set": "{n.name} = {0}",
    "when": "if ({0})",
}


class Spelling(NamedTuple):
    template: str
    macro: str = ""  # the definition that the template needs


class Body(NamedTuple):
    lines: list[str]
    macros: set[str]  # the definitions that they need


class Listing(NamedTuple):
    definitions: dict[Function, str]
    macros: list[str]  # that they use


class Emitter:
    """Prints the prototypes and definitions of one target's functions."""

    def __init__(self, target: Target, prefix: str) -> None:
        self.target, self.prefix = target, prefix

    def symbol(self, function: Function) -> str:
        """The function's name outside its target's file."""
        return f"{self.prefix}_{self.target.name}_{function.name}"

    def type(self, shape: Shape) -> str:
        return self.target.spellings(shape)["type"]

    def prototype(self, function: Function, name: str = "") -> str:
        result = self.type(function.result) if function.result else "void"
        params = []
        for param in function.params:
            if isinstance(param, Buffer):
                params.append(f"{_pointee(param)} *{param.name}")
            else:
                params.append(f"{self.type(param.shape)} {param.attr}")
        return f"{result} {name or self.symbol(function)}({', '.join(params) or 'void'})"

    def head(self, function: Function, exported: bool) -> str:
        words = ["INTERNAL" if exported else "static", "SCALAR" if function.scalar else "TARGET"]
        if function.out_of_line:
            words.append("NOINLINE")
        if function.flat:
            words.append("FLATTEN")
        return " ".join([*words, self.prototype(function, function.name)])

    def listing(self, functions: list[Function], exported: Collection[Function] = ()) -> Listing:
        definitions = {f: self.definition(f, f in exported) for f in functions}
        return Listing(definitions, sorted({m for f in functions for m in self.body(f).macros}))

    def definition(self, function: Function, exported: bool) -> str:
        notes = "Variable time." if function.vartime else "Constant time."
        if all(node.op not in ("call", "loop", "when") for node in walk(function.body)):
            counts = sorted(count_operations(function.body).items())
            notes += f" Cost: {', '.join(f'{n} {kind}' for kind, n in counts) or 'none'}."
        gap = " " if len(f"/* {function.doc} {notes} */") <= COLUMNS else "\n"
        head = comment(function.doc + gap + notes), wrapped(self.head(function, exported))
        return "\n".join([*head, "{", *self.body(function).lines, "}"])

    def body(self, function: Function) -> Body:
        return _body(function, self.target.serving(function), self.prefix)


@lru_cache(1024)
def _body(function: Function, target: Target, prefix: str) -> Body:
    printer = _Printer(Emitter(target, prefix), function)
    return Body(list(printer.lines()), printer.macros)


@cache
def _spelling(target: Target, op: str, shape: Shape) -> Spelling:
    """Wraps an intrinsic or a long spelling in a macro, named alike on every target."""
    text = target.spellings(shape)[op]
    if op == "const" or "{place}" in text or (shape.words == 1 and len(text) <= LONGEST_SPELLING):
        return Spelling(text)
    fields = dict(sorted((field[1], field[0]) for field in _FIELD.finditer(text)))
    width = "" if shape == WORD else "_double" if shape == DOUBLE else str(shape.words * shape.bits)
    name = f"{op}_{width}" if op[-1].isdigit() and width.isdigit() else op + width
    head = f"#define {name}({', '.join(map(_PARAMETERS.__getitem__, fields))})"
    body = _FIELD.sub(_parameter, text)
    body = body if _is_simple(body) else f"({body})"
    gap = " " if len(f"{head} {body}") <= COLUMNS else f" \\\n{INDENT}"
    return Spelling(f"{name}({', '.join(fields.values())})", head + gap + body)


def _parameter(field: re.Match[str]) -> str:
    return _PARAMETERS[field[1]] if _stands_alone(field) else f"({_PARAMETERS[field[1]]})"


@cache
def _exposed(template: str) -> set[int]:
    """The operands that stand beside an operator, and so may need brackets."""
    fields = (field for field in _FIELD.finditer(template) if field[1].isdigit())
    return {int(field[1]) for field in fields if not _stands_alone(field)}


def _stands_alone(field: re.Match[str]) -> bool:
    """Whether it is a whole argument, a whole right side, or the whole template."""
    before, after = field.string[: field.start()], field.string[field.end() :]
    is_whole = before.endswith(("(", ", ", " = ")) and after[:1] in ("", ",", ")")
    return is_whole or not before + after


def _is_simple(expression: str) -> bool:
    """Whether it has no binary operator outside brackets."""
    depth = 0
    for character in expression:
        depth += (character in "([") - (character in ")]")
        if character == " " and depth == 0:
            return False
    return True


def _pointee(buffer: Buffer) -> str:
    if buffer.row_bits:
        return "const any_pointer"
    return f"{'const ' if buffer.role in ('input', 'table') else ''}uint{buffer.bits}_t"


class _Printer:
    def __init__(self, emitter: Emitter, function: Function) -> None:
        self.emitter, self.function = emitter, function
        self.names: dict[Value, str] = {}
        self.macros: set[str] = set()
        self.serials: Counter[str] = Counter()
        self.first_sets = {n.attr: n for n in reversed(walk(function.body)) if n.op == "set"}
        self.nested = nested(function, emitter.target)

    def lines(self) -> Iterator[str]:
        used = buffers(self.function.body)
        declarators: dict[str, dict[str, str]] = {}  # by type, and then by name
        for buffer in (buffer for buffer in used if buffer.role == "local"):
            arrays = declarators.setdefault(f"LOCAL {_pointee(buffer)}", {})
            arrays[buffer.name] = f"{buffer.name}[{buffer.size}]"
        args = (arg for node in walk(self.function.body) for arg in node.args)
        for ref in (arg for arg in args if isinstance(arg, Ref) and arg.name and arg.index is None):
            pointers = declarators.setdefault(_pointee(ref.buffer), {})
            pointers[ref.name] = f"*{ref.name} = {self.operand(Ref(ref.buffer, ref.offset))}"
        for kind, named in declarators.items():
            yield wrapped(f"{kind} {', '.join(named.values())};", INDENT)
        for param in self.function.params:
            if isinstance(param, Buffer) and param not in used:
                yield f"{INDENT}(void){param.name};"
        yield from self.block(self.function.body, INDENT)

    def block(self, body: list[Node], indent: str) -> Iterator[str]:
        statements = (node for node in body if node not in self.nested)
        for kind, nodes in groupby(statements, self.listed_type):
            if kind:
                listed = ", ".join(map(self.declarator, nodes))
                yield wrapped(f"{kind} {listed};", indent)
                continue
            for node in nodes:
                if node.op == "comment" and node is not body[0]:
                    yield ""
                yield from self.statement(node, indent)

    def statement(self, node: Node, indent: str) -> Iterator[str]:
        if isinstance(node, Value):
            yield wrapped(f"const {self.emitter.type(node.shape)} {self.declarator(node)};", indent)
        elif node.op == "comment":
            yield comment(node.attr, indent)
        elif node.body:
            yield wrapped(f"{self.expression(node)} {{", indent)
            yield from self.block(node.body, indent + INDENT)
            yield f"{indent}}}"
        else:
            yield wrapped(f"{self.expression(node)};", indent)

    def listed_type(self, node: Node) -> str:
        """The type, if the node can share a declaration with its neighbours; else ""."""
        if isinstance(node, Value) and node.op.startswith(("load", "get", "const")):
            return f"const {self.emitter.type(node.shape)}"
        if node.op == "set" and self.first_sets[node.attr] is node:
            return self.emitter.type(node.attr.shape)
        return ""

    def declarator(self, node: Node) -> str:
        if not isinstance(node, Value):
            return self.expression(node)
        self.names[node] = self.function.builder.unused(f"{node.label}{self.serials[node.label]}")
        self.serials[node.label] += 1
        return f"{self.names[node]} = {self.expression(node)}"

    def template(self, node: Node) -> str:
        match node.op:
            case "call":
                fields = ", ".join(f"{{{i}}}" for i in range(len(node.args)))
                return f"{node.attr.name}({fields})"
            case "return":
                return "return {0}" if node.args else "return"
            case "row":
                kind = _pointee(node.attr)
                return f"{kind} *{node.attr.name} = ({kind} *){{place}}"
            case "loop":
                i, step = node.attr[0].attr, node.attr[1]
                advance = f"{i}++" if step == 1 else f"{i} += {step}"
                return f"for (uint64_t {i} = {{0}}; {i} < {{1}}; {advance}, AS_WRITTEN)"
        return _STATEMENTS.get(node.op) or self.spelled(node.op, widest(node))

    def spelled(self, op: str, shape: Shape) -> str:
        template, macro = _spelling(self.emitter.target, op, shape)
        if macro:
            self.macros.add(macro)
        return template

    def expression(self, node: Node) -> str:
        if isinstance(node, Value) and node.op == "const":
            return self.constant(node)
        template, args = self.template(node), [self.operand(arg) for arg in node.args]
        for i in _exposed(template):
            if self.needs_brackets(node, i, args[i]):
                args[i] = f"({args[i]})"
        place, bits = "", 0
        if node.args and isinstance(ref := node.args[0], Ref):
            place, bits = f"{self.base(ref)}[{self.position(ref)}]", ref.buffer.bits
            if isinstance(node, Value) and ref.buffer.bits != node.shape.bits:
                place = f"({self.emitter.type(node.shape)}){place}"
        return template.format(*args, n=node.attr, place=place, bits=bits)

    def needs_brackets(self, node: Node, position: int, text: str) -> bool:
        arg = node.args[position]
        continues = isinstance(arg, Value) and arg.op == node.op and OPERATIONS[node.op].commutes
        return not (_is_simple(text) or (continues and position == 0) or node.op == "return")

    def constant(self, value: Value) -> str:
        words: tuple[int, ...] = value.attr
        each = list(map(literal, words))
        if not self.emitter.target.has("const", value.shape):
            return each[0]
        if len(words) > 1 and len(set(words)) == 1:
            return self.spelled("splat", value.shape).format(each[0])
        listed = ", ".join(map(_signed_literal, reversed(words)))
        high, low = map(literal, divmod(words[0], 1 << 64))
        template = self.spelled("const", value.shape)
        return template.format(words=listed, each=each, high=high, low=low)

    def operand(self, arg: Operand) -> str:
        if isinstance(arg, Ref):
            if arg.name and arg.index is None:
                return arg.name
            position = self.position(arg)
            return self.base(arg) if position == "0" else f"&{self.base(arg)}[{position}]"
        if arg.op == "argument":
            return str(arg.attr)
        return self.expression(arg) if arg in self.nested else self.names[arg]

    def base(self, ref: Ref) -> str:
        is_table = ref.buffer.role == "table"
        return f"{self.emitter.prefix}_{ref.buffer.name}" if is_table else ref.buffer.name

    def position(self, ref: Ref) -> str:
        if ref.index is None:
            return str(ref.offset)
        index = self.operand(ref.index)
        return f"{index} + {ref.offset}" if ref.offset else index


def _signed_literal(word: int) -> str:
    if -1024 < signed(word) < 0:
        return str(signed(word))
    return f"(long long){literal(word)}" if signed(word) < 0 else literal(word)
