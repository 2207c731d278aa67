"""The kernels of extension fields, interpreted, with every bound of the range analysis watched."""

from random import Random

import pytest

from fieldsmith.generator.algebra.extension import folds_quickly
from fieldsmith.generator.choices import Decisions, Site
from fieldsmith.generator.families import extension
from fieldsmith.generator.fields.extension.numbers import Registers
from fieldsmith.generator.ir.interpret import Interpreter
from fieldsmith.generator.spec.model import ExtensionField, Spec
from fieldsmith.generator.targets import TARGETS

# Products need no irreducibility, so any binomial serves.
SHAPES = [
    (3, 2, 2),
    (65537, 4, 3),
    (2**29 - 3, 7, 2),
    (2**31 - 1, 6, 2**31 - 2),
    (15 * 2**27 + 1, 4, 11),
    (2**32 - 5, 3, 2),
    (2**32 + 15, 2, 5),
    (2**52 - 47, 3, 77777777777),
    (2**63 + 29, 2, 2),
    (2**64 - 2**32 + 1, 2, 7),
    (2**64 - 59, 4, 2),
    (12345678901234567891, 3, 9876543210123456789),
]


class Watchful(Interpreter):
    def __init__(self, bounds):
        self.bounds = bounds

    def compute(self, value, args):
        result = super().compute(value, args)
        assert max(result) <= self.bounds.get(value, value.shape.ones)
        return result


@pytest.fixture
def bounds(monkeypatch):
    """What the analysis claims of each value."""
    claimed, term = {}, Registers.term

    def noting(self, value, most):
        claimed[value] = min(most, claimed.get(value, most))
        return term(self, value, most)

    monkeypatch.setattr(Registers, "term", noting)
    return claimed


@pytest.mark.parametrize("target", ["portable32", "avx512"])
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_kernels_at_the_extremes(shape, target, bounds):
    spec, random = Spec("f", ExtensionField(*shape)), Random(0)
    ring, p = spec.field.ring, shape[0]
    reducers = "fold" if folds_quickly(p) else "montgomery", "montgomery"
    for reducer, method in zip(reducers, ("karatsuba", "schoolbook"), strict=True):
        decisions = Decisions(Site(spec, TARGETS[target]), {"reduce": reducer, "multiply": method})
        arrays = extension.assemble(decisions).arrays
        for field in {arrays.narrow, arrays.wide}:
            fullest = -pow(2, -field.prime.shift, p)  # is held as p - 1
            kernels = {
                field.mul: ring.multiply,
                field.sub: ring.subtract,
                field.add: ring.add,
                field.sqr: lambda a: ring.multiply(a, a),
                field.times(p // 2): lambda a: ring.multiply(a, p // 2),
                field.mul2: lambda a, b, c, d: ring.add(ring.multiply(a, b), ring.multiply(c, d)),
            }
            for pool in ([fullest], [fullest, 0, 1, random.randrange(p)]):
                for kernel, meaning in kernels.items():
                    operands = [
                        [
                            ring.element(random.choices(pool, k=ring.degree))
                            for _ in range(field.lanes)
                        ]
                        for _ in kernel.params[1:]
                    ]
                    arrays = [list(field.in_lanes([[x] for x in xs])) for xs in operands]
                    Watchful(bounds).run(kernel, arrays[0], *arrays)
                    expected = field.in_lanes([[x] for x in map(meaning, *operands)])
                    assert tuple(arrays[0]) == expected, (kernel.name, reducer)
    assert bounds


def test_a_sum_that_fits_is_reduced_once():
    spec = Spec("f", ExtensionField(2**29 - 3, 7, 2))
    choices = {"reduce": "montgomery", "multiply": "schoolbook"}
    field = extension.assemble(Decisions(Site(spec, TARGETS["avx2"]), choices)).arrays.wide
    assert sum(node.op == "mul32" for node in field.mul.body) == 7 * 7 + 2 * 7
