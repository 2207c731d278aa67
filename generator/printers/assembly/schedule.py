"""Instruction scheduling: candidate orders of a block, which the allocator chooses between."""

from collections import defaultdict
from collections.abc import Iterator

from .machine import Block, Given, Source, Step


def orders(block: Block) -> Iterator[list[Step]]:
    for order in (block.steps, _on_demand(block)):
        yield order
        yield _freeing_first(order)


def first_safe_store(order: list[Step]) -> int:
    """How many steps must run before any store, as the result may alias an operand."""
    reading = (
        position + 1
        for position, step in enumerate(order)
        if any(isinstance(source, Given) and not source.constant for source in step.sources)
    )
    return max(reading, default=0)


def _on_demand(block: Block) -> list[Step]:
    """Depth first from the stores: nothing is computed until something needs it."""
    done: dict[Step, None] = {}
    pending = [source for _, source in reversed(block.stores) if isinstance(source, Step)]
    while pending:
        missing = [s for s in pending[-1].sources if isinstance(s, Step) and s not in done]
        if missing:
            pending.append(missing[0])
        else:
            done[pending.pop()] = None
    return list(done)


def _freeing_first(order: list[Step]) -> list[Step]:
    """The same order, but the last user of a result runs as soon as it can."""
    users: dict[Source, dict[Step, None]] = defaultdict(dict)
    for step in order:
        for source in step.sources:
            users[source][step] = None
    done: dict[Step, None] = {}

    def frees(step: Step) -> bool:
        results = [source for source in step.sources if isinstance(source, Step)]
        return all(r in done for r in results) and any(len(users[r]) == 1 for r in results)

    for first in order:
        pending = [first]
        while pending:
            if (step := pending.pop()) in done:
                continue
            done[step] = None
            for source in step.sources:
                users[source].pop(step, None)
            touched = (step, *(source for source in step.sources if len(users[source]) == 1))
            pending += (user for value in touched for user in users[value] if frees(user))
    return list(done)
