"""Instruction selection: an AVX instruction for each operation of straight-line IR."""

from collections.abc import Callable, Mapping
from typing import cast

from ...ir.nodes import Node, Ref, Value, Variable, inputs
from .machine import VECTOR_BYTES, Block, Given, Memory, Place, Source, Step

MNEMONICS = {
    "xor": "VPXOR",
    "and": "VPAND",
    "or": "VPOR",
    "shl": "VPSLLQ",
    "shr": "VPSRLQ",
    "clmul": "VPCLMULQDQ",
    "unpack_low": "VPUNPCKLQDQ",
    "unpack_high": "VPUNPCKHQDQ",
    "align": "VPALIGNR",
    "interleave_low": "VPUNPCKLBW",
    "interleave_high": "VPUNPCKHBW",
    "shuffle_bytes": "VPSHUFB",
}
READS, WRITES = ("load", "load_word", "get"), ("store", "store_word", "set")
COMMUTATIVE = ("VPXOR", "VPAND", "VPOR", "VPCLMULQDQ")


def select(
    nodes: list[Node],
    pointers: Mapping[str, str],
    variables: Mapping[Variable, Place],
    constant: Callable[[tuple[int, ...]], Memory],
) -> Block:
    block, known = Block([], []), dict[Value, Source]()

    def source(value: Value) -> Source:
        if value.op == "const" and value not in known:
            known[value] = Given(constant(value.attr), constant=True)
        return known[value]

    def place(node: Node) -> Place:
        if node.op in ("get", "set"):
            return variables[node.attr]
        ref, size = cast(Ref, node.args[0]), 8 if node.op.endswith("_word") else VECTOR_BYTES
        return Memory(pointers[ref.buffer.name], 8 * ref.offset, size)

    for node in nodes:
        if node.op in WRITES:
            [stored] = map(source, inputs(node))
            if isinstance(stored, Given) and not stored.constant:  # another store may overwrite it
                block.steps.append(stored := Step("VMOVDQU", (stored,)))
            block.stores.append((place(node), stored))
        elif node.op in READS:
            assert not block.stores, "a kernel's loads come before its stores"
            known[cast(Value, node)] = Given(place(node))
        elif isinstance(node, Value) and node.op != "const":
            mnemonic, operands, immediate = _instruction(node)
            known[node] = step = Step(mnemonic, tuple(map(source, operands)), immediate)
            block.steps.append(step)
    return block


def swapped(step: Step) -> Step:
    """The same result from the sources in the other order."""
    halves = step.immediate and step.immediate >> 4 | (step.immediate & 1) << 4
    return Step(step.mnemonic, step.sources[::-1], halves)


def _instruction(value: Value) -> tuple[str, list[Value], int | None]:
    operands = list(inputs(value))
    if value.op == "align" and operands[0].is_zero:
        return "VPSRLDQ", operands[1:], value.attr
    if value.op == "align" and operands[1].is_zero:
        return "VPSLLDQ", operands[:1], VECTOR_BYTES - value.attr
    return MNEMONICS[value.op], operands, value.attr
