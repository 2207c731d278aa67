"""Finds the values that need no name, because they can be written inside their users."""

from collections.abc import Callable
from math import inf
from operator import itemgetter

from ..ir.nodes import WORD, Buffer, Effect, Function, Node, Operand, Ref, Value, inputs, widest
from .rewriting import users

MOST_OPERATIONS = 12  # in one statement; one on vectors takes longer to spell, and counts twice
PRODUCT_DELAY = 4  # operations; compilers keep the order, and a slow product should start early
# Public arithmetic is repeated wherever it is used, so that indexes read as indexes.
INDEX_ARITHMETIC = "add", "sub", "mul", "less"
DEEPEST_INDEX = 3


def nested(function: Function, repeats: Callable[[Node, int], bool]) -> set[Operand]:
    """`repeats` tells whether the spelling of a node has a given operand more than once."""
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
                if fits and _takes(node, arg) and not repeats(node, position):
                    size, reads, due = size + more, reads | also, min(due, by)
                    found.add(arg)
            if isinstance(node, Effect) and node.body:
                visit(node.body)
            if node.op == "comment" or (isinstance(node, Effect) and node.body):
                movable.clear()  # a value stays in its step
            elif changed := _writes(node):
                movable = {v: about for v, about in movable.items() if changed not in about[1]}
            elif isinstance(node, Value) and len(uses[node]) == 1:
                movable[node] = size, reads, due

    visit(function.body)
    return found


def _takes(node: Node, operand: Operand) -> bool:
    """A loop would compute its bound again and again, and compilers warn of `x = x`."""
    is_same = isinstance(operand, Value) and node.op == "set" and operand.attr is node.attr
    return node.op != "loop" and not is_same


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
    params = node.attr.params if node.op == "call" else ()
    has_output = any(isinstance(param, Buffer) and param.role == "output" for param in params)
    return "memory" if has_output or isinstance(node, Effect) else None
