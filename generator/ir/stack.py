"""How deep a function's stack can reach, and the code that clears it afterwards."""

from collections.abc import Sequence
from functools import lru_cache

from .builder import Builder
from .nodes import Buffer, Function, Ref, Shape, Value, buffers, inputs, walk

FRAME = 80  # a return address and saved registers
ALIGNMENT = 64  # of the buffers of a vector target, and so of its frames
# Compilers reorder, and so spill more than is alive at once in our order. The harness checks this.
SPILL_FACTOR = 3
UNSPILLED = 40  # bytes that stay in registers even on a small machine
# In reordering a sum, a compiler may make all of its products before it adds any.
INTEGER_PRODUCTS = "mul", "mul32", "mul_wide", "mul_signed"
STORES_AT_ONCE = 8


@lru_cache(1024)
def depth(function: Function, vectors: bool) -> int:
    """An upper estimate in bytes, for an optimising compiler."""
    nodes = walk(function.body)
    sizes = (buffer.byte_length for buffer in buffers(function.body) if buffer.role == "local")
    alive, now, most = set[Value](), 0, 0
    for node in reversed(nodes):
        if isinstance(node, Value) and node in alive:
            now -= _bytes(node)
        for value in set(inputs(node)) - alive:
            alive.add(value)
            now += _bytes(value)
        most = max(most, now)
    deepest = max((depth(node.attr, vectors) for node in nodes if node.op == "call"), default=0)
    unit = ALIGNMENT if vectors else 8
    buffered = sum(size + -size % unit for size in sizes) + ALIGNMENT * vectors
    hoisted = sum(_bytes(n) for n in nodes if isinstance(n, Value) and n.op in INTEGER_PRODUCTS)
    spilled = most + max(hoisted, (SPILL_FACTOR - 1) * (most - UNSPILLED))
    return FRAME + buffered + spilled + deepest


def wiper(name: str, functions: Sequence[Function], lanes: int) -> Function:
    b, step = Builder(name), STORES_AT_ONCE * lanes
    words = -(-max(depth(f, lanes > 1) for f in functions) // (8 * step)) * step
    area = Ref(Buffer("area", words, "wiped", builder=b))
    with b.loop(words, step=step) as i:
        for at in range(0, step, lanes):
            b.store(area + i + at, b.const(0, Shape(lanes)))
        b.effect("keep", area)
    return b.finish(f"Clears the {8 * words} bytes of stack below its caller.")


def then_wipe(function: Function, lanes: int) -> Function:
    b = Builder(f"{function.name}_and_wipe")
    args = [
        (b.input if p.role == "input" else b.output)(p.name, p.size, p.bits)
        if isinstance(p, Buffer)
        else b.argument(p.attr, secret=p.secret)
        for p in function.params
    ]
    result = function(*args)
    b.call(wiper(f"wipe_after_{function.name}", [function], lanes))
    if result:
        b.returns(result)
    return b.finish(f"Calls {function.name}, and then clears the stack that it used.")


def _bytes(value: Value) -> int:
    return value.shape.words * value.shape.bits // 8
