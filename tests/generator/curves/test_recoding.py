"""On the subgroup tau multiplies by an integer, so digits can be checked with integers."""

from functools import cache
from random import Random

import pytest

from fieldsmith.generator.curves.koblitz.recoding import Recoder
from fieldsmith.generator.ir.interpret import Interpreter
from fieldsmith.generator.spec import read_spec

spec_of = cache(read_spec)


@pytest.mark.parametrize("name", ["K-163", "K-283", "K-571"])
@pytest.mark.parametrize(
    ("width", "regular"), [*((w, True) for w in range(3, 9)), *((w, False) for w in (2, 5, 8))]
)
def test_digits_add_up_to_the_scalar(name, width, regular):
    spec, random = spec_of(name), Random(width)
    order, length = spec.curve.order, spec.curve.scalar_bytes
    recoder = Recoder(spec.curve, spec.field.degree, width, regular, 28 if width % 2 == 0 else 60)
    expansion, delta = recoder.expansion, recoder.delta
    tau = -delta.x * pow(delta.y, -1, order) % order
    edges = [0, 1, 2, order - 1, order, order + 1, 256**length - 1]
    for count in (recoder.length, recoder.length + 5):
        for k in [*edges, *(random.getrandbits(8 * length) for _ in range(3))]:
            residues = [None] * count
            Interpreter().run(recoder.digits(count), residues, list(k.to_bytes(length)))
            total = 0
            for u in map(expansion.digit, reversed(residues)):
                alpha = expansion.alphas[u].x + expansion.alphas[u].y * tau if u else 0
                total = (total * tau**expansion.stride + alpha) % order
            assert total == k % order


@pytest.mark.parametrize(("name", "digits"), [("K-233", 59), ("K-283", 72), ("K-571", 144)])
def test_the_number_of_digits_is_tight(name, digits):
    spec = spec_of(name)
    assert Recoder(spec.curve, spec.field.degree, 5, True, 60).length == digits
