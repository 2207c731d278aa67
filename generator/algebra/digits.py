"""Digit sets in Z[tau] (Solinas, 2000): their values, how many a scalar needs, how to make them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import count, product
from math import isqrt
from typing import NamedTuple

from .tau import Tau, power

# Norm bounds are followed down to this radius; what is left is tried point by point.
ENUMERATED_RADIUS = 24


class Step(NamedTuple):
    """alpha_u = tau^power alpha_left + alpha_right, where alpha_(-v) is -alpha_v."""

    u: int
    power: int
    left: int
    right: int

    def shortcut(self, mu: int) -> int:
        """s, where the step is +-(Q + s mu tau(Q)) for some Q; else 0."""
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
        """t_w: what tau is modulo tau^w."""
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
        return residue % 2 * ((residue + half) % (2 * half) - half)

    def rest(self, rho: Tau) -> Tau:
        """What remains to be written after one digit."""
        if u := self.digit(self.residue(rho)):
            rho -= self.alphas[u]
        scaled = rho * power(self.mu, self.stride).conjugate
        return Tau(scaled.x >> self.stride, scaled.y >> self.stride, self.mu)

    def residues(self, rho: Tau) -> Iterator[int]:
        """Of each digit of a NAF, lowest first."""
        while rho:
            yield self.residue(rho)
            rho = self.rest(rho)

    def radius(self, norm: int, digits: int) -> int:
        """Bounds |rho| after so many digits, given a bound on its first norm."""
        largest = max(alpha.norm for alpha in self.alphas.values()) ** 0.5
        gap = self.stride if self.regular else self.width
        from_digits = largest * 2 ** (-self.stride / 2) / (1 - 2 ** (-gap / 2))
        return isqrt(norm >> self.stride * digits) + 1 + int(from_digits + 1)

    def length(self, norm: int) -> int:
        """So many digits suffice for every rho up to this norm, as do any more."""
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
    return done + expansion.regular


@cache
def schedule(mu: int, width: int, lanes: int, shortcuts: bool = False) -> list[list[Step]]:
    """Rounds of up to `lanes` independent additions that give every alpha_u from alpha_1.

    With `shortcuts`, it favours the steps that have a cheaper formula than an addition.
    """

    def cost(step: Step) -> int:
        return {-1: -2, 1: 0}.get(step.shortcut(mu) * shortcuts, step.power)

    plans = (_greedy_schedule(mu, width, lanes, most, cost) for most in range(1, 1 + min(lanes, 4)))
    # An addition takes about as long as five Frobenius maps.
    return min(plans, key=lambda plan: sum(5 + max(map(cost, steps)) for steps in plan))


def _greedy_schedule(
    mu: int, width: int, lanes: int, most: int, cost: Callable[[Step], int]
) -> list[list[Step]]:
    alphas = Expansion(mu, width, False).alphas
    wanted = {alpha: u for u, alpha in alphas.items() if u > 1}
    known, fresh = [1, -1], [1, -1]
    best: dict[int, Step] = {}
    rounds = []
    while wanted:
        for left, right in sorted({*product(fresh, known), *product(known, fresh)}, reverse=True):
            for e in range(1, 5):
                if u := wanted.get(power(mu, e) * alphas[left] + alphas[right]):
                    step = Step(u, e, left, right)
                    best[u] = min(best.get(u, step), step, key=cost)
        ready = sorted(best.values(), key=lambda step: (cost(step), step.u))
        rounds.append([s for s in ready if cost(s) <= max(most, cost(ready[0]))][:lanes])
        fresh = [sign * step.u for step in rounds[-1] for sign in (1, -1)]
        known += fresh
        for step in rounds[-1]:
            del best[step.u], wanted[alphas[step.u]]
    return rounds
