"""Carry-less multiplication without reduction: schoolbook, Karatsuba and five-way formulas."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache, reduce
from itertools import zip_longest
from operator import xor
from typing import Any

from ...choices import AUTO, Choice, always
from ...formulas import Formula, formula
from ...ir.builder import Builder
from ...ir.nodes import DOUBLE, WORD, Function, Value
from ...passes import finish
from ..layout import Layout
from .poly import Pair, Poly, Word, collect, ones

# Each option's formulas, and the number of words up to which it multiplies as in school.
METHODS = {
    "schoolbook": ((), 0),
    "karatsuba": (("karatsuba_2", "karatsuba_3"), 1),
    "karatsuba-schoolbook": (("karatsuba_2", "karatsuba_3"), 3),
    "five-way": (("five_way", "karatsuba_2", "karatsuba_3"), 1),
}
MULTIPLY = Choice(
    "multiply",
    "how a product of elements is made from products of words",
    {
        AUTO: always,
        "schoolbook": always,
        "karatsuba": lambda site: site.spec.inner.field.degree > 64,
        "karatsuba-schoolbook": lambda site: site.spec.inner.field.degree > 3 * 64,
        "five-way": lambda site: site.spec.inner.field.degree > 4 * 64,
    },
)


def multiply(a: Poly, b: Poly, method: str = "schoolbook") -> Poly:
    return dot([a], [b], method) if a.support and b.support else a.constant(0)


def dot(left: list[Poly], right: list[Poly], method: str) -> Poly:
    """A sum of products of like size, which share the formula's final additions."""

    def stacked(factors: list[Poly]) -> list[Word]:
        columns = zip(*(factor.words() for factor in factors), strict=True)
        return [Word(tuple(word.values[0] for word in c), c[0].half) for c in columns]

    a, b = left[0], right[0]
    pairs = product(a.layout, stacked(left), stacked(right), method)
    # Karatsuba's top terms cancel, which bounds cannot see; the harness proves the whole kernel.
    return a.with_pairs(ones(a.degree + b.degree + 1), pairs)


def multiply_words(layout: Layout, a: Word, b: Word) -> Pair:
    """The 128 coefficients of a sum of products of words, by the best multiplier there is."""
    terms = list(zip(a.values, b.values, strict=True))
    if layout.has("clmul"):
        selectors = (0x00, 0x11) if layout.limb_words == 1 else (a.half | b.half << 4,)
        return Pair(tuple(_sum(x.apply("clmul", y, attr=s) for x, y in terms) for s in selectors))
    if layout.has("clmul_low"):
        halves = "clmul_low", "clmul_high"
        return Pair(tuple(_sum(x.apply(half, y) for x, y in terms) for half in halves))
    if layout.target.multiplier_bits < 64:
        return reduce(xor, (_by_halves(x, y) for x, y in terms))
    both = _sum(integer_clmul()(x, y) for x, y in terms)
    return Pair((both.convert("narrow", WORD), (both >> 64).convert("narrow", WORD)))


def _by_halves(x: Value, y: Value) -> Pair:
    def combine(op: str, u: Value, v: Value) -> Any:
        return half_clmul()(u, v) if op == "*" else u ^ v

    low, middle, high = formula("karatsuba_2").product((x, x >> 32), (y, y >> 32), combine)
    return Pair((low ^ middle << 32, high ^ middle >> 32))


@cache
def half_clmul() -> Function:
    b = Builder("clmul32")
    x, y = b.argument("a", secret=True), b.argument("b", secret=True)
    combs = [0x1111111111111111 << i for i in range(4)]
    b.step("Every fourth bit, so that carries have room.", "comb")
    xs, ys = ([word & (comb & ones(32)) for comb in combs] for word in (x, y))
    columns = (_sum(xs[i].apply("mul32", ys[(k - i) % 4]) for i in range(4)) for k in range(4))
    b.returns(_sum(column & comb for column, comb in zip(columns, combs, strict=True)))
    return finish(b, "The carry-less product of the low halves of two words.")


@cache
def integer_clmul() -> Function:
    b = Builder("clmul")
    x, y = b.argument("a", secret=True), b.argument("b", secret=True)
    combs = [0x1111111111111111 << i for i in range(4)]
    b.step("Every fourth bit, so that carries have room. A column of 16 would overflow.", "comb")
    xs, ys = [x & (comb & ones(60)) for comb in combs], [y & comb for comb in combs]
    total = b.const(0, DOUBLE)
    for k, comb in enumerate(combs):
        b.step(f"The coefficients at {k} modulo 4.", "sum")
        columns = _sum(b.op("mul_wide", DOUBLE, xs[i], ys[(k - i) % 4]) for i in range(4))
        total ^= columns & (comb << 64 | comb)
    b.step("The top four bits of a, whose multiples of a comb do not overlap.", "top")
    b.returns(total ^ _sum(b.op("mul_wide", DOUBLE, x & 15 << 60, comb) for comb in ys))
    return finish(b, "The carry-less product of two words, from integer products.")


def formulas_of(method: str) -> list[Formula]:
    return [formula(name) for name in METHODS[method][0]]


def _sum(terms: Iterable[Value]) -> Value:
    return reduce(xor, terms)


def product(
    layout: Layout, a: list[Word], b: list[Word], method: str = "schoolbook"
) -> dict[int, Pair]:
    """The product of two lists of words, as the 128-bit pair at each word offset."""
    _, law, size = _plan(len(a), method, layout.limb_words)
    if law is None or len(a) != len(b):
        # Column by column, so that each sum is finished while it is in a register.
        cells = sorted(((i, j) for i in range(len(a)) for j in range(len(b))), key=sum)
        used = ((i, j) for i, j in cells if not b[j].values[0].is_zero)
        return collect((i + j, multiply_words(layout, a[i], b[j])) for i, j in used)

    def combine(op: str, x: Any, y: Any) -> Any:
        if op == "*":
            return product(layout, x, y, method)
        if isinstance(x, dict):
            return collect([*x.items(), *y.items()])
        return [u ^ v if u and v else u or v for u, v in zip_longest(x, y)]

    left, right = ([words[i * size : (i + 1) * size] for i in range(law.ways)] for words in (a, b))
    parts = law.product(left, right, combine)
    placed = ((i * size + j, pair) for i, part in enumerate(parts) for j, pair in part.items())
    return collect((offset, pair) for offset, pair in placed if offset < 2 * len(a) - 1)


@cache
def _plan(words: int, method: str, limb_words: int) -> tuple[int, Formula | None, int]:
    """The fewest word products, the formula that gives them and the size of its pieces."""
    plans: list[tuple[int, Formula | None, int]] = []
    for law in formulas_of(method) if words > METHODS[method][1] else ():
        size = -(-words // law.ways)
        if size > 1:
            size += -size % limb_words  # whole limbs add without shuffles
        if size * (law.ways - 1) < words:
            sizes = _product_sizes(law, words, size)
            plans.append((sum(_plan(n, method, limb_words)[0] for n in sizes), law, size))
    return min(plans, key=lambda plan: plan[0], default=(words**2, None, 0))


def _product_sizes(law: Formula, words: int, size: int) -> list[int]:
    sizes = []

    def combine(op: str, x: int, y: int) -> int:
        if op == "*":
            sizes.append(x)
        return max(x, y)

    lengths = [min(size, words - i * size) for i in range(law.ways)]
    law.product(lengths, lengths, combine)
    return sizes
