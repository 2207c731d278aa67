"""Schoolbook and Karatsuba products of polynomials over GF(p), without reduction."""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Any

from ...formulas import formula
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
    """The same as `schoolbook`, from three products of half the length."""
    cut, zero = (len(terms[0][0]) + 1) // 2, terms[0][0][0].constant(0)

    def added(a: Coefficients, b: Coefficients) -> Coefficients:
        sums = (x + y for x, y in zip_longest(a, b, fillvalue=zero))
        return [prime.canonical(s) if s.most >> s.registers.bits else s for s in sums]

    def combine(op: str, x: Any, y: Any) -> Any:
        """A factor is a list of halves, one for each term. A product is its columns, then any that
        are taken from them: those are summed first, since each negation adds a multiple of p."""
        if op == "+":
            return list(map(added, x, y))
        if op == "-":
            return x + y
        parts = [(u, u if a is b else v) for (a, b), u, v in zip(terms, x, y, strict=True)]
        column = (karatsuba if len(x[0]) > LONGEST_SCHOOLBOOK else schoolbook)(prime, parts)
        return [{k: column(k) for k in range(2 * len(x[0]) - 1)}]

    def at(k: int, columns: dict[int, Number], *taken: dict[int, Number]) -> Number:
        return columns.get(k, zero) + sum((t.get(k, zero) for t in taken), zero).negated(prime.p)

    left = [a[:cut] for a, _ in terms], [a[cut:] for a, _ in terms]
    right = [b[:cut] for _, b in terms], [b[cut:] for _, b in terms]
    parts = formula("karatsuba_2").product(left, right, combine)
    return lambda k: sum((at(k - i * cut, *part) for i, part in enumerate(parts)), zero)


METHODS = {"schoolbook": schoolbook, "karatsuba": karatsuba}
