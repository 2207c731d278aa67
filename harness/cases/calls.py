"""Suites of test calls, packed for the C driver (c/driver.c.j2) and checked by running it."""

import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

from fieldsmith.generator.library.declarations import (
    DECLARATIONS,
    SCALAR_BYTES,
    Declaration,
    Direction,
    Parameter,
    Type,
    declarations_of,
)
from fieldsmith.generator.spec.model import Spec
from fieldsmith.harness.evidence.checks import SHORTENED, Check, Status
from fieldsmith.harness.system.processes import complaint, run

_KINDS = {Type.ELEMENT: "f", Type.POINT: "p", Type.BYTE: "b", Type.BASE: "w"}


class Signature(NamedTuple):
    """How the driver passes a function's arguments, with a letter for each kind.

    The kinds are f (field elements), p (points), b (bytes), s (bytes, then their length), o (bytes,
    or a null pointer if empty), w (elements of the base field) and i (field elements as they are in
    memory). The last two are sent as the integers of their C type, each in 8 little-endian bytes.
    """

    number: int
    output: str
    inputs: str
    takes_number: bool  # one that is not the length of an input
    reads_output: bool  # what it holds at first is then the first input
    has_rows: bool  # the output and the first input are cut into rows


def _signature(number: int, function: Declaration) -> Signature:
    lengths = [(each.name,) for each in function.numbers]

    def kind(pointer: Parameter) -> str:
        if pointer.type == Type.BYTE and pointer.length in lengths:
            return "s"
        return "o" if pointer.optional else _KINDS[pointer.type]

    output = "".join(kind(each) for each in function.pointers if each.direction == Direction.OUT)
    inputs = "".join(map(kind, function.inputs))
    takes_number = len(lengths) > inputs.count("s")
    is_read = any(each.is_read for each in function.pointers)
    has_rows = any(each.rows for each in function.pointers)
    if is_read:
        inputs = output + inputs
    return Signature(number, output, inputs, takes_number, is_read, has_rows)


def signatures_of(spec: Spec) -> dict[str, Signature]:
    return {f.name: _signature(n, f) for n, f in enumerate(declarations_of(spec).values())}


SIGNATURES = {f.name: _signature(number, f) for number, f in enumerate(DECLARATIONS.values())}
_MULTIPLIES = [
    f.name
    for f in DECLARATIONS.values()
    if any(SCALAR_BYTES in each.length for each in f.inputs)
    and not f.name.startswith(("scalar", "signature"))
]
_HEADER = struct.Struct("<BBBBHHIII")  # struct header in the driver
_WORD = struct.Struct("<I")
# Variants with the same code link to the same driver, which need not answer the same calls twice.
_answered: set[tuple[Path, bytes]] = set()


class Call(NamedTuple):
    """One entry of a suite; `Suite.expect` says what the fields mean."""

    function: str
    inputs: list[bytes]
    gives: bytes
    returns: int
    n: int
    alias: int
    projective: bool
    raw: bool
    shape: tuple[int, int]
    signature: Signature
    request: slice  # where it lies in the suite
    answer: slice

    def __str__(self) -> str:
        lines = [self.function]
        for i, data in enumerate(self.inputs):
            shared = " (also the output)" if self.alias >> i & 1 else ""
            lines.append(f"input {i + 1}{shared}: {data.hex()}")
        if self.signature.has_rows:
            lines.append("rows: {}, columns: {}".format(*self.shape))
        if self.signature.takes_number:
            lines.append(f"last argument: {self.n}")
        if self.raw:
            lines.append("elements are the integers in memory, in 8 little-endian bytes")
        if self.projective:
            lines.append("each point P was passed as (P + G) - G")
        return "\n".join(lines)

    def difference(self, returned: int, got: bytes) -> str:
        """Describes how a result differs from the expected one. Empty if it is right."""
        if returned != self.returns:
            return f"expected to return {self.returns}, but returned {returned}"
        return "" if got == self.gives else f"expected: {self.gives.hex()}\ngot: {got.hex()}"


