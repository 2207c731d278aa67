"""Checks and chooses the irreducible polynomial of a binary field."""

from collections.abc import Mapping, Sequence
from functools import cache

from ..algebra import gf2
from ..errors import HIDDEN, InputError, may_be_key
from .model import BinaryField
from .text import quoted

MIN_DEGREE, MAX_DEGREE = 2, 2048
MAX_MAPPED_DEGREE = 1024  # if 8 divides m, the map between two bases takes a minute to find here
_SMALL_FACTOR = 16  # factors up to this degree are looked for one degree at a time


def check_degree(m: int) -> int:
    if m < MIN_DEGREE:
        raise InputError(f"the degree is too small: it must be at least {MIN_DEGREE}")
    if m > MAX_DEGREE:
        raise InputError(f"the degree {quoted(m)} is above the limit of {MAX_DEGREE}")
    return m


def modulus_of(exponents: Sequence[int]) -> int:
    check_degree(max(exponents, default=0))
    modulus = 0
    for e in exponents:
        if e < 0 or modulus >> e & 1:
            raise InputError(f"the exponent {quoted(e)} is {'negative' if e < 0 else 'repeated'}")
        modulus |= 1 << e
    return modulus


def modulus_with_terms(m: int, terms: int | Mapping[str, int]) -> int:
    """A trinomial or pentanomial of degree m, from its middle exponents as DER gives them."""
    middle = [terms] if isinstance(terms, int) else list(terms.values())
    if max(middle) > check_degree(m):
        raise InputError(f"a middle term of the polynomial is above its degree, {m}")
    return modulus_of([m, *middle, 0])


def checked_field(modulus: int) -> BinaryField:
    check_degree(gf2.degree(modulus))
    if flaw := _flaw(modulus):
        raise InputError(f"the polynomial {shown(modulus)} is reducible: {flaw}")
    return BinaryField(modulus)


def is_field(modulus: int) -> bool:
    return MIN_DEGREE <= gf2.degree(modulus) <= MAX_DEGREE and not _flaw(modulus)


def shown(modulus: int) -> str:
    """The polynomial for a message, or a placeholder if it may be a private key given in error."""
    return HIDDEN if may_be_key(hex(modulus)) else quoted(gf2.to_text(modulus))


@cache
def sparsest(m: int) -> int:
    """The least irreducible trinomial of degree m, or else the least pentanomial, as NTL has it."""
    check_degree(m)
    trinomials = ((k,) for k in range(1, m // 2 + 1) if m % 8)  # Swan: none if 8 divides m
    pentanomials = ((i, j, k) for i in range(m) for j in range(i) for k in range(1, j))
    candidates = (
        gf2.from_exponents((m, *middle, 0))
        for family in (trinomials, pentanomials)
        for middle in family
    )
    return next(f for f in candidates if not _flaw(f))


def _flaw(modulus: int) -> str:
    """Why the polynomial is reducible, or nothing (Rabin's test, after Ben-Or's first steps)."""
    if not modulus & 1:
        return "it has no constant term"
    if modulus.bit_count() % 2 == 0:
        return (
            "it has an even number of terms, so z + 1 divides it. Did you leave out a term? "
            "Write the top term too, or give the degree, as in '0x87 degree 128'"
        )
    ring, power = gf2.Residues(modulus), 2
    for i in range(1, ring.degree):
        power = ring.square(power)
        if (i <= _SMALL_FACTOR or ring.degree % i == 0) and gf2.gcd(modulus, power ^ 2) != 1:
            if i <= _SMALL_FACTOR:
                return f"its smallest factor has degree {i}"
            return f"it has a factor whose degree divides {i}"
    return "" if ring.square(power) == 2 else f"its factors all have degree above {_SMALL_FACTOR}"
