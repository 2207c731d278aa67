"""Runs a compiled kernel on a basis: with the proof that it is linear, that covers every input."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, reduce
from operator import xor
from pathlib import Path

from fieldsmith.generator.spec.model import NormalBasis, Spec
from fieldsmith.harness.checks import Check
from fieldsmith.harness.oracle import BinaryField, field_of
from fieldsmith.harness.oracle.normal import normal_field_of
from fieldsmith.harness.processes import complaint, run


@dataclass(frozen=True)
class Kernel:
    """What a generator's claim says of a C function."""

    symbol: str
    meaning: str
    power: int
    lanes: int
    words: int
    window: int
    normal: bool = False

    @property
    def operands(self) -> int:
        return {"mul": 2, "mul2": 4}.get(self.meaning, 1)


def check_basis(program: Path, kernels: tuple[Kernel, ...], spec: Spec) -> Check:
    for number, kernel in enumerate(kernels):
        what = kernel.meaning, kernel.power, kernel.window or 1, kernel.words
        if kernel.normal:
            table = _table(spec.binary.modulus, spec.normal, *what)
        else:
            table = _table(spec.working_modulus, None, *what)
        outcome = run([program], number.to_bytes(8, "little") + table)
        if outcome.returncode:
            detail = f"{kernel.symbol}\n{complaint(outcome)}"
            return Check("proof", "kernels on a basis", "failed", detail)
    return Check("proof", "kernels on a basis", "passed", f"{len(kernels)} kernels, every lane")


@cache
def _table(
    modulus: int, normal: NormalBasis | None, meaning: str, power: int, window: int, words: int
) -> bytes:
    f = normal_field_of(modulus, normal, None) if normal else field_of(modulus)
    if meaning not in ("mul", "mul2"):
        elements = [a for row in _linear_rows(f, meaning, power, window) for a in row]
    elif normal:  # the other products are rotations of these
        elements = [f.written(f.mul(f.read(1), f.read(1 << i))) for i in range(f.m)]
    else:
        elements = f.powers
    return b"".join(a.to_bytes(8 * words, "little") for a in elements)


def _images(f: BinaryField, meaning: str, power: int) -> list[int]:
    """Of each bit."""
    times = {"sqr": 1, "sqrt": -1, "frobenius": power, "scale": 0}[meaning]
    factor = power if meaning == "scale" else 1
    if f.normal_bytes:
        return [f.written(f.mul(factor, f.read(1 << (i - times) % f.m))) for i in range(f.m)]
    z, images = f.frobenius(2, times), [factor]
    while len(images) < f.m:
        images.append(f.mul(images[-1], z))
    return images


def _linear_rows(
    f: BinaryField, meaning: str, power: int, window: int
) -> Iterator[tuple[int, int]]:
    """Every value of every window of bits, with its image."""
    inputs = [(v << at, at) for at in range(0, f.m, window) for v in range(1, 1 << window)]
    inputs = [(a, at) for a, at in inputs if a >> f.m == 0]
    if meaning == "solve":
        odd = [i for i in range(f.m) if f.trace(f.read(1 << i))]
        for a, at in inputs:
            # Only trace 0 has roots, so a bit from another window makes up for trace 1.
            other = next((1 << i for i in odd if not at <= i < at + window), 0)
            for c in (a, a ^ other):
                if (root := f.solve(f.read(c))) is not None:
                    yield c, f.written(root)
        return
    images = _images(f, meaning, power)
    for a, at in inputs:
        yield a, reduce(xor, (images[i] for i in range(at, at + window) if a >> i & 1))
