"""Estimates how much stack a function uses, and builds the code that wipes it afterwards.

The depths, with and without optimisation, are upper estimates in bytes. The harness checks them
against the compiled code.
"""

from collections.abc import Sequence
from functools import lru_cache

from ..ir.builder import Builder
from ..ir.nodes import WORD, Buffer, Function, Node, Operand, Value, buffers, inputs, walk, widest

FRAME = 80  # a return address and saved registers
ALIGNMENT = 64  # of the buffers of a vector target, and so of its frames
SIGNAL_FRAME = 5 * 1024  # what Linux saves of AVX-512 or of AArch64, and a handler's first frames
# Compilers reorder, and so spill more than is alive at once in our order.
SPILL_FACTOR = 3
MOST_REORDERED = 2048  # bytes of vectors, whose order compilers mostly keep
UNSPILLED = 40  # bytes that stay in registers even on a small machine
# In reordering a sum, a compiler may make all of its products before it adds any.
INTEGER_PRODUCTS = "mul", "mul32", "mul_wide", "mul_signed"
HELPER_VALUES = 48  # in the frames of the target's own helpers, where those are not inlined
GAP = 48  # bytes; more than the padding at the top of a frame, which a wipe cannot reach


@lru_cache(1024)
def depth(function: Function, lanes: int, optimised: bool = True) -> int:
    nodes = walk(function.body)
    sizes = (buffer.byte_length for buffer in buffers(function.body) if buffer.role == "local")
    unit = ALIGNMENT if lanes > 1 else 8
    buffered = sum(size + -size % unit for size in sizes) + (ALIGNMENT if lanes > 1 else 0)
    callees = [depth(node.attr, lanes, optimised) for node in nodes if node.op == "call"]
    if optimised:
        return FRAME + buffered + _spilled(nodes) + max(callees, default=0)
    return FRAME + buffered + sum(map(_copies, nodes)) + max([*callees, HELPER_VALUES * 8 * lanes])


def _spilled(nodes: list[Node]) -> int:
    alive, now, most = set[Value](), 0, 0
    for node in reversed(nodes):
        if isinstance(node, Value) and node in alive:
            now -= _bytes(node)
        for value in set(inputs(node)) - alive:
            alive.add(value)
            now += _bytes(value)
        most = max(most, now)
    hoisted = sum(_bytes(n) for n in nodes if isinstance(n, Value) and n.op in INTEGER_PRODUCTS)
    reordered = (SPILL_FACTOR - 1) * (most - UNSPILLED)
    if any(value.shape.words > 1 for value in alive):
        reordered = min(reordered, MOST_REORDERED)
    return most + max(hoisted, reordered)


def _copies(node: Node) -> int:
    """The stack bytes of a node, unoptimised. An intrinsic copies its operands and result twice."""
    shape = max(widest(node), WORD)
    copies = (1 + max(1, len(node.args))) * (2 if shape.words > 1 else 1)
    return copies * shape.words * shape.bits // 8


def wiper(name: str, functions: Sequence[Function], lanes: int) -> Function:
    _wipe(b := Builder(name), f"{name}_stack", functions, lanes)
    return b.finish("Clears the registers, and then the stack.")


def _wipe(b: Builder, name: str, functions: Sequence[Function], lanes: int) -> None:
    """The registers go first, or a signal could save them below the stack that is cleared."""
    inner = Builder(name)
    depths = (max(depth(f, lanes, optimised) for f in functions) for optimised in (True, False))
    inner.effect("clear_stack", attr=tuple(GAP + size + -size % 16 for size in depths))
    b.effect("clear_registers")
    b.call(inner.finish("Clears the stack below its caller."))


def then_wipe(function: Function, lanes: int) -> Function:
    b = Builder(f"{function.name}_and_wipe")
    result = _lowered(function)(*_same_parameters(b, function))
    _wipe(b, f"wipe_after_{function.name}", [function], lanes)
    if result is not None:
        b.returns(result)
    return b.finish(f"Calls {function.name}, and then clears what it left behind.")


def _lowered(function: Function) -> Function:
    b = Builder(f"{function.name}_lower")
    args, gap = _same_parameters(b, function), b.local("gap", GAP // 8)
    result = function(*args)
    b.effect("keep", gap)
    if result is not None:
        b.returns(result)
    return b.finish(
        f"Calls {function.name} further down the stack, where a wipe clears every byte."
    )


def _same_parameters(b: Builder, function: Function) -> list[Operand]:
    return [
        (b.input if p.role == "input" else b.output)(p.name, p.size, p.bits)
        if isinstance(p, Buffer)
        else b.argument(p.attr, secret=p.secret)
        for p in function.params
    ]


def _bytes(value: Value) -> int:
    return value.shape.words * value.shape.bits // 8
