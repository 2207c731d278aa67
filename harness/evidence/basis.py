"""Tests compiled kernels on a basis. As they are proved (bi)linear, that covers all inputs."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from operator import xor
from pathlib import Path
from random import Random

from fieldsmith.generator.algebra.rings import Embedding
from fieldsmith.generator.spec.model import Spec
from fieldsmith.harness.evidence.checks import SHORTENED, Check
from fieldsmith.harness.oracle import BinaryField, field_of, model_of
from fieldsmith.harness.oracle.normal import normal_field_of
from fieldsmith.harness.oracle.rings import holds_field, maps_of
from fieldsmith.harness.oracle.towers import BinaryTower, Steps
from fieldsmith.harness.system.processes import complaint, run

NAME = "kernels on a basis"
# Two bilinear maps that differ do so on at least a quarter of all inputs: (3/4)^512 < 2^-212.
SAMPLES = 512
TABLES_KEPT = 128


@dataclass(frozen=True)
class Kernel:
    """A C function, and what the generator claims that it computes."""

    symbol: str
    meaning: str
    power: int
    lanes: int
    words: int
    window: int
    normal: bool = False
    ring: Embedding | None = None
    form: str = ""  # of a tower that is computed by steps: "steps", or "below" for its base

    @property
    def operands(self) -> int:
        return {"mul": 2, "mul2": 4}.get(self.meaning, 1)


def check_basis(
    program: Path, kernels: tuple[Kernel, ...], spec: Spec, brief: bool = False
) -> Check:
    """Runs the kernels. With `brief`, products get random operands, not all m^2 pairs."""
    data, rings = bytearray(), {kernel.ring for kernel in kernels if kernel.ring}
    if not all(holds_field(field_of(spec.working_modulus), *ring) for ring in rings):
        return Check("proof", NAME, "failed", "the ring's two maps do not keep the field's laws")
    for kernel in kernels:
        if kernel.form == "steps":
            data += _request_by_steps(_steps_of(spec), replace(kernel, symbol="", lanes=0), brief)
            continue
        if kernel.normal:
            f: BinaryField = normal_field_of(spec.binary.modulus, spec.normal, None)
        else:
            f = field_of(spec.inner.working_modulus)
        # Kernels that differ only in name and lanes have the same table.
        data += _request(f, replace(kernel, symbol="", lanes=0), brief)
    if (outcome := run([program], bytes(data))).returncode:
        return Check("proof", NAME, "failed", complaint(outcome))
    mapped = "; the ring's maps keep sums and products, and undo each other" if rings else ""
    sampled = f"; {SHORTENED} {SAMPLES} random operands for each product" if brief else ""
    return Check("proof", NAME, "passed", f"{len(kernels)} kernels, every lane{mapped}{sampled}")


@lru_cache(TABLES_KEPT)
def _request(f: BinaryField, kernel: Kernel, brief: bool) -> bytes:
    """The C program's input for a kernel: a row count (-1 for all basis pairs), then a table."""
    plain, f = f, field_of(kernel.ring.modulus) if kernel.ring else f
    if kernel.ring and kernel.meaning in ("inward", "outward"):
        images = maps_of(plain, *kernel.ring)[kernel.meaning == "outward"]
        table = [a for i, image in enumerate(images) for a in (1 << i, image)]
    elif kernel.operands == 1:
        rows = _linear_rows(f, kernel.meaning, kernel.power, kernel.window or 1)
        table = [a for row in rows for a in row]
    else:
        table = _samples(f, kernel.operands) if brief else _product_table(f)
    return _packed(kernel, table, brief)


def _steps_of(spec: Spec) -> Steps:
    field = model_of(spec)
    assert isinstance(field, BinaryTower) and spec.twist is not None
    return _steps(field, spec.inner.binary.modulus, spec.twist)


_steps = lru_cache(TABLES_KEPT)(Steps)


@lru_cache(TABLES_KEPT)
def _request_by_steps(steps: Steps, kernel: Kernel, brief: bool) -> bytes:
    f, stride = steps.field, steps.stride
    if kernel.operands > 1 and brief:
        return _packed(kernel, [steps.held(f.read(a)) for a in _samples(f, kernel.operands)], brief)
    if kernel.operands > 1:  # a product of two bits depends on the sum of their places alone
        places = [(bit + bit // stride * stride, a) for bit, a in steps.elements.items()]
        factors = {i + j: (a, b) for i, a in places for j, b in places}
        rows = range(max(factors) + 1)
        return _packed(kernel, [steps.held(f.mul(*factors.get(n, (0, 0)))) for n in rows], brief)
    pairs = _linear_rows(field_of(f.modulus), kernel.meaning, kernel.power, 1)
    if kernel.meaning == "solve":
        pairs = ((c, f.solve(c) or 0) for c, _ in pairs)
    return _packed(kernel, [steps.held(a) for pair in pairs for a in pair], brief)


def _packed(kernel: Kernel, table: list[int], brief: bool) -> bytes:
    listed = brief or kernel.operands == 1
    count = struct.pack("<i", len(table) // (kernel.operands + 1) if listed else -1)
    return count + b"".join(a.to_bytes(8 * kernel.words, "little") for a in table)


def _product_table(f: BinaryField) -> list[int]:
    if f.normal_bytes:  # the other products are rotations of these
        return [f.written(f.mul(f.read(1), f.read(1 << i))) for i in range(f.m)]
    return f.powers


def _samples(f: BinaryField, operands: int) -> list[int]:
    """Rows of operands, each followed by the sum of their products in pairs."""
    random, table = Random(f.modulus), list[int]()
    for _ in range(SAMPLES):
        row = [f.random(random) for _ in range(operands)]
        table += map(f.written, [*row, reduce(xor, map(f.mul, row[::2], row[1::2]))])
    return table


def _images(f: BinaryField, meaning: str, power: int) -> list[int]:
    """The image of each basis element under a linear kernel."""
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
