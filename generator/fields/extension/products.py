"""Unreduced products of polynomials whose coefficients are numbers."""

from collections.abc import Callable, Sequence
from itertools import zip_longest

from .numbers import Number
from .prime import Prime

Coefficients = Sequence[Number]
LONGEST_SCHOOLBOOK = 3  # Karatsuba's method splits again while its halves are longer than this


def schoolbook(
    prime: Prime, terms: Sequence[tuple[Coefficients, Coefficients]]
) -> Callable[[int], Number]:
    """Gives each column of a sum of products, which is recorded only when it is asked for."""
    (a, b), zero = terms[0], terms[0][0][0].constant(0)

    def column(k: int) -> Number:
        rows, total = range(max(0, k - len(b) + 1), min(k + 1, len(a))), zero
        if a is b:
            for i in rows[: len(rows) // 2]:
                total = total.plus_product(a[i], a[k - i])
            return (total * 2).plus_product(a[k // 2], a[k // 2]) if len(rows) % 2 else total * 2
        for x, y in terms:
            for i in rows:
                total = total.plus_product(x[i], y[k - i])
        return total

    return column


def karatsuba(
    prime: Prime, terms: Sequence[tuple[Coefficients, Coefficients]]
) -> Callable[[int], Number]:
    """From three products of half the length (Karatsuba and Ofman, 1962)."""
    cut, zero = (len(terms[0][0]) + 1) // 2, terms[0][0][0].constant(0)

    def halves_added(a: Coefficients) -> Coefficients:
        sums = (x + y for x, y in zip_longest(a[:cut], a[cut:], fillvalue=zero))
        return [prime.canonical(s) if s.most >> s.registers.bits else s for s in sums]

    def product(part: Callable[[Coefficients], Coefficients]) -> dict[int, Number]:
        parts = [(x := part(a), x if a is b else part(b)) for a, b in terms]
        length = len(parts[0][0])
        column = (karatsuba if length > LONGEST_SCHOOLBOOK else schoolbook)(prime, parts)
        return {k: column(k) for k in range(2 * length - 1)}

    low, high, both = map(product, (lambda a: a[:cut], lambda a: a[cut:], halves_added))

    def column(k: int) -> Number:
        outer = low.get(k - cut, zero) + high.get(k - cut, zero)
        cross = both.get(k - cut, zero) + outer.negated(prime.p)
        return low.get(k, zero) + cross + high.get(k - 2 * cut, zero)

    return column


METHODS = {"schoolbook": schoolbook, "karatsuba": karatsuba}
