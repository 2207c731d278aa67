"""Tau-adic expansions for Koblitz curves (Solinas, 2000).

Gives the digits alpha_u, a proved bound on the length of an expansion, and the additions that build
the table of points alpha_u P.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import count, product
from math import isqrt
from typing import NamedTuple

from .tau import Tau, power

# Norm bounds are followed down to this radius; what is left is tried point by point.
ENUMERATED_RADIUS = 24
LARGEST_POWER = 4  # of tau in a sum that makes a table entry


class Step(NamedTuple):
    """alpha_u = tau^power alpha_left + alpha_right, where alpha_(-v) is -alpha_v."""

    u: int
    power: int
    left: int
    right: int

    def shortcut(self, mu: int) -> int:
        """The sign s if the step is +-(Q + s mu tau(Q)), which has a cheaper formula; else 0."""
        return (
            mu * self.left // self.right
            if (self.power, abs(self.left)) == (1, abs(self.right))
            else 0
        )


@dataclass(frozen=True)
class Expansion:
    """Writes rho as a sum of digits alpha_u times powers of tau^stride.

    A regular expansion needs an odd rho and has no zero digit; the other is the width-w NAF.
    """

    mu: int
    width: int
    regular: bool

    @property
    def stride(self) -> int:
        return self.width - 1 if self.regular else 1

    @cached_property
    def root(self) -> int:
        """Solinas's t_w: the integer congruent to tau modulo tau^w."""
        size = 1 << self.width
        return next(t for t in range(0, size, 2) if (t * t - self.mu * t + 2) % size == 0)

    @cached_property
    def alphas(self) -> dict[int, Tau]:
        """The element of least norm that is u modulo tau^w, for each odd u."""
        odd = range(1, 1 << self.width - 1, 2)
        positive = {u: Tau(u, 0, self.mu) % power(self.mu, self.width) for u in odd}
        return positive | {-u: -alpha for u, alpha in positive.items()}

    def residue(self, rho: Tau) -> int:
        return (rho.x + rho.y * self.root) % (1 << self.width)

    def digit(self, residue: int) -> int:
        half = 1 << self.width - 1
        if self.regular:
            return residue - half
        return (residue + half) % (2 * half) - half if residue % 2 else 0

    def rest(self, rho: Tau) -> Tau:
        """What remains to be written after one digit."""
        if u := self.digit(self.residue(rho)):
            rho -= self.alphas[u]
        scaled = rho * power(self.mu, self.stride).conjugate
        return Tau(scaled.x >> self.stride, scaled.y >> self.stride, self.mu)

    def residues(self, rho: Tau) -> Iterator[int]:
        """The residue modulo 2^w of each digit of rho's NAF, lowest first."""
        while rho:
            yield self.residue(rho)
            rho = self.rest(rho)

    def radius(self, norm: int, digits: int) -> int:
        """A bound on |rho| after `digits` digits, if its norm was at most `norm` at the start."""
        largest = max(alpha.norm for alpha in self.alphas.values()) ** 0.5
        gap = self.stride if self.regular else self.width
        from_digits = largest * 2 ** (-self.stride / 2) / (1 - 2 ** (-gap / 2))
        return isqrt(norm >> self.stride * digits) + 1 + int(from_digits + 1)

    def length(self, norm: int) -> int:
        """A number of digits that suffices for every rho up to this norm, as do any more."""
        return _length(self, norm)


@cache
def _length(expansion: Expansion, norm: int) -> int:
    mu = expansion.mu
    done = next(n for n in count() if norm >> expansion.stride * n <= ENUMERATED_RADIUS**2)
    radius = expansion.radius(norm, done)
    box = (
        Tau(x, y, mu) for x, y in product(range(-2 * radius, 2 * radius), range(-radius, radius))
    )
    left = {rho for rho in box if rho.norm <= radius**2 and (rho.x % 2 or not expansion.regular)}
    # A regular expansion ends on a digit, which is then written as it stands.
    ends = set(expansion.alphas.values()) if expansion.regular else {Tau(0, 0, mu)}
    assert {expansion.rest(rho) for rho in ends} <= ends
    while not left <= ends:
        left, done = {expansion.rest(rho) for rho in left}, done + 1
    return done + 1 if expansion.regular else done


@cache
def schedule(mu: int, width: int, shortcuts: bool = False) -> list[Step]:
    """Additions that give every alpha_u from alpha_1, the cheapest that is ready first.

    With `shortcuts`, it favours the steps that have a cheaper formula than an addition.
    """

    def cost(step: Step) -> int:
        sign = step.shortcut(mu) if shortcuts else 0
        return {-1: -2, 1: 0}.get(sign, step.power)

    alphas = Expansion(mu, width, False).alphas
    wanted = {alpha: u for u, alpha in alphas.items() if u > 1}
    known, fresh, steps = [1, -1], [1, -1], []
    best: dict[int, Step] = {}
    while wanted:
        for left, right in sorted({*product(fresh, known), *product(known, fresh)}, reverse=True):
            for e in range(1, LARGEST_POWER + 1):
                if u := wanted.get(power(mu, e) * alphas[left] + alphas[right]):
                    step = Step(u, e, left, right)
                    best[u] = min(best.get(u, step), step, key=cost)
        steps.append(step := min(best.values(), key=lambda step: (cost(step), step.u)))
        fresh = [step.u, -step.u]
        known += fresh
        del best[step.u], wanted[alphas[step.u]]
    return steps


class Term(NamedTuple):
    """sign * tau^power * seed, where `seed` is an index into the list of seeds."""

    power: int
    seed: int
    sign: int


Sum = tuple[Term, Term]


@cache
def sums_of_seeds(mu: int, width: int) -> tuple[list[Sum], list[Sum]]:
    """Writes each alpha_u as a sum of two terms, so that a table's additions are independent.

    The terms come from a few seeds: 1, 1 - mu tau, and then digits chosen greedily. Returns the
    sums that make the further seeds, and the sums that make the digits.
    """
    alphas = [alpha for u, alpha in Expansion(mu, width, False).alphas.items() if u > 0]

    def within_reach(seeds: list[Tau]) -> dict[Tau, Sum]:
        """The digits that some sum gives, each with the least powers that do."""
        every = product(range(LARGEST_POWER + 1), range(len(seeds)), (1, -1))
        terms = {
            Term(e, i, sign): Tau(sign, 0, mu) * power(mu, e) * seeds[i] for e, i, sign in every
        }
        by_value = {value: term for term, value in reversed(terms.items())}
        found: dict[Tau, Sum] = {}
        for term, value in terms.items():
            for alpha in alphas:
                other = by_value.get(alpha - value)
                if other and other.power <= term.power:
                    found.setdefault(alpha, (term, other))
        return found

    seeds, steps = [Tau(1, 0, mu), Tau(1, -mu, mu)], []
    while len(sums := within_reach(seeds)) < len(alphas):
        seed = max(sums, key=lambda alpha: len(within_reach([*seeds, alpha])))
        seeds.append(seed)
        steps.append(sums[seed])
    return steps, [sums[alpha] for alpha in alphas]
