"""Lowers one kernel to machine code that any calling convention can wrap.

The code has no prologue, symbol or relocation. Its wrapper puts the parameters and two pointers,
to the constants and to room for spills, in registers.
"""

from dataclasses import dataclass
from itertools import groupby
from typing import cast

from ...ir.nodes import (
    BLOCK,
    Buffer,
    Effect,
    Function,
    Node,
    Ref,
    Value,
    Variable,
    inputs,
    variables,
)
from .allocation import allocate
from .encoding import Encoded, encode
from .machine import SPILLS, VECTOR_BYTES, VECTORS, Instruction, Memory, Place
from .selection import MNEMONICS, READS, WRITES, select

# System V's order, so that C has nothing to move. Go lets assembly overwrite all of them.
ARGUMENTS = ("rdi", "rsi", "rdx", "rcx", "r8", "r9")
PINNED = 8  # a loop's variables that stay in registers; the rest stay in memory


@dataclass(frozen=True)
class Kernel:
    arguments: dict[str, str]  # the register of each parameter
    constants: tuple[int, ...]
    constants_register: str
    slots: int  # of 16 bytes, for spills
    vectors: list[str]  # the registers that it overwrites
    code: list[Encoded]

    spills_register = SPILLS


def can_lower(function: Function) -> bool:
    """Whether it is straight-line 128-bit code, with at most one loop that a parameter counts."""

    def plain(node: Node) -> bool:
        refs = (arg for arg in node.args if isinstance(arg, Ref))
        return node.op in ("const", "comment") or (
            node.op in (*MNEMONICS, *READS, *WRITES)
            and (isinstance(node, Effect) or node.shape == BLOCK)
            and all(ref.index is None and ref.buffer in function.params for ref in refs)
        )

    def counted(node: Node) -> bool:
        if not isinstance(node, Effect) or node.op != "loop":
            return False
        start, stop = inputs(node)
        simple = start.is_zero and stop in function.params and node.attr[1] == 1
        return simple and all(map(plain, node.body))

    rest = [node for node in function.body if not plain(node)]
    return len(function.params) < len(ARGUMENTS) and len(rest) <= 1 and all(map(counted, rest))


def lower(function: Function) -> Kernel:
    names = [p.name if isinstance(p, Buffer) else p.attr for p in function.params]
    arguments, pointer = dict(zip(names, ARGUMENTS, strict=False)), ARGUMENTS[len(names)]
    carried = variables(function.body)
    pinned = min(len(carried), PINNED)
    in_memory = [Memory(SPILLS, VECTOR_BYTES * i) for i in range(len(carried) - pinned)]
    places: list[Place] = [*VECTORS[:pinned], *in_memory]
    homes: dict[Variable, Place] = dict(zip(carried, places, strict=True))
    pool: dict[tuple[int, ...], Memory] = {}

    def constant(words: tuple[int, ...]) -> Memory:
        return pool.setdefault(words, Memory(pointer, VECTOR_BYTES * len(pool)))

    def straight(nodes: list[Node]) -> list[Instruction]:
        block = select(nodes, arguments, homes, constant)
        return allocate(block, VECTORS[pinned:], len(in_memory))

    code: list[Instruction] = []
    for is_loop, group in groupby(function.body, key=lambda node: node.op == "loop"):
        if is_loop:
            loop = cast(Effect, next(group))
            code += _repeated(straight(loop.body), arguments[cast(Value, loop.args[1]).attr])
        else:
            code += straight(list(group))
    used = {operand for instruction in code for operand in instruction.operands}
    offsets = (m.offset for m in used if isinstance(m, Memory) and m.base == SPILLS)
    return Kernel(
        arguments,
        tuple(word for words in pool for word in words),
        pointer,
        max(offsets, default=-1) // VECTOR_BYTES + 1,
        [name for name in VECTORS if name in used],
        list(map(encode, code)),
    )


def _repeated(body: list[Instruction], counter: str) -> list[Instruction]:
    """A counted loop. A jump is relative to its own end, so the backward one adds its size."""
    body = [*body, Instruction("SUB", (counter, 1))]
    length = sum(len(encode(instruction).code) for instruction in body)
    jumps = ((size, Instruction("JNZ", (-length - size,))) for size in (2, 6))
    size, back = next((size, jump) for size, jump in jumps if len(encode(jump).code) == size)
    skip = [Instruction("TEST", (counter, counter)), Instruction("JZ", (length + size,))]
    return [*skip, *body, back]
