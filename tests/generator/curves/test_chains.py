"""The chains that the generated C finds, against the means that Al Musa and Xu's methods give."""

import ctypes
from random import Random
from statistics import fmean

import pytest

from fieldsmith.generator.algebra import multibase
from fieldsmith.generator.algebra.multibase import Link
from fieldsmith.generator.curves.general.chains import Chains
from fieldsmith.generator.targets import TARGETS

BITS = 283


def compiled(compile_alone, method, bases):
    finder = (chains := Chains(BITS, bases)).finder(method)
    function = compile_alone([finder], TARGETS["portable"])[finder.name]

    def find(n):
        links = (ctypes.c_int64 * chains.capacity)()
        function(links, n.to_bytes(36))
        chain = [Link(word & 255, word >> 8) for word in reversed(links) if word]
        return chain[next((i for i, link in enumerate(chain) if link.digit), len(chain)) :]

    return find


def value(chain):
    total = 0
    for base, digit in chain:
        total = total * (base or 1) + digit
    return total


@pytest.mark.parametrize(
    ("finder", "samples", "terms", "cost"),
    [
        (lambda _: lambda n: multibase.naf(n, 2), 1000, 94.81, 2158.5),
        (lambda load: compiled(load, "greedy", (2, 3)), 1000, 64.39, 1941.9),
        (lambda load: compiled(load, "ternary", (2, 3)), 1000, 65.10, 1991.5),
        (lambda load: compiled(load, "mbnaf", (2, 3)), 1000, 67.94, 1946.3),
        (lambda load: compiled(load, "mbnaf", (2, 3, 5)), 1000, 58.01, 1891.2),
        (lambda load: compiled(load, "tree", (2, 3)), 1000, 61.24, 1918.7),
        (lambda load: compiled(load, "tree", (2, 3, 5)), 1000, 50.83, 1870.1),
        (lambda _: lambda n: multibase.tree(n, (2, 3, 5), 2), 300, 47.87, 1840.0),
    ],
    ids=["naf", "greedy", "ternary", "mbnaf 2-3", "mbnaf", "tree 2-3", "tree", "tree of 2"],
)
def test_mean_lengths_and_costs(finder, samples, terms, cost, compile_alone):
    find, random = finder(compile_alone), Random(0)
    scalars = [random.getrandbits(BITS) for _ in range(samples)]
    edges = [1, 2, 3, 5, 6, 2**60 - 1, 2**120 + 1, 3**178, 5**121, 2**BITS - 1]
    assert all(value(find(n)) == n for n in edges)
    chains = list(map(find, scalars))
    assert list(map(value, chains)) == scalars
    lengths = [sum(bool(link.digit) for link in chain) for chain in chains]
    multiplying = [sum(multibase.BASE_COSTS.get(link.base, 0) for link in c[1:]) for c in chains]
    assert fmean(lengths) == pytest.approx(terms, rel=0.01)
    assert fmean(multiplying) + multibase.ADDITION_COST * (fmean(lengths) - 1) == pytest.approx(
        cost, rel=0.01
    )


def test_a_wide_naf_needs_fewer_products_than_the_best_chain():
    scalars = [Random(seed).getrandbits(BITS) for seed in range(100)]
    assert fmean(multibase.cost(multibase.naf(n, 5)) for n in scalars) == pytest.approx(
        1715, rel=0.01
    )
