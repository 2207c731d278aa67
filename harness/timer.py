"""The program that times one target of a compiled variant."""

from collections.abc import Sequence
from functools import cache
from random import Random
from typing import NamedTuple

from fieldsmith.generator.backend import Part
from fieldsmith.generator.ir.nodes import Shape
from fieldsmith.generator.targets import TARGETS
from fieldsmith.harness import openssl
from fieldsmith.harness.compiled import Compiled
from fieldsmith.harness.oracle import group_of
from fieldsmith.harness.processes import complaint, run

BATCH = 256
SCALARS = 4096  # too many for a branch predictor to learn


class Timing(NamedTuple):
    """A figure that was not measured is 0."""

    kind: str  # operation, part, or clmul: one instruction, named by its width in bits
    ns: float
    stack_bytes: int
    peer: str
    peer_ns: float


class Timer:
    def __init__(self, compiled: Compiled, target: str, parts: Sequence[Part] = ()) -> None:
        spec, files, p = compiled.sources.variant.spec, compiled.sources.files, compiled.prefix
        g = spec.curve and group_of(spec)
        self._operands = _operands(spec.field.degree, spec.curve.order if spec.curve else 0)
        self.program = compiled.program(
            "timer",
            compiled.objects_for(target),
            "-ldl",
            "-pthread",
            batch=BATCH,
            scalars=SCALARS,
            curve=spec.curve,
            generator=g and g.padded(g.generator),
            modulus=spec.field.modulus,
            exponents=openssl.exponents(spec.field.modulus),
            threads_header=files.get(f"{p}_threads.h"),
            target=TARGETS[target],
            parts=parts,
            clmuls=_clmuls(target) if parts else {},
        )

    def run(self, seconds: float, peer: str = "", only: Sequence[str] = ()) -> dict[str, Timing]:
        """The least time of each row, or of `only` those. `peer` names libcrypto, to time it."""
        outcome = run([self.program, str(seconds), peer, *only], self._operands)
        if outcome.returncode:
            raise RuntimeError(f"the timing program failed: {complaint(outcome)}")
        rows = (line.split("\t") for line in outcome.stdout.decode().splitlines())
        return {
            name: Timing(kind, float(ns), int(stack), function, float(theirs))
            for name, kind, ns, stack, function, theirs in rows
            if float(ns) or float(theirs)
        }


@cache
def _operands(degree: int, order: int) -> bytes:
    random = Random(0)

    def below(bound: int, count: int) -> bytes:
        size = ((bound - 1).bit_length() + 7) // 8
        return b"".join(random.randrange(1, bound).to_bytes(size) for _ in range(count))

    return below(1 << degree, BATCH) + (below(order, SCALARS) if order else b"")


def _clmuls(target: str) -> dict[int, dict[str, str]]:
    """How the target spells a carry-less multiply, by the width in bits."""
    shapes = (Shape(words) for words in range(1, TARGETS[target].lanes + 1))
    found = (shape for shape in shapes if TARGETS[target].has("clmul", shape))
    return {shape.words * shape.bits: TARGETS[target].spellings(shape) for shape in found}
