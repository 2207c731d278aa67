"""Finds redundant representations of GF(2^m): rings that contain it and reduce more cheaply.

A ring's modulus g is sparse, has whole words, and has an irreducible factor of degree m. These are
Brent and Zimmermann's almost irreducible polynomials (2003), and Doche's redundant ones (2005).
The field is the ideal of the residues that are 0 modulo the rest of g, so each element is one
residue, and the field's 1 is not the ring's.
"""

from collections.abc import Iterator
from functools import cache
from itertools import combinations, islice
from typing import NamedTuple

from . import gf2, linear
from .isomorphism import change_of_basis

LARGEST_DEGREE = 1024  # the search grows as m^4
TRIED = 12  # times m candidates at most; about one in m has a factor of degree m
AT_ONCE = 512
SHIFT_COST, MOST_COST = 3, 10  # in XORs for each word; beyond that a pentanomial does as well


class Ring(NamedTuple):
    modulus: int
    factor: int


class Embedding(NamedTuple):
    """A field inside a ring. The maps both ways are substitutions, fixed by these images."""

    modulus: int
    one: int  # the field's 1 and its z, in the ring
    z: int
    root: int  # the ring's z, in the field


@cache
def ring_for(m: int) -> Ring | None:
    return next(rings(m), None)


def rings(m: int) -> Iterator[Ring]:
    """The rings that contain GF(2^m), the cheapest to reduce in first."""
    from .many import frobenius_of_z  # NumPy is slow to import

    candidates = islice(_candidates(m), TRIED * m if 64 < m <= LARGEST_DEGREE else 0)
    while some := list(islice(candidates, AT_ONCE)):
        for g, power in zip(some, frobenius_of_z(some, m), strict=True):
            if factor := _factor(g, power, m):
                yield Ring(g, factor)


@cache
def embedding(ring: Ring, modulus: int) -> Embedding:
    """How the field modulo `modulus` lies in the ring."""
    outward = change_of_basis(ring.factor, modulus)
    rest = gf2.divide(ring.modulus, ring.factor)[0]
    part = gf2.Residues(ring.factor)
    one = gf2.multiply(rest, part.invert(part.reduce(rest)))
    z = gf2.Residues(ring.modulus).multiply(one, linear.inverse(outward)[1])
    return Embedding(ring.modulus, one, z, outward[1])


def _candidates(m: int) -> Iterator[int]:
    words = -(-m // 64)
    for cost in range(MOST_COST + 1):
        for classes in (1, 2):
            if (terms := cost - SHIFT_COST * classes) >= 2:
                for exponents in _tails(words, classes, terms):
                    if any(e % 2 for e in exponents) and min(exponents) <= 64 * words - m:
                        yield gf2.from_exponents((64 * words, *exponents))


def _tails(words: int, classes: int, terms: int) -> Iterator[list[int]]:
    """The exponents of each tail that has `terms` terms and needs `classes` distinct shifts.

    Terms that are whole words apart share one shift. Low tails come first: a high one makes each
    word of a reduction wait for the one above.
    """
    places = [(word, k) for word in range(words - 1) for k in range(classes + 1)] + [(words - 1, 0)]
    for count, top in enumerate(places):
        for lower in combinations(places[:count], terms - 1):
            chosen = (top, *lower)
            if {k for _, k in chosen} >= {*range(1, classes + 1)}:
                for shifts in combinations(range(1, 64), classes):
                    yield [64 * word + (0, *shifts)[k] for word, k in chosen]


def _factor(g: int, power: int, m: int) -> int:
    """The irreducible factor of g of degree m, or 0 if none. `power` is z^(2^m) modulo g."""
    common, rest = g, power ^ 2
    while gf2.degree(rest) >= m:
        common, rest = rest, gf2.divide(common, rest)[1]
    if rest:
        return 0
    # The degree of each factor of `common` divides m, and the others fit in what m leaves of g.
    ring, small = gf2.Residues(common), 2
    for _ in range(gf2.degree(g) - m):
        small = ring.square(small)
        common = gf2.divide(common, gf2.gcd(common, small ^ 2))[0]
    is_simple = gf2.degree(common) == m and gf2.gcd(common, gf2.divide(g, common)[0]) == 1
    return common if is_simple and gf2.is_irreducible(common) else 0
