"""Builds and runs the C program (c/timer.c.j2) that times one target of a variant."""

import os
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from fieldsmith.generator.algebra import gf2
from fieldsmith.generator.algebra.towers import flattened
from fieldsmith.generator.ir.nodes import Shape
from fieldsmith.generator.library.backend import Part
from fieldsmith.generator.spec.model import BinaryField, ExtensionField, Spec
from fieldsmith.generator.targets import TARGETS
from fieldsmith.harness.cases import openssl
from fieldsmith.harness.oracle import group_of, model_of
from fieldsmith.harness.system.processes import complaint, run
from fieldsmith.harness.toolchain.compiled import Compiled

BATCH, LONG = 256, 1024
LOOPS = "fe_add_batch", "fe_scale_batch", "fe_axpy_batch", "fe_dot", "fe_horner"
SCALARS = 4096  # too many for a branch predictor to learn


class Timing(NamedTuple):
    """One row of the timer's output. A figure that was not measured is 0."""

    kind: str  # operation, reference, part, or clmul: one instruction, named by its width in bits
    ns: float
    stack_bytes: int
    peer: str
    peer_ns: float


class Timer:
    def __init__(
        self,
        compiled: Compiled,
        target: str,
        parts: Sequence[Part] = (),
        ntl: str = "",
        gls254: str = "",
    ) -> None:
        """`ntl` and `gls254` are libraries, to time beside an extension field and a curve."""
        spec, files, p = compiled.sources.variant.spec, compiled.sources.files, compiled.prefix
        g = spec.curve and group_of(spec)
        self._operands = _operands(spec)
        modulus = spec.field.modulus if isinstance(spec.field, BinaryField) else 0
        self.program = compiled.program(
            "timer",
            compiled.objects_for(target),
            "-ldl",
            "-pthread",
            batch=BATCH,
            long=LONG,
            loops=[compiled.sources.interface.functions[name] for name in (*LOOPS, *spec.kernels)],
            scalars=SCALARS,
            curve=spec.curve,
            generator=g and openssl.generator_bytes(g),
            field=spec.field,
            tail=[] if isinstance(spec.field, BinaryField) else _tail(spec.field),
            ntl=list(os.fsencode(ntl)),
            gls254=list(os.fsencode(gls254)),
            modulus=modulus,
            exponents=gf2.exponents(modulus),
            threads_header=files.get(f"{p}_threads.h"),
            target=TARGETS[target],
            parts=parts,
            clmuls=_clmuls(target) if parts and modulus else {},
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


def race(
    entrants: Sequence[tuple[Timer, Sequence[str]]], laps: int, seconds: float
) -> list[dict[str, list[float]]]:
    """For each timer, the ns of its named rows in each lap.

    Short runs in turn, so that a slow spell of the machine hits every entrant.
    """
    runs = [[timer.run(seconds, only=names) for timer, names in entrants] for _ in range(laps)]
    return [
        {name: [lap[i][name].ns for lap in runs] for name in names}
        for i, (_, names) in enumerate(entrants)
    ]


def _tail(field: ExtensionField) -> list[int]:
    """The lower coefficients of NTL's modulus. NTL has no towers, so a tower is flattened."""
    if field.tower:
        return flattened(field.tower).modulus[:-1]
    return [-field.omega % field.characteristic, *[0] * (field.degree - 1)]


def _operands(spec: Spec) -> bytes:
    random, f, curve = Random(0), model_of(spec), spec.curve
    data = f.encode(*(f.numbered(random.randrange(1, f.count)) for _ in range(BATCH)))
    if curve:
        scalars = (random.randrange(1, curve.order) for _ in range(SCALARS))
        data += b"".join(k.to_bytes(curve.scalar_bytes) for k in scalars)
    return data


def _clmuls(target: str) -> dict[int, dict[str, str]]:
    """How the target spells a carry-less multiply, by the width in bits."""
    shapes = (Shape(words) for words in range(1, TARGETS[target].lanes + 1))
    found = (shape for shape in shapes if TARGETS[target].has("clmul", shape))
    return {shape.words * shape.bits: TARGETS[target].spellings(shape) for shape in found}
