"""Factors a binary polynomial into sparse ones, so that multiplying by it takes fewer shifts."""

from functools import cache
from itertools import combinations

from . import gf2


def shift_count(factors: tuple[int, ...]) -> int:
    return sum(factor.bit_count() - 1 for factor in factors)


@cache
def sparse_factors(a: int) -> tuple[int, ...]:
    """For example z^12 + z^7 + z^5 + 1 = (z^7 + 1)(z^5 + 1), two shifts in place of three.

    The divisors tried are every binomial, and the trinomials among its own terms.
    """
    terms = gf2.exponents(a)[:-1]
    binomials = (1 << e | 1 for e in range(gf2.degree(a) - 1, 0, -1))
    trinomials = (1 << e | 1 << f | 1 for e, f in combinations(terms, 2))
    best: tuple[int, ...] = (a,)
    for divisor in (*binomials, *trinomials) if len(terms) > 2 else ():
        quotient, remainder = gf2.divide(a, divisor)
        if not remainder and 1 < quotient.bit_count() < a.bit_count():
            best = min(best, (divisor, *sparse_factors(quotient)), key=shift_count)
    return best
