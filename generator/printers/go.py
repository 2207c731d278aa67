"""Prints the portable target's field routines as Go, formatted as gofmt would."""

from collections.abc import Iterator

from ..ir.nodes import (
    DOUBLE,
    WORD,
    Buffer,
    Effect,
    Function,
    Node,
    Operand,
    Ref,
    Value,
    buffers,
    inputs,
    variables,
)

# Go has no 128-bit integer. `double` and its methods are in the package's element.go.
SPELLINGS = {
    WORD: {
        "xor": "{0} ^ {1}",
        "and": "{0} & {1}",
        "shl": "{0} << {n}",
        "shr": "{0} >> {n}",
        "narrow": "{0}.low",
        "load": "{0}",
    },
    DOUBLE: {
        "xor": "{0}.xor({1})",
        "and": "{0}.and({1})",
        "shr": "{0}.shiftRight({n})",
        "mul_wide": "mulWide({0}, {1})",
    },
}
TYPES = {WORD: "uint64", DOUBLE: "double"}


def name(function: Function) -> str:
    first, *rest = function.name.split("_")
    return first + "".join(map(str.capitalize, rest))


def parameters(function: Function) -> list[tuple[str, str]]:
    """Each name and type. Every buffer is one element."""
    return [
        (p.name, "*words") if isinstance(p, Buffer) else (p.attr, "uint64") for p in function.params
    ]


def signature(function: Function) -> str:
    listed = ", ".join(map(" ".join, parameters(function)))
    return f"({listed}) {TYPES[function.result]}" if function.result else f"({listed})"


def body(function: Function) -> str:
    return "\n".join(_Body(function).lines())


class _Body:
    def __init__(self, function: Function) -> None:
        self.function = function
        self.names: dict[Value, str] = {}

    def lines(self) -> Iterator[str]:
        for buffer in buffers(self.function.body):
            if buffer.role == "local":
                yield f"\tvar {buffer.name} [{buffer.size}]uint64"
        for variable in variables(self.function.body):
            yield f"\tvar {variable.name} {TYPES[variable.shape]}"
        yield from self.block(self.function.body, "\t")

    def block(self, nodes: list[Node], indent: str) -> Iterator[str]:
        for node in nodes:
            if isinstance(node, Effect) and node.op == "loop":
                (start, stop), i = map(self.operand, inputs(node)), node.attr[0].attr
                yield f"{indent}for {i} := uint64({start}); {i} < {stop}; {i} += {node.attr[1]} {{"
                yield from self.block(node.body, indent + "\t")
                yield f"{indent}}}"
            elif isinstance(node, Effect):
                yield indent + self.expression(node)
            elif node.op != "const":
                self.names[node] = f"{node.label}{len(self.names)}"
                yield f"{indent}{self.names[node]} := {self.expression(node)}"

    def expression(self, node: Node) -> str:
        args = [self.operand(arg, whole=node.op == "call") for arg in node.args]
        match node.op:
            case "comment":
                return f"// {node.attr}"
            case "call":
                return f"{name(node.attr)}({', '.join(args)})"
            case "get":
                return str(node.attr.name)
            case "set":
                return f"{node.attr.name} = {args[0]}"
            case "store":
                return f"{args[0]} = {args[1]}"
            case "return":
                return f"return {args[0]}"
        assert isinstance(node, Value)
        return SPELLINGS[node.shape][node.op].format(*args, n=node.attr)

    def operand(self, arg: Operand, whole: bool = False) -> str:
        if isinstance(arg, Ref):
            assert arg.index is None
            if whole and arg.buffer.role == "local":
                return f"(*words)({arg.buffer.name}[{arg.offset}:])"
            return arg.buffer.name if whole else f"{arg.buffer.name}[{arg.offset}]"
        if arg.op != "const":
            return str(arg.attr) if arg.op == "argument" else self.names[arg]
        high, low = (str(w) if w < 1024 else hex(w) for w in divmod(arg.attr[0], 1 << 64))
        return f"double{{{high}, {low}}}" if arg.shape == DOUBLE else low
