from random import Random

import pytest
from sympy import prevprime

from fieldsmith.generator.ir.interpret import Interpreter
from fieldsmith.generator.protocols.inversion import Inversion
from fieldsmith.generator.protocols.modular import Modular, divsteps_needed
from fieldsmith.generator.targets import TARGETS

TARGET_NAMES = [name for name in TARGETS if name.startswith("portable")]
ORDERS = [3, 251, *(prevprime(1 << bits) for bits in (56, 60, 64, 115, 116, 120)), 2**127 - 1]


def run(m, function, *numbers):
    result = [None] * m.count
    Interpreter().run(function, result, *map(m.split, numbers))
    return sum(limb << m.radix * i for i, limb in enumerate(result))


@pytest.mark.parametrize("target", TARGET_NAMES)
@pytest.mark.parametrize("n", ORDERS, ids=int.bit_length)
def test_products_and_inverses_at_the_limb_boundaries(n, target):
    m, random = Modular(TARGETS[target], n, (n.bit_length() + 7) // 8), Random(n)
    invert = Inversion(m).invert
    for a in (1, 2, n - 1, n // 2, 1 << n.bit_length() - 1, random.randrange(1, n)):
        inverse = run(m, invert, a)
        assert inverse < m.r and inverse * a % n == m.r**2 % n
        for x, z in ((m.r - 1, m.r - 1), (inverse, 0), (0, n)):
            assert run(m, m.mul_add, x, a, z) == (x * a + z) * pow(m.r, -1, n) % n


def test_the_bound_on_divsteps_holds_for_every_small_pair():
    for f in range(3, 1 << 8, 2):
        for g in range(f):
            zeta, x, y = -1, f, g
            for _ in range(divsteps_needed(f.bit_length())):
                swap = zeta < 0 and y % 2
                zeta, x, y = (-zeta - 2, y, y - x) if swap else (zeta - 1, x, y + y % 2 * x)
                y //= 2
            assert y == 0
