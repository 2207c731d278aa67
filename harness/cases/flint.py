"""Test cases for towers, with answers from FLINT's multivariate polynomials."""

from itertools import product
from random import Random
from typing import Any

from fieldsmith.generator.algebra.towers import Tower
from fieldsmith.generator.spec.model import Spec
from fieldsmith.harness.cases.calls import Suite

PAIRS = 24


def flint_suite(spec: Spec) -> Suite:
    """Uses only the tower's polynomials and encoding, and none of our changes of basis."""
    import flint  # slow to import

    tower = spec.field.tower
    assert tower
    p, names = tower.p, [f"x{i}" for i in range(len(tower.steps))]
    ring = flint.nmod_mpoly_ctx.get(names, modulus=p)
    # The first variable's exponent runs fastest.
    basis = [e[::-1] for e in product(*(range(step.degree) for step in tower.steps[::-1]))]

    def polynomial(digits: list[int]) -> Any:
        return ring.from_dict({e: c for e, c in zip(basis, digits, strict=False) if c})

    steps = [
        sum((polynomial(tower.digits(c)) * x**j for j, c in enumerate([*step.tail, 1])), 0)
        for x, step in zip(ring.gens(), tower.steps, strict=True)
    ]

    def encoded(a: Any) -> bytes:
        for variable in reversed(range(len(steps))):
            a = _remainder(a, steps[variable], variable, tower.steps[variable].degree)
        terms = a.to_dict()
        return _number(tower, [int(terms.get(e, 0)) for e in basis]).to_bytes(size)

    suite, random, size = Suite("outsiders", "FLINT field"), Random(p), spec.field.byte_length
    for _ in range(PAIRS if tower.degree <= 256 else PAIRS // 8):
        a, b = (polynomial([random.randrange(p) for _ in basis]) for _ in "ab")
        suite.expect("fe_add", encoded(a), encoded(b), gives=encoded(a + b))
        suite.expect("fe_mul", encoded(a), encoded(b), gives=encoded(a * b))
        suite.expect("fe_sqr", encoded(a), gives=encoded(a * a))
    return suite


def _remainder(a: Any, step: Any, variable: int, degree: int) -> Any:
    power = a.context().gens()[variable] ** degree
    while (quotient := a // power) != 0:
        a -= quotient * step
    return a


def _number(tower: Tower, digits: list[int]) -> int:
    """The encoding of the element with these coefficients, as an integer."""
    n = tower.steps[0].degree
    if tower.p > 2:
        return sum(c << i * 8 * -(-tower.p.bit_length() // 8) for i, c in enumerate(digits))
    stride = n if tower.is_dense else 8 * -(-n // 8)
    return sum(c << i // n * stride + i % n for i, c in enumerate(digits))
