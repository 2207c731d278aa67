"""Checks a finished function against the table of operations and the target."""

from ..ir.builder import Leak
from ..ir.nodes import Function, Node, Ref, Value, inputs, widest
from ..ir.operations import OPERATIONS
from ..ir.words import signed
from ..targets.target import Target


class Malformed(Exception):
    """A pass or an algorithm made something that is no valid program."""


def verify(function: Function, target: Target) -> Function:
    def block(body: list[Node], known: set[object]) -> None:
        for node in body:
            if fault := _fault(node, known, target):
                raise Malformed(f"{function.name}: `{node.op}` {fault}")
            if not function.vartime and _leaks(node):
                raise Leak(f"{function.name}: `{node.op}` gives a secret away")
            if isinstance(node, Value):
                known.add(node)
            elif node.op == "set":
                known.add(node.attr)
            elif node.body:
                block(node.body, known | {node.attr[0]} if node.op == "loop" else set(known))

    block(function.body, {param for param in function.params if isinstance(param, Value)})
    return function


def _fault(node: Node, known: set[object], target: Target) -> str:
    operation = OPERATIONS.get(node.op)
    if operation is None or operation.span == "elements":
        return "is no operation on words"
    if operation.arity not in (None, len(node.args)):
        return f"takes {operation.arity} operands"
    if not isinstance(node.attr, operation.attr or type(None)):
        return "has the wrong kind of attribute"
    if any(value not in known for value in inputs(node)):
        return "uses a value that is not there yet"
    if operation.meaning and isinstance(node, Value):
        shapes = {arg.shape for arg in node.args if isinstance(arg, Value)}
        if len(shapes) > 1 or not (operation.converts or node.shape in shapes):
            return "has operands of the wrong shape"
        if not target.has(node.op, widest(node)):
            return f"is not spelled for {target.name}"
    if node.op == "get" and node.attr not in known:
        return "reads a variable that is not there yet"
    if node.op == "mul_signed":
        # C would cut a wide factor silently. A constant one shows that the limbs are too long.
        limit = 1 << target.multiplier_bits - 1
        constants = (signed(factor.attr[0]) for factor in inputs(node) if factor.op == "const")
        if not all(-limit <= constant < limit for constant in constants):
            return f"has a factor that is too wide for {target.name}"
    return ""


def _leaks(node: Node) -> bool:
    operation, is_secret = OPERATIONS[node.op], False
    for position, arg in enumerate(node.args):
        if isinstance(arg, Ref):
            if arg.index is not None and arg.index.secret:
                return True
            is_secret |= arg.buffer.secret and node.op != "given"
        elif arg.secret:
            if position in operation.public or not _takes_a_secret(node, position):
                return True
            is_secret = True
    if node.op == "call" and node.attr.vartime:
        return True
    if isinstance(node, Value) and not node.secret and node.op != "reveal":
        return is_secret or (node.op == "get" and node.attr.secret)
    return False


def _takes_a_secret(node: Node, position: int) -> bool:
    if node.op == "call":
        return bool(node.attr.params[position].secret)
    return node.op != "set" or bool(node.attr.secret)
