import json
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import GF, Poly, Symbol

from fieldsmith.generator.algebra import gf2, linear, tau
from fieldsmith.generator.algebra.chains import shortest_chains
from fieldsmith.generator.algebra.digits import Expansion, schedule, sums_of_seeds
from fieldsmith.generator.algebra.factoring import sparse_factors
from fieldsmith.generator.algebra.tau import Tau

seeded = settings(derandomize=True, deadline=None, max_examples=40)
MODULI = [0b111, 0x11B, 1 << 64 | 0x1B, gf2.from_exponents([128, 127, 126, 121, 0])]


def in_sympy(a):
    return Poly([int(bit) for bit in f"{a:b}"], Symbol("z"), domain=GF(2))


@seeded
@given(st.integers(0, 2**200), st.integers(0, 2**200), st.integers(2, 2**90))
def test_polynomials_agree_with_sympy(a, b, modulus):
    assert in_sympy(gf2.multiply(a, b)) == in_sympy(a) * in_sympy(b)
    assert in_sympy(gf2.Residues(modulus).reduce(a)) == in_sympy(a).rem(in_sympy(modulus))


@seeded
@given(st.sampled_from(MODULI), st.integers(1, 2**128))
def test_linear_maps_match_their_definitions(modulus, a):
    field = gf2.Residues(modulus)
    a = field.reduce(a)
    assert linear.apply(linear.frobenius(modulus, 5), a) == field.square(a, 5)
    trace = 0
    for i in range(field.degree):
        trace ^= field.square(a, i)
    assert (a & linear.trace_mask(modulus)).bit_count() % 2 == trace
    assert linear.apply(linear.quadratic_solver(modulus), field.square(a) ^ a) == a & ~1


@pytest.mark.parametrize(
    ("n", "length"),
    [(1, 0), (2, 1), (15, 5), (127, 10), (162, 9), (232, 10), (282, 11), (408, 10), (570, 12)],
)
def test_chains_are_shortest(n, length):
    for chain in shortest_chains(n):
        assert (chain[0], chain[-1], len(chain) - 1) == (1, n, length)
        assert all(after - before in chain for before, after in pairwise(chain))


@pytest.mark.parametrize(
    ("tail", "weights"),
    [([12, 7, 5, 0], [2, 2]), ([7, 6, 3, 0], [4]), ([74, 0], [2]), ([23, 21, 20, 3, 1, 0], [2, 3])],
)
def test_sparse_factors(tail, weights):
    factors, product = sparse_factors(gf2.from_exponents(tail)), 1
    for factor in factors:
        product = gf2.multiply(product, factor)
    assert gf2.exponents(product) == tail
    assert sorted(factor.bit_count() for factor in factors) == weights


def test_roots_of_the_characteristic_polynomial():
    roots = {mu: [Expansion(mu, w, False).root for w in range(2, 9)] for mu in (1, -1)}
    assert roots == {1: [2, 6, 6, 6, 38, 38, 166], -1: [2, 2, 10, 26, 26, 90, 90]}


def test_digits_match_the_published_tables(facts_folder):
    facts = json.loads((facts_folder / "koblitz-facts.json").read_text())
    for a in (0, 1):
        for width in range(2, 9):
            alphas = Expansion(tau.trace_of(a), width, False).alphas
            known = {
                r["u"]: r["alpha"] for r in facts["alpha_tables"][f"a{a}"][f"w{width}"]["rows"]
            }
            assert {u: [alpha.x, alpha.y] for u, alpha in alphas.items() if u > 0} == known


@pytest.mark.parametrize("mu", [1, -1])
@pytest.mark.parametrize("width", range(3, 9))
def test_schedules_reach_every_digit_from_earlier_steps(mu, width):
    known = {1: Tau(1, 0, mu), -1: Tau(-1, 0, mu)}
    for step in schedule(mu, width):
        known[step.u] = tau.power(mu, step.power) * known[step.left] + known[step.right]
        known[-step.u] = -known[step.u]
    assert known == Expansion(mu, width, False).alphas


@pytest.mark.parametrize("mu", [1, -1])
@pytest.mark.parametrize("width", range(3, 9))
def test_every_digit_is_one_sum_of_seeds(mu, width):
    seeds, (steps, sums) = [Tau(1, 0, mu), Tau(1, -mu, mu)], sums_of_seeds(mu, width)

    def value(pair):
        x, y = (Tau(t.sign, 0, mu) * tau.power(mu, t.power) * seeds[t.seed] for t in pair)
        return x + y

    for pair in steps:
        seeds.append(value(pair))
    alphas = Expansion(mu, width, False).alphas
    assert list(map(value, sums)) == [alphas[u] for u in range(1, 1 << width - 1, 2)]
    assert width > 5 or not steps


@pytest.mark.parametrize("mu", [1, -1])
@pytest.mark.parametrize("width", [3, 5, 8])
def test_the_length_bound_holds_for_every_element(mu, width):
    expansion, norm = Expansion(mu, width, True), 4000
    box = (Tau(x, y, mu) for x in range(-99, 100, 2) for y in range(-60, 61))
    left = {rho for rho in box if rho.norm <= norm}
    for _ in range(expansion.length(norm) - 1):
        left = {expansion.rest(rho) for rho in left}
    assert left <= set(expansion.alphas.values())
