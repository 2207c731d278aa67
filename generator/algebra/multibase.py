"""Multibase chains (bases 2, 3 and 5) for a scalar that is known at generation time."""

from math import prod
from typing import NamedTuple

# In products, for lambda-projective coordinates (Al Musa and Xu, 2017).
BASE_COSTS, ADDITION_COST = {2: 4, 3: 8, 5: 13}, 11


class Link(NamedTuple):
    """total = base*total + digit. A chain starts from 0."""

    base: int
    digit: int


Chain = tuple[Link, ...]


def cost(chain: Chain) -> int:
    """The cost in field products, including that of the table of odd multiples."""
    largest = max(abs(link.digit) for link in chain)
    tabling = BASE_COSTS[2] + ADDITION_COST * (largest // 2) if largest > 1 else 0
    return tabling + sum(BASE_COSTS[base] + (ADDITION_COST if d else 0) for base, d in chain[1:])


def naf(n: int, width: int) -> Chain:
    """The width-w NAF of n as a chain. Width 1 gives the plain binary expansion."""
    links, half = [], 1 << width - 1
    while n:
        digit = n % 2 * ((n + half) % (2 * half) - half if width > 1 else 1)
        links.append(Link(2, digit))
        n = (n - digit) // 2
    return tuple(reversed(links))


def tree(n: int, bases: tuple[int, ...], kept: int) -> Chain:
    """A chain for n by the tree search of Doche and Habsieger (2008).

    Each level divides the bases out of v - 1 and v + 1, and keeps the `kept` smallest results.
    """

    def stripped(value: int, digit: int, tail: Chain) -> tuple[int, Chain]:
        factors: list[int] = []
        for base in bases:
            while value % (prod(factors) * base) == 0:
                factors.append(base)
        links = [Link(base, 0 if i else digit) for i, base in enumerate(factors)]
        return value // prod(factors), (*reversed(links), *tail)

    level = dict([stripped(n, 0, ())])
    while 1 not in level:
        children = [stripped(v - s, s, tail) for v, tail in level.items() for s in (1, -1)]
        # The cheapest way to each value comes last, and so stays.
        children.sort(key=lambda child: -cost((Link(2, 1), *child[1])))
        level = dict(sorted(dict(children).items())[:kept])
    return Link(2, 1), *level[1]
