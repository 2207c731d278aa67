"""Runs a sample of each suite in the IR's interpreter, where nothing can run a target's C."""

import pickle
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from random import Random
from typing import Any

from fieldsmith.generator.ir.interpret import Interpreter
from fieldsmith.generator.ir.nodes import Value
from fieldsmith.generator.library.backend import Backend
from fieldsmith.generator.library.files import Library
from fieldsmith.generator.spec.model import Spec
from fieldsmith.generator.spec.storage import storage_of
from fieldsmith.generator.targets.cpu import count_operations
from fieldsmith.harness.cases.calls import Call, Suite
from fieldsmith.harness.evidence.checks import SHORTENED, Check
from fieldsmith.harness.system.host import collect_seldom

# In operations, of which Python does some 50,000 a second.
BUDGET = 5_000  # for each function, though the first call of a function or suite is always made
UNWRITTEN = 0xA5


class Driver(Interpreter):
    """Makes a suite's calls on the IR, as c/driver.c.j2 makes them on the C."""

    def __init__(self, backend: Backend, spec: Spec) -> None:
        element_bytes, self.storage = spec.field.byte_length, storage_of(spec)
        self.entries, self.lanes, self.steps = backend.entries, backend.lanes, 0
        self.costs = {n: count_operations(f.body).total() for n, f in self.entries.items()}
        self.bytes = {"f": element_bytes, "p": 1 + 2 * element_bytes}
        self.words = {"f": self.storage.size, "p": backend.point_words}
        self.spent = Counter[str]()
        self.decode = cache(self._decode)

    def compute(self, value: Value, args: list[tuple[Any, ...]]) -> tuple[Any, ...]:
        self.steps += 1
        return super().compute(value, args)

    def check(self, suite: Suite) -> Check:
        made = 0
        for call in self._sample(suite):
            made += 1
            try:
                fault = call.difference(*self._answer(call))
            except (AssertionError, IndexError) as error:  # the interpreter's checks of memory
                fault = str(error)
            if fault:
                return Check(suite.evidence, suite.name, "failed", f"{call}\n{fault}")
        if not made:
            reason = "the interpreter runs only what the IR holds" if suite.count else suite.note
            return Check(suite.evidence, suite.name, "skipped", reason)
        detail = f"{SHORTENED} {made} of " if made < suite.count else ""
        return Check(suite.evidence, suite.name, "passed", f"{detail}{suite.count} calls")

    def _sample(self, suite: Suite) -> Iterator[Call]:
        by_function: dict[str, list[Call]] = defaultdict(list)
        for call in filter(self._suits, suite.calls()):
            by_function[call.function].append(call)
        start = self.steps
        for function, calls in by_function.items():
            Random(0).shuffle(calls)
            # Many cases are refusals or edge values, which would leave most of the code untried.
            fullest = max(calls, key=lambda c: (c.returns > 0, len(set(c.gives)), _variety(c)))
            for call in [fullest, *(call for call in calls if call is not fullest)]:
                if self.spent[function] < BUDGET or self.steps == start:
                    before = self.steps
                    yield call
                    self.spent[function] += self.steps - before

    def _suits(self, call: Call) -> bool:
        if call.function not in self.entries or call.projective or call.raw:
            return False
        signature = call.signature
        longest = self.lanes + (self.costs[call.function] < BUDGET)  # of a batch
        longest *= max(1, *call.shape) if call.n <= longest else 1
        for i, (kind, data) in enumerate(zip(signature.inputs, call.inputs, strict=True)):
            if kind in self.bytes and len(data) > longest * self.bytes[kind]:
                return False
            if call.alias >> i & 1 and (kind in self.words) != (signature.output in self.words):
                return False  # one list cannot hold both words and bytes
        return True

    def _answer(self, call: Call) -> tuple[int, bytes]:
        signature, size = call.signature, len(call.gives)
        kind = signature.output
        length = size // self.bytes[kind] * self.words[kind] if kind in self.words else size
        output = [UNWRITTEN] * length
        args: list[Any] = [output] if kind else []
        for i, (own, data) in enumerate(zip(signature.inputs, call.inputs, strict=True)):
            values = list(data)
            if own in self.words:
                values = [w for one in _split(data, self.bytes[own]) for w in self.decode(own, one)]
            elif own == "w":
                values = [int.from_bytes(one, "little") for one in _split(data, 8)]
            if call.alias >> i & 1:
                output[: len(values)] = values
                values = output
            if i == 0 and signature.reads_output:
                continue
            args.append(None if own == "o" and not data else values)
            if own == "s":
                args.append(len(data))
        if signature.has_rows:
            step = call.n * self.storage.size
            for i, count in enumerate(call.shape):
                args[i] = [(args[i], row * step) for row in range(count)]
            args += call.shape
        if signature.takes_number:
            args.append(call.n)
        returned = self.run(self.entries[call.function], *args) or 0
        if kind not in self.words:
            return returned, bytes(output[:size])
        parts = _split(output[:length], self.words[kind])
        return returned, b"".join(self._encode(kind, part) for part in parts)

    def _decode(self, kind: str, data: bytes) -> list[int]:
        words = [UNWRITTEN] * self.words[kind]
        if kind == "f":
            self.run(self.entries["fe_from_bytes"], words, list(data))
        else:
            self.run(self.entries["point_from_bytes"], words, list(data), len(data))
        return words

    def _encode(self, kind: str, words: list[int]) -> bytes:
        data = [0] * self.bytes[kind]
        if kind == "f":
            self.run(self.entries["fe_to_bytes"], data, words)
        else:
            self.run(self.entries["point_to_bytes"], data, words, 0)
        return bytes(data)


def _variety(call: Call) -> int:
    return sum(len(set(data)) for data in call.inputs)


def _split(items: Sequence[int], size: int) -> list[Any]:
    return [items[at : at + size] for at in range(0, len(items), size)]


def main() -> None:
    """Takes a variant of one target, suites, and a limit on its size. Gives checks, or None."""
    collect_seldom()
    variant, suites, limit = pickle.load(sys.stdin.buffer)
    [backend] = Library(variant).backends.values()
    driver = Driver(backend, variant.spec)
    checks = [*map(driver.check, suites)] if sum(driver.costs.values()) <= limit else None
    pickle.dump(checks, sys.stdout.buffer)


if __name__ == "__main__":
    main()
