"""Coordinate descent over the choices of one target. It compiles and times through a `Lab`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from fieldsmith.generator.choices import Site
from fieldsmith.generator.families import choices_of
from fieldsmith.harness.tune.objective import Comparison, Runs, weights_for

Settings = dict[str, str]
Failure = dict[str, Any]  # a failed check, as a manifest has it

FIRST = ("window", "multiply", "reduce", "square", "vartime")  # they tend to matter most
HEAT, CONFIRMATION, FINAL = 8, 25, 49  # runs of each contender
FINALS = 4  # at most, pooled: one slow spell should not undo the whole search
HOPELESS = 1.1  # a move that cost this much is not tried again beside other choices


class Code(NamedTuple):
    digest: str
    consulted: frozenset[str]  # the choices that had a say in it


class Lab(Protocol):
    def generate(self, candidates: Sequence[Settings]) -> list[Code]: ...
    def validate(self, candidates: Sequence[Settings]) -> list[list[Failure]]: ...
    def race(self, candidates: Sequence[Settings], runs: int) -> list[Runs]: ...


@dataclass
class State:
    """All that a later run needs to go on, as JSON can hold it. A move is CHOICE=OPTION."""

    best: Settings
    pending: list[str]
    costs: dict[str, float] = field(default_factory=dict)  # of each move, when last timed
    tried: list[str] = field(default_factory=list)  # digests
    failures: list[Failure] = field(default_factory=list)


class Search:
    def __init__(self, site: Site, held: Mapping[str, str], lab: Lab, width: int) -> None:
        """`width` candidates are prepared side by side."""
        self.held, self.lab, self.width, self.weights = held, lab, width, weights_for(site.spec)
        self.choices = choices = choices_of(site.spec)
        options = {n: o for n, c in choices.items() if c.tunable and (o := c.options_at(site))}
        self.defaults = {name: held.get(name, choices[name].default(site)) for name in options}
        free = [name for name in dict.fromkeys([*FIRST, *options]) if name in options.keys() - held]
        self.moves = [
            f"{name}={option}"
            for name in sorted(free, key=lambda name: bool(choices[name].needs))
            for option in _nearest_first(options[name], self.defaults[name])
        ]
        self.state = State(self.defaults, list(self.moves))

    def run(self, may_go_on: Callable[[], bool]) -> Iterator[None]:
        """Searches, and yields whenever `state` can be saved. May raise InvalidDefaults."""
        state = self.state
        if failures := self.lab.validate([self.defaults])[0]:
            raise InvalidDefaults(failures)
        state.tried = state.tried or [self.lab.generate([self.defaults])[0].digest]
        while state.pending and may_go_on():
            self._step()
            yield

    def final(self) -> tuple[Settings, Comparison]:
        """The best settings if they beat the defaults head to head, else the defaults."""
        best = self.state.best
        if best == self.defaults or self.lab.validate([best])[0]:
            [old] = self.lab.race([self.defaults], HEAT)
            return self.defaults, Comparison(self.weights, old, old)
        old, new = ({name: list[float]() for name in self.weights} for _ in range(2))
        for _ in range(FINALS):
            for pooled, runs in zip(
                (old, new), self.lab.race([self.defaults, best], FINAL), strict=True
            ):
                for name in runs:
                    pooled[name] += runs[name]
            if (comparison := Comparison(self.weights, old, new)).wins:
                return best, comparison
        return self.defaults, Comparison(self.weights, old, old)

    def _step(self) -> None:
        state, candidates = self.state, self._valid(self._untried())
        if not candidates:
            return
        incumbent, *others = self.lab.race([state.best, *candidates.values()], HEAT)
        heats = {
            move: Comparison(self.weights, incumbent, runs)
            for move, runs in zip(candidates, others, strict=True)
        }
        state.costs |= {move: heat.cost for move, heat in heats.items()}
        promising = sorted((m for m in heats if heats[m].cost < 1), key=state.costs.__getitem__)
        for place, move in enumerate(promising, 1):
            # Among many heats some are won by luck, so a winner must win again.
            again = self.lab.race([state.best, candidates[move]], CONFIRMATION)
            if Comparison(self.weights, *again).wins:
                state.best = candidates[move]
                hopeful = (m for m in self.moves if state.costs.get(m, 1) < HOPELESS)
                state.pending = list(dict.fromkeys([*promising[place:], *state.pending, *hopeful]))
                return

    def _untried(self) -> dict[str, Settings]:
        state, found = self.state, dict[str, Settings]()
        [code] = self.lab.generate([state.best])
        while state.pending and len(found) < self.width:
            name, _, option = (move := state.pending.pop(0)).partition("=")
            needs = {} if name in code.consulted else dict(self.choices[name].needs)
            candidate = state.best | needs | {name: option}
            if candidate != state.best and all(self.held.get(n, o) == o for n, o in needs.items()):
                found[move] = candidate
        for move, code in zip(list(found), self.lab.generate([*found.values()]), strict=True):
            if code.digest in state.tried:
                del found[move]
            else:
                state.tried.append(code.digest)
        return found

    def _valid(self, candidates: dict[str, Settings]) -> dict[str, Settings]:
        verdicts = dict(zip(candidates, self.lab.validate([*candidates.values()]), strict=True))
        for move, failures in verdicts.items():
            if failures:
                self.state.failures += failures
                self.state.costs[move] = HOPELESS
        return {move: candidates[move] for move, failures in verdicts.items() if not failures}


class InvalidDefaults(Exception):
    """The default choices failed validation. The argument is the list of failures."""


def _nearest_first(options: list[str], default: str) -> list[str]:
    return sorted(options, key=lambda option: abs(options.index(option) - options.index(default)))
