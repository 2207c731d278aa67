"""Decides which functions the C compiler must keep out of line, keep scalar, or flatten."""

from functools import lru_cache
from math import inf

from ..ir.nodes import Function, has_vectors, walk
from ..targets.target import Target

# Larger functions stay out of line: copies of them cost more in cache than their calls do.
INLINE_BUDGET = 50
FLAT_BUDGET = 1500
# These need a frame of their own, or move bytes, which compilers vectorise badly.
APART = "loop", "keep", "clear_stack", "reveal", "load_big", "store_big"


def plan_calls(function: Function, target: Target) -> Function:
    function.out_of_line = _inlined_size(function) > INLINE_BUDGET
    # Compilers slow integer code down by vectorising it, if they are offered the means.
    callees = [node.attr for node in walk(function.body) if node.op == "call"]
    function.scalar = function.out_of_line and not callees and not has_vectors(function)
    function.flat &= all(f.flat or has_vectors(f) for f in callees)  # words would only spill
    function.flat &= sum(map(_inlined_size, callees)) <= FLAT_BUDGET
    for callee in callees if function.flat else ():
        callee.out_of_line = callee.scalar = False
    return function


@lru_cache(1024)
def _inlined_size(function: Function) -> float:
    nodes = walk(function.body)
    if any(node.op in APART for node in nodes):
        return inf
    return len(nodes) + sum(_inlined_size(node.attr) for node in nodes if node.op == "call")
