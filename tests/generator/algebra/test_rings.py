"""The search for rings, and the maps between a field and its ring."""

from itertools import islice
from random import Random

import flint
import pytest

from fieldsmith.generator.algebra import gf2, isomorphism, linear
from fieldsmith.generator.algebra.many import frobenius_of_z
from fieldsmith.generator.algebra.rings import embedding, ring_for, rings
from fieldsmith.generator.spec.modulus import sparsest
from fieldsmith.harness.oracle import field_of
from fieldsmith.harness.oracle.rings import holds_field

# Prime, composite, a multiple of 8, and each end of a word.
DEGREES = 65, 67, 72, 105, 127, 129, 163, 191, 283


def factors(g):
    found = flint.nmod_poly([g >> i & 1 for i in range(g.bit_length())], 2).factor()[1]
    return {sum(int(c) << i for i, c in enumerate(f.coeffs())): times for f, times in found}


@pytest.mark.parametrize("m", DEGREES)
def test_a_ring_has_the_field_as_a_simple_factor(m):
    found = list(islice(rings(m), 2))
    assert found[0] == ring_for(m)
    for modulus, factor in found:
        assert (gf2.degree(modulus), gf2.degree(factor)) == (m + -m % 64, m)
        assert factors(modulus)[factor] == 1
        assert len({e % 64 for e in gf2.exponents(modulus)} - {0}) <= 2


@pytest.mark.parametrize("m", DEGREES)
def test_the_maps_keep_the_laws_of_the_field(m):
    assert holds_field(field_of(sparsest(m)), *embedding(ring_for(m), sparsest(m)))


@pytest.mark.parametrize("part", ["modulus", "one", "z", "root"])
def test_a_wrong_map_is_refused(part):
    right = embedding(ring_for(67), sparsest(67))
    wrong = right._replace(**{part: getattr(right, part) ^ 4})
    assert not holds_field(field_of(sparsest(67)), *wrong)


def test_maps_that_do_not_undo_each_other_are_refused():
    f = field_of(sparsest(67))
    right = embedding(ring_for(67), f.modulus)
    assert not holds_field(f, *right._replace(root=f.sqr(right.root)))


@pytest.mark.parametrize("m", [2, 64, 1025])
def test_a_field_of_one_word_or_of_very_many_has_none(m):
    assert ring_for(m) is None


def test_many_powers_at_once():
    tails = [(1, 0), (129, 64, 0), (128, 127, 63), (192, 77, 13, 5), (191, 130, 2, 0)]
    moduli = [gf2.from_exponents((256, *tail)) for tail in tails]
    assert frobenius_of_z(moduli, 20) == [gf2.Residues(g).square(2, 20) for g in moduli]


@pytest.mark.parametrize("m", [m for m in range(2, 42) if m % 8])
def test_both_ways_to_a_root_give_the_same_change_of_basis(m):
    random, field = Random(m), gf2.Residues(sparsest(m))
    source = next(filter(gf2.is_irreducible, iter(lambda: 1 << m | random.getrandbits(m) | 1, 0)))
    assert factors(source) == {source: 1}
    root = isomorphism._root_by_traces(source, field)
    least = min(field.square(root, i) for i in range(m))
    wanted = linear.substitution(field.modulus, least, m)
    assert isomorphism.change_of_basis(source, field.modulus) == wanted
