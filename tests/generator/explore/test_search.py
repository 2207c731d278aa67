from itertools import combinations

import flint
import numpy as np
import pytest

from fieldsmith.generator.algebra import gf2
from fieldsmith.generator.explore.irreducible import irreducible
from fieldsmith.generator.explore.search import search


def is_irreducible(f):
    _, factors = flint.nmod_poly([int(bit) for bit in reversed(f"{f:b}")], 2).factor()
    return [power for _, power in factors] == [1]


def brute_force(m, terms):
    middles = combinations(range(1, m), terms)
    return sorted(filter(is_irreducible, (gf2.from_exponents((m, *e, 0)) for e in middles)))


def odd(moduli):
    return [f for f in moduli if all(e % 2 for e in gf2.exponents(f)[:-1])]


@pytest.mark.parametrize("m", range(2, 41))
def test_lists_equal_a_brute_force(m):
    trinomials, pentanomials = brute_force(m, 1), brute_force(m, 3)
    found, friendly, some = search(m), search(m, friendly=True), search(m, enough=5)
    assert (found.trinomials, found.pentanomials, found.bound) == (trinomials, pentanomials, None)
    assert (friendly.trinomials, friendly.pentanomials) == (odd(trinomials), odd(pentanomials))
    assert some.pentanomials == [
        f for f in pentanomials if gf2.exponents(f)[1] <= (some.bound or m)
    ]
    assert len(some.pentanomials) >= min(5, len(pentanomials))


@pytest.mark.parametrize("m", [60, 63, 64, 65, 127, 128, 132])
def test_around_word_boundaries(m):
    assert search(m, enough=1).trinomials == brute_force(m, 1)
    random = np.random.default_rng(m)
    rows = np.array([sorted(random.permutation(m - 1)[:3] + 1)[::-1] for _ in range(400)])
    expected = [row for row in rows.tolist() if is_irreducible(gf2.from_exponents((m, *row, 0)))]
    assert irreducible(m, rows).tolist() == expected != []


@pytest.mark.parametrize(("m", "middles"), [(233, [74, 159]), (283, [])])
def test_trinomials(m, middles):
    assert [gf2.exponents(f)[1] for f in search(m, enough=1).trinomials] == middles


@pytest.mark.parametrize(
    "lowest",
    [
        [163, 57, 49, 29, 0],
        [233, 13, 11, 3, 0],
        [283, 97, 89, 87, 0],
        [409, 7, 5, 3, 0],
        [571, 193, 185, 5, 0],
    ],
)
def test_lowest_square_root_friendly_pentanomial(lowest):
    assert gf2.exponents(search(lowest[0], friendly=True, enough=1).pentanomials[0]) == lowest