@dataclass
class Suite:
    """Calls with expected results, computed once for a spec and run on each variant and target."""

    evidence: str
    name: str
    note: str = ""  # added to the check's detail; with no calls, the reason for skipping
    count: int = 0
    requests: bytearray = field(default_factory=bytearray)
    answers: bytearray = field(default_factory=bytearray)
    functions: set[str] = field(default_factory=set)  # that it calls
    signatures: dict[str, Signature] = field(default_factory=SIGNATURES.copy)

    def expect(
        self,
        function: str,
        *inputs: bytes,
        gives: bytes = b"",
        returns: int = 0,
        n: int = 0,
        alias: int = 0,
        projective: bool = False,
        raw: bool = False,
        shape: tuple[int, int] = (0, 0),
    ) -> None:
        """Adds a call. Elements and points go in and out encoded.

        `n` is the function's last argument, if that is a count or a flag. Bit i of `alias` puts
        input i in the output's buffer. With `projective`, input points come out of an addition.
        With `raw`, elements go in and out as kind i. `shape` is a matrix's rows and columns.
        """
        skew = self.count.bit_count() & 1  # follows no period of the caller's loops
        signature = self.signatures[function]
        flags, alias = (skew, projective, raw), alias | signature.reads_output
        self.requests += _HEADER.pack(signature.number, *flags, *shape, alias, n, len(gives))
        for data in inputs:
            self.requests += _WORD.pack(len(data)) + data
        self.answers += _WORD.pack(returns) + gives
        self.functions.add(function)
        self.count += 1

    def run(self, driver: Path) -> Check:
        if not self.count:
            return self._check("skipped", self.note)
        passed = self._check("passed", f"{self.count} calls{self.note and '; '}{self.note}")
        if (trial := (driver, sha256(self.requests + self.answers).digest())) in _answered:
            return passed
        outcome = run([driver], bytes(self.requests))
        if outcome.returncode == 0 and outcome.stdout == self.answers:
            _answered.add(trial)
            return passed
        for call in self.calls():
            got = outcome.stdout[call.answer]
            if len(outcome.stdout) < call.answer.stop:
                return self._check("failed", f"{call}\n{complaint(outcome)}")
            if fault := call.difference(_WORD.unpack_from(got)[0], got[_WORD.size :]):
                return self._check("failed", f"{call}\n{fault}")
        return self._check("failed", complaint(outcome))

    def borrow(self, function: str, other: "Suite") -> None:
        """Adds another suite's calls to one function."""
        self._take(other, lambda name: name == function)

    def thinned(self, step: int) -> "Suite":
        """A shorter suite, which keeps only one scalar multiplication in every `step`."""
        turns = {name: cycle(range(step)) for name in _MULTIPLIES}
        thin = Suite(self.evidence, self.name, f"{SHORTENED} one scalar multiplication in {step}")
        thin.signatures = self.signatures
        thin._take(self, lambda name: name not in turns or not next(turns[name]))
        return thin if thin.count < self.count else self

    def _take(self, other: "Suite", wanted: Callable[[str], bool]) -> None:
        for call in other.calls():
            if wanted(call.function):
                self.requests += other.requests[call.request]
                self.answers += other.answers[call.answer]
                self.functions.add(call.function)
                self.count += 1

    def _check(self, status: Status, detail: str) -> Check:
        return Check(self.evidence, self.name, status, detail)

    def calls(self) -> Iterator[Call]:
        names, at, answer = list(self.signatures), 0, slice(0, 0)
        while at < len(self.requests):
            header = _HEADER.unpack_from(self.requests, at)
            number, _, projective, raw, rows, columns, alias, n, size = header
            first, inputs, signature = at, [], self.signatures[names[number]]
            at += _HEADER.size
            for _ in signature.inputs:
                start = at + _WORD.size
                at = start + _WORD.unpack_from(self.requests, at)[0]
                inputs.append(bytes(self.requests[start:at]))
            answer = slice(answer.stop, answer.stop + _WORD.size + size)
            [returns] = _WORD.unpack_from(self.answers, answer.start)
            gives, request = bytes(self.answers[answer][_WORD.size :]), slice(first, at)
            how = alias, projective, raw, (rows, columns), signature
            yield Call(names[number], inputs, gives, returns, n, *how, request, answer)
