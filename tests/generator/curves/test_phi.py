import json
from random import Random

import pytest

from fieldsmith.generator.algebra import cyclic, phi
from fieldsmith.generator.curves.odd.points import lattice_of
from fieldsmith.generator.curves.phi_digits import phi_digits
from fieldsmith.generator.ir.builder import Builder
from fieldsmith.generator.ir.interpret import Interpreter
from fieldsmith.generator.spec import read_spec


def test_the_published_averages(facts_folder):
    facts = json.loads((facts_folder / "normal-basis-and-oef-facts.json").read_text())["oef"]
    table = {int(m): row for m, row in facts["average_matches_A_by_m_from_L0"].items()}
    assert {5, 7, 11, 13} <= table.keys()
    for m in (5, 7, 11, 13):
        for entries, average in enumerate(table[m][: 24 if m < 13 else 8], 1):
            assert cyclic.mean_additions(m, entries, range(1 << m)) == pytest.approx(
                average, abs=6e-4
            )


@pytest.mark.parametrize(
    ("m", "expected"),
    [(5, [1, 3, 5]), (7, [1, 3, 5, 9, 7, 11, 13, 19, 21]), (11, [1, 3, 5, 9, 7, 11, 13])],
)
def test_patterns(m, expected):
    assert cyclic.patterns(m, len(expected)) == expected


@pytest.mark.parametrize("m", [3, 4, 5, 6, 9, 12])
def test_the_adjugate_inverts_the_basis(m):
    lattice = phi.Lattice(1009, -37, m)
    columns = zip(*lattice.basis, strict=True)
    product = [
        sum(a * c for a, c in zip(lattice.adjugate, column, strict=True)) for column in columns
    ]
    assert product == [lattice.norm] + [0] * (lattice.rank - 1)


@pytest.mark.parametrize("radix", [28, 60])
@pytest.mark.parametrize("odd", [False, True])
@pytest.mark.parametrize("name", ["paper-16", "paper-32", "p61-m5"])
def test_digits_are_right_and_within_their_bound(name, odd, radix):
    spec, random = read_spec(name), Random(0)
    lattice, order, size = lattice_of(spec), spec.curve.order, spec.curve.scalar_bytes
    d0, d1 = lattice._remainder
    eigenvalue, bound, b = -d0 * pow(d1, -1, order), lattice.bound(odd), Builder("digits")
    # With room to spare, so that a digit past the bound would show as it is.
    out, offset = b.output("out"), bound << 8
    digits = phi_digits(b, b.input("k", size, 8), lattice, radix, odd, offset)
    limbs = [limb for digit in digits for limb in digit.limbs]
    for i, limb in enumerate(limbs):
        b.store(out + i, limb)
    function, each = b.finish(), len(digits[0].limbs)
    for k in [
        0,
        1,
        order,
        256**size - 1,
        lattice.p,
        *(random.getrandbits(8 * size) for _ in range(8)),
    ]:
        Interpreter().run(function, found := [0] * len(limbs), list(k.to_bytes(size)))
        rows = (found[i : i + each] for i in range(0, len(found), each))
        values = [sum(limb << radix * i for i, limb in enumerate(row)) - offset for row in rows]
        assert sum(c * eigenvalue**i for i, c in enumerate(values)) % order == k % order
        assert all(abs(c) < bound and (c % 2 or not odd) for c in values)
