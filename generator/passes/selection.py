"""Instruction selection: three-way XORs, and the guards that keep a compiler constant-time."""

from ..ir.nodes import WORD, Function, Node, Value, inputs, walk
from ..targets.target import Target
from .dead_code import drop_dead_code
from .rewriting import rewrite, users


def fuse_xors(function: Function, target: Target) -> Function:
    """Uses three-way XORs. Left to itself, Clang reorders long sums and spills their terms."""
    values = (node for node in walk(function.body) if isinstance(node, Value))
    xors = [value for value in values if value.op == "xor" and target.has("xor3", value.shape)]
    if not xors:
        return function
    uses = users(function)
    for xor in xors:
        inner = next((v for v in inputs(xor) if v.op == "xor" and len(uses[v]) == 1), None)
        if inner is not None:
            xor.op, xor.args = "xor3", (*inner.args, *(a for a in xor.args if a is not inner))
    return drop_dead_code(function)


def guard_secrets(function: Function, target: Target) -> Function:
    """Hides carries and products, where compilers would branch or call their library."""

    def guard(node: Node) -> None:
        if node.op.startswith("store") and target.has("hide", WORD):
            # A row of constants would become a call of memset, which a small device may lack.
            place, value = node.args
            if isinstance(value, Value) and value.op == "const" and value.shape == WORD:
                node.args = place, function.builder.define("hide", WORD, (value,), None, False)
        if not isinstance(node, Value) or not node.secret:
            return
        if node.op == "mul" and target.has("mul_secret", node.shape):
            node.op = "mul_secret"
        elif node.op in ("shr", "sar") and target.has("hide", node.shape):
            # A compiler can tell that the top of a sum is a carry, and get it by comparing.
            [total] = inputs(node)
            if total.op in ("add", "sub"):
                node.args = (function.builder.define("hide", total.shape, (total,), None, True),)

    is_needed = target.has("hide", WORD) or target.has("mul_secret", WORD)
    return rewrite(function, guard) if is_needed else function
