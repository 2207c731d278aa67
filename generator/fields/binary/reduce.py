"""Reduction modulo f = z^m + tail, of anything up to a sum of products."""

from collections.abc import Callable
from functools import reduce
from operator import xor

from ...algebra import gf2
from ...algebra.factoring import sparse_factors
from ...algebra.gf2 import Residues
from ...choices import AUTO, Choice, Site, always
from .multiply import multiply, product
from .poly import Poly, ones

# Past this many terms, a shift for each makes far more code than the general method does.
SPARSE_TERMS = 16


def by_shifts(c: Poly, f: Residues, factors: tuple[int, ...] = ()) -> Poly:
    """Finds the whole quotient first, so that terms close to z^m cost only a few more rounds."""
    quotient = c >> f.degree
    # The top of c is (1 + T) quotient, where T sums right shifts; 1/(1 + T) = (1 + T)(1 + T^2)...
    gaps = [f.degree - e for e in gf2.exponents(f.tail)]
    while gaps[0] <= quotient.degree:
        quotient = reduce(xor, (quotient >> gap for gap in gaps), quotient)
        gaps = [2 * gap for gap in gaps]
    return c.low(f.degree) ^ quotient.times_sparse(factors or (f.tail,)).low(f.degree)


def by_factored_shifts(c: Poly, f: Residues) -> Poly:
    """Aranha, Faz-Hernandez, Lopez and Rodriguez-Henriquez (2012), for any tail that factors."""
    return by_shifts(c, f, sparse_factors(f.tail))


def by_words(c: Poly, f: Residues) -> Poly:
    """From the top down, so that each word of the quotient is shifted once for all of its uses."""
    quotient = c >> f.degree
    # A round settles at least the next word, and finds again those above: only the last stays.
    for _ in range(len(quotient.words()) + 1):
        total = c ^ quotient.times_sparse([f.tail])
        quotient, before = total >> f.degree, quotient
        if list(map(id, quotient.all_limbs())) == list(map(id, before.all_limbs())):
            break
    return total.low(f.degree)


def by_clmul(c: Poly, f: Residues) -> Poly:
    c = _fold_words(c, f)
    while c.degree >= f.degree:
        c = c.low(f.degree) ^ multiply(c >> f.degree, c.constant(f.tail))
    return c


def by_clmul_then_shifts(c: Poly, f: Residues) -> Poly:
    return by_factored_shifts(_fold_words(c, f), f)


def by_barrett(c: Poly, f: Residues) -> Poly:
    """Two half products, however dense f is. Over GF(2) the quotient needs no correction."""
    top = c >> f.degree
    quotient = top ^ multiply(top, c.constant(f.reciprocal ^ 1 << f.degree)) >> f.degree
    return (c ^ multiply(quotient, c.constant(f.tail))).low(f.degree)


def _word_fold(f: Residues) -> tuple[int, int, int]:
    """An element's words, z^(64 words) mod f, and how many words can be folded at once."""
    words = (f.degree + 63) // 64
    factor = f.reduce(1 << 64 * words)
    return words, factor, words - (factor.bit_length() + 63) // 64


def _fold_words(c: Poly, f: Residues) -> Poly:
    """Folds whole words where they lie, which needs no shift."""
    words, factor, at_once = _word_fold(f)
    if not at_once:
        return c
    for stop in range(c.degree // 64 + 1, words, -at_once):
        start = max(words, stop - at_once)
        pairs = product(c.layout, c.words(start, stop), c.constant(factor).words())
        length = min(64 * stop, c.degree + 1) - 64 * start + gf2.degree(factor)
        offset = start - words
        c ^= c.with_pairs(ones(length) << 64 * offset, {i + offset: p for i, p in pairs.items()})
    return c.low(64 * words)


def _sparse(site: Site) -> bool:
    return site.spec.inner.working_modulus.bit_count() <= SPARSE_TERMS


def _has_low_tail(site: Site) -> bool:
    f = Residues(site.spec.inner.working_modulus)
    return _sparse(site) and gf2.degree(f.tail) <= f.degree - 64


def _factors(site: Site) -> bool:
    tail = Residues(site.spec.inner.working_modulus).tail
    return _sparse(site) and len(sparse_factors(tail)) > 1


def _folds(site: Site) -> bool:
    f = Residues(site.spec.inner.working_modulus)
    return site.target.has_clmul and 3 * gf2.degree(f.tail) <= 2 * f.degree


def _folds_words(site: Site) -> bool:
    return (
        _folds(site)
        and _sparse(site)
        and _word_fold(Residues(site.spec.inner.working_modulus))[2] > 0
    )


REDUCERS: dict[str, Callable[[Poly, Residues], Poly]] = {
    "shifts": by_shifts,
    "factored": by_factored_shifts,
    "words": by_words,
    "clmul": by_clmul,
    "clmul-shifts": by_clmul_then_shifts,
    "barrett": by_barrett,
}
REDUCE = Choice(
    "reduce",
    "how a product is brought below the field's polynomial",
    {
        AUTO: always,
        "shifts": _sparse,
        "factored": _factors,
        "words": _has_low_tail,
        "clmul": _folds,
        "clmul-shifts": _folds_words,
        "barrett": always,
    },
)
