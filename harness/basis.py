"""Runs a compiled kernel on a basis: with the proof that it is linear, that covers every input."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, reduce
from operator import xor
from pathlib import Path

from fieldsmith.harness.checks import Check
from fieldsmith.harness.oracle import field_of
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

    @property
    def operands(self) -> int:
        return {"mul": 2, "mul2": 4}.get(self.meaning, 1)

    @property
    def free_bits(self) -> int:
        """The two roots of a quadratic differ by 1."""
        return int(self.meaning == "solve")


def check_basis(program: Path, kernels: tuple[Kernel, ...], modulus: int) -> Check:
    for number, kernel in enumerate(kernels):
        table = _table(modulus, kernel.meaning, kernel.power, kernel.window or 1, kernel.words)
        outcome = run([program], number.to_bytes(8, "little") + table)
        if outcome.returncode:
            detail = f"{kernel.symbol}\n{complaint(outcome)}"
            return Check("proof", "kernels on a basis", "failed", detail)
    return Check("proof", "kernels on a basis", "passed", f"{len(kernels)} kernels, every lane")


@cache
def _table(modulus: int, meaning: str, power: int, window: int, words: int) -> bytes:
    if meaning in ("mul", "mul2"):
        elements = field_of(modulus).powers
    else:
        elements = [a for row in _linear_rows(modulus, meaning, power, window) for a in row]
    return b"".join(a.to_bytes(8 * words, "little") for a in elements)


def _linear_rows(modulus: int, meaning: str, power: int, window: int) -> Iterator[tuple[int, int]]:
    """Every value of every window of bits, with its image."""
    f = field_of(modulus)
    inputs = [(v << at, at) for at in range(0, f.m, window) for v in range(1, 1 << window)]
    inputs = [(a, at) for a, at in inputs if a >> f.m == 0]
    if meaning == "solve":
        odd = [i for i in range(f.m) if f.trace(1 << i)]
        for a, at in inputs:
            # Only trace 0 has roots, so a bit from another window makes up for trace 1.
            other = next((1 << i for i in odd if not at <= i < at + window), 0)
            yield from ((c, root) for c in (a, a ^ other) if (root := f.solve(c)) is not None)
        return
    z = f.frobenius(2, {"sqr": 1, "sqrt": -1, "frobenius": power, "scale": 0}[meaning])
    images = [power if meaning == "scale" else 1]
    while len(images) < f.m:
        images.append(f.mul(images[-1], z))
    for a, at in inputs:
        yield a, reduce(xor, (images[i] for i in range(at, at + window) if a >> i & 1))
