"""Finds the values that need no variable, because they can be printed inside their users."""

from math import inf
from operator import itemgetter

from ..ir.nodes import WORD, Effect, Function, Node, Operand, Ref, Value, inputs, outputs, widest
from ..targets.target import Target
from .rewriting import users

MOST_OPERATIONS = 12  # in one statement; one on vectors takes longer to spell, and counts twice
PRODUCT_DELAY = 4  # operations; compilers keep the order, and a slow product should start early
# Public arithmetic is repeated wherever it is used, so that indexes read as indexes.
INDEX_ARITHMETIC = "add", "sub", "mul", "less"
DEEPEST_INDEX = 3


def nested(function: Function, target: Target) -> set[Operand]:
    uses, found = users(function), set[Operand]()
    depths: dict[Value, int] = {}

    def is_index(value: Value) -> bool:
        if value.shape != WORD or value.secret:
            return False
        if value.op in INDEX_ARITHMETIC:
            depth = 1 + max(depths.get(operand, 0) for operand in inputs(value))
            if depth <= DEEPEST_INDEX:
                depths[value] = depth
        return value.op == "const" or value in depths

    def visit(body: list[Node]) -> None:
        # Each with its size, what it reads, and the last position that it may move to.
        movable: dict[Operand, tuple[int, set[object], float]] = {}
        for at, node in enumerate(body):
            if isinstance(node, Value) and (node.is_zero or is_index(node)):
                found.add(node)
                continue
            size, reads = _size(node), _reads(node)
            due = at + PRODUCT_DELAY if node.op == "clmul" else inf
            offers = [(*movable.pop(a), i, a) for i, a in enumerate(node.args) if a in movable]
            for more, also, by, position, arg in sorted(offers, key=itemgetter(0)):
                fits = size + more <= MOST_OPERATIONS and at <= by
                if fits and _takes(node, position, target):
                    size, reads, due = size + more, reads | also, min(due, by)
                    found.add(arg)
            if node.body:
                visit(node.body)
                movable.clear()
            elif node.op == "comment":
                movable.clear()  # a value stays in its step
            elif changed := _writes(node):
                movable = {v: about for v, about in movable.items() if changed not in about[1]}
            elif isinstance(node, Value) and len(uses[node]) == 1:
                movable[node] = size, reads, due

    visit(function.body)
    return found


def _takes(node: Node, position: int, target: Target) -> bool:
    """Whether to nest an operand: not if it would be computed twice, or would give `x = x`."""
    operand = node.args[position]
    if node.op == "set" and isinstance(operand, Value):
        return operand.attr is not node.attr
    spelling = target.spellings(widest(node)).get(node.op, "")
    return node.op != "loop" and spelling.count(f"{{{position}}}") < 2


def _size(node: Node) -> int:
    if node.op in ("get", "set"):
        return 0
    return 2 if widest(node).words > 1 else 1


def _reads(node: Node) -> set[object]:
    if node.op == "get":
        return {node.attr}
    return {"memory"} if any(isinstance(arg, Ref) for arg in node.args) else set()


def _writes(node: Node) -> object:
    if node.op == "set":
        return node.attr
    return "memory" if isinstance(node, Effect) or outputs(node) else None
