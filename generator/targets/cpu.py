"""How long code takes on a CPU, if nothing limits it but the ports that its operations need."""

import tomllib
from collections import Counter
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from ..ir.nodes import Node, trip_count, walk, widest
from ..ir.operations import OPERATIONS

Work = Counter[tuple[str, int]]  # operations, by name and by the bits of their registers
WORD_BITS = 64


@dataclass(frozen=True, eq=False)
class Cpu:
    """`cpus.toml` explains the keys."""

    name: str
    picks: list[str]
    issue: int
    ports: dict[str, dict[str, dict[str, float]]]
    llvm: str = ""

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


@cache
def _needs(cpu: Cpu, op: str, bits: int) -> dict[str, float]:
    widths = [w for w in cpu.ports if WORD_BITS < int(w) <= bits] or [str(WORD_BITS)]
    table = {key: needs for width in widths for key, needs in cpu.ports[width].items()}
    return table.get(op) or table.get(OPERATIONS[op].kind) or table["multiply"]


@cache
def cpus() -> dict[str, Cpu]:
    data = tomllib.loads(files(__package__).joinpath("cpus.toml").read_text("utf-8"))
    return {key: Cpu(**cpu) for key, cpu in data.items()}


def work_of(body: list[Node]) -> Work:
    """Through calls and loops. A loop of unknown length counts once."""
    work: Work = Counter()
    for node in body:
        if OPERATIONS[node.op].kind:
            work[node.op, WORD_BITS * (1 if node.op == "call" else widest(node).words)] += 1
        if node.op == "call":
            work.update(work_of(node.attr.body))
        elif node.body:
            leaves_early = any(inner.op == "return" for inner in walk(node.body))
            trips = 1 if leaves_early else trip_count(node) or 1
            work.update({key: n * trips for key, n in work_of(node.body).items()})
    return work


def count_operations(body: list[Node]) -> Counter[str]:
    """By class."""
    counts: Counter[str] = Counter()
    for (op, _), n in work_of(body).items():
        counts[OPERATIONS[op].kind] += n
    return counts
