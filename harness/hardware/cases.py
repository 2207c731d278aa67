"""Test cases for the Verilog test benches, with answers from the reference model."""

from collections.abc import Iterable
from itertools import cycle, product
from random import Random

from fieldsmith.generator.spec.model import Spec
from fieldsmith.harness.oracle import BinaryField, group_of, model_of

RANDOM_PAIRS, RANDOM_SCALARS = 32, 8
EVERY_PAIR, EVERY_SCALAR = 4, 8  # up to these degrees
Rows = list[list[int]]


def field_cases(spec: Spec) -> Rows:
    """Rows (a, b, ab, a^2, sqrt a). a runs over a basis, which fully tests a linear circuit."""
    f, random, m = model_of(spec), Random(0), spec.field.degree
    assert isinstance(f, BinaryField)
    basis = [f.read(1 << bit) for bit in range(8 * f.size) if spec.binary.bits >> bit & 1]
    firsts = [*f.edge_values(), *basis, *(f.random(random) for _ in range(RANDOM_PAIRS))]
    pairs = [(a, f.random(random)) for a in firsts] + [(a, a) for a in f.edge_values()]
    if m <= EVERY_PAIR:
        pairs = list(product(f.elements(), f.elements()))
    return [_at_ports(spec, (a, b, f.mul(a, b), f.sqr(a), f.sqrt(a))) for a, b in pairs]


def point_cases(spec: Spec, count: int = RANDOM_SCALARS) -> Rows:
    """Rows of k, P and kP. The last `count` have random scalars below the order."""
    assert spec.curve
    g, random, m, order = group_of(spec), Random(0), spec.field.degree, spec.curve.order
    edges = [0, 1, 2, order - 1, order, order + 1, (1 << m) - 1, 1 << m - 1]
    scalars = [*range(1 << m)] if m <= EVERY_SCALAR else [k % (1 << m) for k in edges]
    scalars += [random.randrange(order) for _ in range(count)]
    multiples = 1, random.randrange(1, order), random.randrange(1, order)
    return [
        [k, *_at_ports(spec, (*(g.mul_base(j) or ()), *(g.mul_base(k * j % order) or (0, 0))))]
        for k, j in zip(scalars, cycle(multiples), strict=False)
    ]


def _at_ports(spec: Spec, elements: Iterable[int]) -> list[int]:
    """The elements as a circuit's ports carry them: their encodings, without padding."""
    f, places = model_of(spec), f"{spec.binary.bits:b}"
    texts = (zip(f"{f.written(a):0{len(places)}b}", places, strict=True) for a in elements)
    return [int("".join(bit for bit, used in text if used == "1"), 2) for text in texts]
