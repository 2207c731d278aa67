"""Register allocation. It spills the value that is needed last (Belady, 1966)."""

from collections import defaultdict, deque
from collections.abc import Sequence
from itertools import count

from .machine import (
    SPILLS,
    VECTOR_BYTES,
    Block,
    Given,
    Instruction,
    Memory,
    Place,
    Source,
    Step,
    move,
)
from .schedule import first_safe_store, orders
from .selection import COMMUTATIVE, swapped

# A value that is in memory already is cheaper to give up, so it counts as this much further off.
CLEAN_WEIGHT = 2

Store = tuple[Place, Source]


def allocate(block: Block, registers: Sequence[str], first_slot: int) -> list[Instruction]:
    """Allocates each candidate order of the block, and keeps the shortest code."""
    tries = (_Allocator(_with_stores(block, o), registers, first_slot).run() for o in orders(block))
    return min(tries, key=len)


def _with_stores(block: Block, order: list[Step]) -> list[Step | Store]:
    """Each store comes as early as it may, which frees its register."""
    safe = first_safe_store(order)
    ready: dict[Source, int] = {step: position + 1 for position, step in enumerate(order)}
    timed: list[tuple[int, Step | Store]] = [(ready[step], step) for step in order]
    timed += ((max(safe, ready.get(store[1], 0)), store) for store in block.stores)
    return [action for _, action in sorted(timed, key=lambda pair: pair[0])]


def _sources(action: Step | Store) -> tuple[Source, ...]:
    return action.sources if isinstance(action, Step) else action[1:]


class _Allocator:
    def __init__(
        self, actions: list[Step | Store], registers: Sequence[str], first_slot: int
    ) -> None:
        self.actions, self.free, self.first_slot = actions, list(registers), first_slot
        self.held: dict[Source, str] = {}
        self.spilled: dict[Source, Memory] = {}
        self.code: list[Instruction] = []
        self.now = 0
        self.uses: dict[Source, deque[int]] = defaultdict(deque)
        for position, action in enumerate(actions):
            for source in _sources(action):
                self.uses[source].append(position)

    def run(self) -> list[Instruction]:
        for self.now, action in enumerate(self.actions):  # noqa: B020
            if isinstance(action, Step):
                self.compute(action)
            else:
                self.code.append(move(action[0], self.in_register(action[1], ())))
                self.release(action[1:])
            # Only now, or a spill could overwrite a slot that this instruction was to read.
            for source in _sources(action):
                if not self.uses[source]:
                    self.spilled.pop(source, None)
        return self.code

    def compute(self, step: Step) -> None:
        """Only the second of two sources can be read from memory."""
        form = min(step, swapped(step), key=self.cost) if step.mnemonic in COMMUTATIVE else step
        operands: list[Place | int] = [self.in_register(form.sources[0], form.sources)]
        for second in form.sources[1:]:
            direct = self.is_operand(second)
            operands.append(
                self.place(second) if direct else self.in_register(second, form.sources)
            )
        if form.immediate is not None:
            operands.append(form.immediate)
        self.release(form.sources)
        self.held[step] = register = self.take(())
        instruction = Instruction(form.mnemonic, (register, *operands))
        if instruction != move(register, register):
            self.code.append(instruction)

    def cost(self, step: Step) -> tuple[int, int]:
        """How many loads the step takes. In a tie, the source needed again sooner is loaded."""
        first, second = step.sources
        loads = isinstance(self.place(first), Memory) + (not self.is_operand(second))
        return loads, self.uses[first][1] if len(self.uses[first]) > 1 else len(self.actions)

    def home(self, source: Source) -> Place | None:
        return source.place if isinstance(source, Given) else self.spilled.get(source)

    def place(self, source: Source) -> Place:
        place = self.held.get(source) or self.home(source)
        assert place
        return place

    def is_operand(self, source: Source) -> bool:
        """Whether it can be read where it is. A 16-byte read would overrun an odd last word."""
        place = self.place(source)
        return isinstance(place, str) or place.size == VECTOR_BYTES

    def in_register(self, source: Source, keep: tuple[Source, ...]) -> str:
        place = self.place(source)
        if isinstance(place, str):
            return place
        self.held[source] = register = self.take(keep)
        self.code.append(move(register, place))
        return register

    def release(self, sources: tuple[Source, ...]) -> None:
        for source in sources:
            self.uses[source].popleft()
            if not self.uses[source] and source in self.held:
                self.free.append(self.held.pop(source))

    def take(self, keep: tuple[Source, ...]) -> str:
        if self.free:
            # The low eight have shorter encodings.
            self.free.sort(key=lambda name: (len(name), name))
            return self.free.pop(0)
        victim = max((source for source in self.held if source not in keep), key=self.distance)
        if not self.home(victim):
            taken = set(self.spilled.values())
            slots = (Memory(SPILLS, VECTOR_BYTES * i) for i in count(self.first_slot))
            self.spilled[victim] = slot = next(slot for slot in slots if slot not in taken)
            self.code.append(move(slot, self.held[victim]))
        return self.held.pop(victim)

    def distance(self, source: Source) -> int:
        return (self.uses[source][0] - self.now) * (CLEAN_WEIGHT if self.home(source) else 1)
