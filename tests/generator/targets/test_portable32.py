"""On portable32 a signed product takes 32-bit factors, and a double word has only 64 bits."""

from random import Random

import pytest

from fieldsmith.generator.curves.integers import Integer, combine
from fieldsmith.generator.ir.builder import Builder
from fieldsmith.generator.ir.interpret import Interpreter
from fieldsmith.generator.ir.nodes import DOUBLE
from fieldsmith.generator.ir.words import signed
from fieldsmith.generator.library.files import Library
from fieldsmith.generator.library.variant import Variant
from fieldsmith.generator.passes.verify import Malformed, verify
from fieldsmith.generator.spec import read_spec
from fieldsmith.generator.targets import TARGETS


class Narrow(Interpreter):
    products = 0

    def compute(self, value, args):
        result = super().compute(value, args)
        if value.op == "mul_signed":
            self.products += 1
            assert all(-(2**31) <= signed(word) < 2**31 for [word] in args)
        if value.shape == DOUBLE:
            assert -(2**63) <= signed(result[0], 128) < 2**63
        return result


def swept(*values):
    return pytest.param(*values, marks=pytest.mark.sweep)


@pytest.mark.parametrize(
    ("name", "choices"),
    [
        ("sect113r1", {"vartime": "halving"}),
        swept("B-283", {"vartime": "two-sided", "method": "window"}),
        swept("K-163", {}),
        swept("K-571", {"window": "8"}),
        swept("paper-32", {}),
    ],
)
def test_recodings_fit(name, choices):
    spec = read_spec(name)
    backend = Library(Variant.of(spec, ["portable32"], choices)).backends["portable32"]
    machine, size = Narrow(), spec.curve.scalar_bytes
    for function in (f for f in backend.functions if "recode" in f.name):
        for k in (b"\xff" * size, spec.curve.order.to_bytes(size), Random(0).randbytes(size)):
            machine.run(function, [None] * 16 * size, list(k))
    assert machine.products


def test_a_wide_factor_is_not_emitted():
    b = Builder("scaled")
    k = Integer((b.argument("k", secret=True),), 48)
    b.returns(combine([(k, 1 << 40)], 1 << 47).limbs[0])
    function = b.finish()
    verify(function, TARGETS["portable"])
    with pytest.raises(Malformed, match="too wide for portable32"):
        verify(function, TARGETS["portable32"])
