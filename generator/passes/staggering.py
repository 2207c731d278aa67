"""Software pipelining (Rau and Glaeser, 1981), for loops whose passes do not depend on each other.

A long chain of operations fills the CPU's queue with work that is not ready. So the chain is cut
into stages, and each pass does every stage, each for another index.
"""

from dataclasses import replace
from functools import cache

from ..ir.builder import Builder
from ..ir.nodes import WORD, Effect, Function, Node, Operand, Ref, Value, inputs
from ..targets.target import Target
from .dead_code import drop_dead_code
from .rewriting import rewrite

STAGE_DEPTH = 4  # operations in a row
MOST_HANDED_ON = 12  # registers; more are spilled
LONGEST_PASS = 400  # operations; a longer pass has enough parallel work of its own
Stages = dict[Node, int]


def stagger_loops(function: Function, target: Target) -> Function:
    def stagger(node: Node) -> bool | None:
        if node not in function.independent_loops or not (stages := _stages(node.body)):
            return None
        _record(function.builder, node, stages)
        return True

    return drop_dead_code(rewrite(function, stagger)) if function.independent_loops else function


def _is_repeated(node: Node) -> bool:
    """Whether it is cheaper to compute again in each stage than to hand on."""
    is_load = node.op.startswith("load")
    return isinstance(node, Value) and (is_load or node.op == "const" or node.shape == WORD)


def _stages(body: list[Node]) -> Stages:
    """The stage of each operation, as late as it can be. Empty if staging would gain nothing."""
    nodes = [node for node in body if node.op != "comment" and not _is_repeated(node)]
    stores = [node for node in nodes if isinstance(node, Effect)]
    is_plain = all(node.op.startswith("store") for node in stores)
    if not is_plain or len(nodes) > LONGEST_PASS or any(n.op in ("call", "get") for n in body):
        return {}
    heights = dict.fromkeys(nodes, 0)
    for node in reversed(nodes):
        for value in filter(heights.__contains__, inputs(node)):
            heights[value] = max(heights[value], heights[node] + 1)
    depth = max(heights.values(), default=0) + 1
    for count in range(round(depth / STAGE_DEPTH), 1, -1):
        stages = {node: (depth - 1 - height) * count // depth for node, height in heights.items()}
        if len(_handed_on(stages)) <= MOST_HANDED_ON:
            return stages
    return {}


def _handed_on(stages: Stages) -> dict[tuple[Value, int], None]:
    """The pairs of a value and a stage that receives it from the stage before."""
    return {
        (value, stage): None
        for node, own in stages.items()
        for value in inputs(node)
        for stage in range(stages.get(value, own) + 1, own + 1)
    }


def _record(b: Builder, loop: Node, stages: Stages) -> None:
    """Records the pipelined loop. A stage out of range takes the last index, and stores nothing."""
    (start, stop), (counter, step), last = inputs(loop), loop.attr, max(stages.values())
    assert start.is_zero
    inside = set(loop.body)
    assert isinstance(step, int)
    handed = {key: b.variable("staged", b.const(0, key[0].shape)) for key in _handed_on(stages)}
    with b.loop(stop + last * step, step=step) as i:
        given = {key: variable.get() for key, variable in handed.items()}

        @cache
        def value(stage: int, x: Value) -> Value:
            if x is counter:
                return (i - stage * step).at_most(stop - step)
            if x not in inside or (x, stage) in given:
                return given.get((x, stage), x)
            return b.define(x.op, x.shape, operands(stage, x), x.attr, x.secret)

        def operands(stage: int, node: Node) -> tuple[Operand, ...]:
            return tuple(
                value(stage, x) if isinstance(x, Value) else place(stage, x) for x in node.args
            )

        def place(stage: int, ref: Ref) -> Ref:
            return ref if ref.index is None else replace(ref, index=value(stage, ref.index))

        stores = []
        for node, stage in sorted(stages.items(), key=lambda item: -item[1]):
            if isinstance(node, Value):
                value(stage, node)
            else:
                stores.append((node, operands(stage, node)))
        passed = {(x, stage): value(stage - 1, x) for x, stage in handed}
        with b.when(b.const(last * step - 1).below(i)):
            for node, args in stores:
                b.effect(node.op, *args, attr=node.attr)
        for key, x in passed.items():
            handed[key].set(x)
