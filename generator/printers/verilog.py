"""Prints a circuit's modules as Verilog-2001."""

import re
from collections.abc import Iterator
from textwrap import wrap

from ..hardware.rtl import Assignment, Module, Note, Signal, any_of, by_value
from .text import COLUMNS, INDENT

INFIX = {
    **{"xor": "^", "and": "&", "or": "|"},
    **{"add": "+", "subtract": "-", "multiply": "*", "equal": "==", "below": "<"},
}
PREFIX = {"not": "~", "negate": "-", "parity": "^"}


def definition(module: Module) -> str:
    ports = [f"input wire {_sized(port)}" for port in module.inputs]
    ports += [f"output wire {_sized(port)}" for port in module.outputs]
    head = [*comment(module.doc), f"module {module.name} (", _listed(ports), ");"]
    return "\n".join([*head, *_declarations(module), *_body(module), "endmodule", ""])


def spelled(x: Signal) -> str:
    args = list(map(_operand, x.args)) if x.op not in ("join", "read") else []
    match x.op:
        case "name":
            return str(x.attr)
        case "constant":
            return f"{x.width}'d{x.attr}" if x.attr < 1000 else f"{x.width}'h{x.attr:x}"
        case "slice":
            top = f"{x.attr + x.width - 1}:" if x.width > 1 else ""
            return f"{args[0]}[{top}{x.attr}]"
        case "read":
            return f"{x.attr}[{spelled(x.args[0])}]"
        case "join":
            return "{" + ", ".join(map(spelled, reversed(x.args))) + "}"
        case "repeat":
            return f"{{{x.attr}{{{spelled(x.args[0])}}}}}"
        case "choose":
            return "{} ? {} : {}".format(*args)
    return PREFIX[x.op] + args[0] if x.op in PREFIX else f" {INFIX[x.op]} ".join(args)


def _operand(x: Signal) -> str:
    is_open = x.op in INFIX or x.op in ("choose", "negate", "parity")
    return f"({spelled(x)})" if is_open else spelled(x)


def _declarations(module: Module) -> Iterator[str]:
    for kind, signals in (("reg", module.registers), ("wire", module.wires)):
        for width in sorted({signal.width for signal in signals}, reverse=True):
            names = ", ".join(signal.attr for signal in signals if signal.width == width)
            yield from _statement(f"{kind} {_range(width)}{names};")
    for memory in module.memories:
        yield f"{INDENT}reg {_range(memory.width)}{memory.name} [0:{memory.depth - 1}];"


def _body(module: Module) -> Iterator[str]:
    for item in module.body:
        if isinstance(item, Note):
            yield from ("", *comment(item.text, INDENT))
        elif isinstance(item, Assignment):
            yield from _statement(f"assign {spelled(item.wire)} = {spelled(item.value)};")
        else:
            ports = ", ".join(f".{port}({spelled(x)})" for port, x in item.ports.items())
            yield from _statement(f"{item.module.name} {item.name} ({ports});")
    if module.updates:
        yield from ("", f"{INDENT}always @(posedge clk) begin")
        for place, cases in module.updates.items():
            for i, (value, conditions) in enumerate(by_value(cases).items()):
                test = f"{'else if' if i else 'if'} ({spelled(any_of(conditions))})"
                yield from _statement(f"{test} {spelled(place)} <= {spelled(value)};", 2)
        yield f"{INDENT}end"


def _sized(signal: Signal) -> str:
    return f"{_range(signal.width)}{signal.attr}"


def _range(width: int) -> str:
    return f"[{width - 1}:0] " if width > 1 else ""


def _listed(lines: list[str]) -> str:
    return ",\n".join(INDENT + line for line in lines)


def _statement(text: str, level: int = 1) -> list[str]:
    return _wrapped(text, INDENT * level, INDENT * (level + 1))


def comment(text: str, indent: str = "") -> list[str]:
    """Comment lines. Words that tools would read as directives get an underscore."""
    safe = "".join(c if " " <= c <= "~" and c not in "\\`" else "_" for c in text)
    safe = re.sub(r"(?i)\b(verilator|synopsys|synthesis|pragma)\b", r"_\1", safe)
    return _wrapped(safe, f"{indent}// ", f"{indent}// ")


def _wrapped(text: str, first: str, later: str) -> list[str]:
    if len(first + text) <= COLUMNS:
        return [first + text]
    return wrap(
        text, COLUMNS, initial_indent=first, subsequent_indent=later, break_long_words=False
    )
