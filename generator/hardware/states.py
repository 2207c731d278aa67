"""A one-hot state machine: a register for each state, of which at most one is high."""

from dataclasses import dataclass, field

from .rtl import Module, Signal, any_of


@dataclass
class State:
    active: Signal
    entered: Signal  # high in the cycle before its first
    leaving: Signal  # high in its last cycle
    ways_in: list[Signal] = field(default_factory=list)


class Controller:
    """States follow one another in the order in which they are added, unless one jumps."""

    def __init__(self, module: Module, rst: Signal, start: Signal) -> None:
        self.module, self.rst, self.start = module, rst, start
        self.states, self.next = list[State](), start

    def then(self, name: str, until: Signal | None = None) -> State:
        """Adds a state, which lasts one cycle, or until a condition holds."""
        module, name = self.module, f"s{len(self.states)}_{name}"
        active = module.register(name)
        leaving = active if until is None else module.wire(f"{name}_ends", active & until)
        self.states.append(state := State(active, module.later(f"{name}_begins"), leaving))
        state.ways_in.append(self.next)
        self.next = leaving
        return state

    def repeat(self, first: State, unless: Signal) -> None:
        """Jumps from the latest state back to an earlier one, unless a condition holds."""
        first.ways_in.append(self.next & ~unless)
        self.next &= unless

    def finish(self) -> Signal:
        """Gives a signal that is high from the end until the next start."""
        module, restart = self.module, self.module.wire("restart", self.rst | self.start)
        finished = module.register("finished")
        module.update(finished, restart, 0)
        module.update(finished, self.next, 1)
        for state in self.states:
            module.assign(state.entered, any_of(state.ways_in))
            is_first = state is self.states[0]
            begins = state.entered & ~(self.rst if is_first else restart)
            module.update(state.active, begins, 1)
            module.update(state.active, restart | state.leaving, 0)
        return finished & ~self.start
