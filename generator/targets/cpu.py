"""The cost model: how long code takes on a CPU, if only its execution ports limit it."""

import tomllib
from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

from ..ir.nodes import Function, Node, Value, inputs, trip_count, walk, widest
from ..ir.operations import OPERATIONS, evaluate
from ..ir.words import Words

Work = Counter[tuple[str, int]]  # operations, by name and by the bits of their registers
Known = dict[Value, Words]
WORD_BITS = 64


@dataclass(frozen=True, eq=False)
class Cpu:
    """`cpus.toml` explains the keys."""

    name: str
    picks: list[str]
    issue: int
    ports: dict[str, dict[str, dict[str, float]]]
    llvm: str = ""
    waits: dict[str, float] = field(default_factory=dict)

    def cycles(self, work: Work) -> float:
        """The busiest set of ports sets the time. Waiting for results is not counted."""
        loads: dict[frozenset[str], float] = {}
        for (op, bits), count in work.items():
            for ports, cycles in _needs(self, op, bits).items():
                loads[frozenset(ports)] = loads.get(frozenset(ports), 0) + count * cycles
        sets = {frozenset[str]()}
        for own in loads:
            sets |= {own | other for other in sets if own & other} | {own}
        confined = (sum(n for own, n in loads.items() if own <= s) / len(s) for s in sets if s)
        return max(work.total() / self.issue, *confined, 0)

    def latency(self, body: list[Node]) -> float:
        """The longest chain of operations, in XORs' latencies, of code with no loop or call."""
        ready: dict[Node, float] = {}
        for node in body:
            kind = OPERATIONS[node.op].kind
            wait = self.waits.get(node.op) or self.waits.get(kind, kind not in ("", "memory"))
            ready[node] = wait + max([ready.get(value, 0) for value in inputs(node)], default=0)
        return max(ready.values(), default=0)


@cache
def _needs(cpu: Cpu, op: str, bits: int) -> dict[str, float]:
    widths = [w for w in cpu.ports if WORD_BITS < int(w) <= bits] or [str(WORD_BITS)]
    table = {key: needs for width in widths for key, needs in cpu.ports[width].items()}
    kind = OPERATIONS[op].kind
    return table.get(op) or table["multiply" if kind == "hash" else kind]


@cache
def cpus() -> dict[str, Cpu]:
    data = tomllib.loads(files(__package__).joinpath("cpus.toml").read_text("utf-8"))
    return {key: Cpu(**cpu) for key, cpu in data.items()}


def work_of(body: list[Node], known: Known | None = None) -> Work:
    """Counts operations, into calls and loops. A branch or a loop of unknown length counts once.

    With `known`, even an empty one, it is the work of one run: those values and the constants are
    followed into calls, where they settle the lengths of loops and which branches are taken.
    """

    @cache
    def of_call(callee: Function, args: tuple[Words | None, ...]) -> Work:
        given = zip(callee.params, args, strict=True)
        passed = {p: x for p, x in given if x and isinstance(p, Value)}
        return of_block(callee.body, (known or {}) | passed)

    def of_block(nodes: list[Node], values: Known) -> Work:
        work: Work = Counter()
        for node in nodes:
            if OPERATIONS[node.op].kind:
                work[node.op, WORD_BITS * (1 if node.op == "call" else widest(node).words)] += 1
            if node.op == "call":
                args = (values.get(arg) if isinstance(arg, Value) else None for arg in node.args)
                work.update(of_call(node.attr, tuple(args)))
            elif node.body:
                trips = _trips(node, values)
                work.update({key: n * trips for key, n in of_block(node.body, values).items()})
            elif known is not None and isinstance(node, Value):
                _learn(node, values)
        return +work

    return of_block(body, dict(known or {}))


def _learn(value: Value, known: Known) -> None:
    if value.op == "const":
        known[value] = value.attr
    elif OPERATIONS[value.op].meaning and all(arg in known for arg in value.args):
        args = [known[arg] for arg in inputs(value)]
        known.setdefault(value, evaluate(value.op, value.attr, value.shape, args))


def _trips(node: Node, known: Known) -> int:
    """How many times the body of a loop or a branch runs."""
    args = [known[value][0] for value in inputs(node) if value in known]
    if node.op == "when":
        return int(all(args))
    if any(inner.op == "return" for inner in walk(node.body)):
        return 1
    return len(range(args[0], args[1], node.attr[1])) if args[1:] else trip_count(node) or 1


def count_operations(body: list[Node]) -> Counter[str]:
    return by_class(work_of(body))


def by_class(work: Work) -> Counter[str]:
    """Adds up the operations of each cost class."""
    counts: Counter[str] = Counter()
    for (op, _), n in work.items():
        counts[OPERATIONS[op].kind] += n
    return counts
