"""Searches for extension fields GF(p^m) with p = 2^n ± c, and ranks them by a product's cost."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from math import isqrt

from ..algebra.extension import nearest_power, signed
from ..families.extension import product_cycles
from ..spec.binomial import MAX_DEGREE, binomials, degree_flaw, parameters
from ..spec.catalogue import named_specs
from ..spec.model import ExtensionField
from ..spec.primes import MAX_PRIME_BITS, is_prime
from ..targets import TARGETS
from .survey import LEADERS, Row

MAX_OFFSET = 1 << 16  # of c
SHORTLIST = 48  # at least this many candidates are priced
LEAST_CURVE_DEGREE = 5  # index calculus beats rho below this
_MULTIPLIERS = 32, 52, 64  # the widths of the integer products that CPUs have


@dataclass(frozen=True)
class Wish:
    """What the user asks of a field."""

    bits: int  # of the field, or with `curve` of the order; 0 asks for the given fields alone
    target: str
    word: int = MAX_PRIME_BITS
    degree: int | None = None
    curve: bool = False
    top: int = LEADERS
    given: tuple[ExtensionField, ...] = ()

    @property
    def degrees(self) -> list[int]:
        if self.degree:
            return [self.degree]
        if self.curve:
            return [m for m in range(LEAST_CURVE_DEGREE, MAX_DEGREE + 1) if is_prime(m)]
        return list(range(1, MAX_DEGREE + 1))

    def size(self, p: int, m: int) -> int:
        """The bits of the field, or of the order: a subfield curve's lacks a factor of about p."""
        exponent = m - 1 if self.curve and m > 1 else m
        return int(p**exponent).bit_length()

    def suits(self, p: int, m: int) -> bool:
        """Whether it is large enough, and too large by at most a quarter or m bits."""
        slack = max(self.bits // 4, m)
        fits = p.bit_length() <= self.word and m in self.degrees
        return fits and self.bits <= self.size(p, m) <= self.bits + slack


def candidates(wish: Wish) -> list[ExtensionField]:
    """The fields that suit, the likely cheap ones first, alternating among multiplier widths."""
    found = [
        field
        for m in wish.degrees
        for n in range(2, wish.word + 1)
        for side in (-1, 1)
        if wish.suits((1 << n) + side, m)
        for field in _nearest(wish, n, side, m)
    ]
    by_width: dict[int, list[ExtensionField]] = {}
    for field in sorted(set(found), key=_simplicity):
        width = next(w for w in _MULTIPLIERS if field.characteristic.bit_length() <= w)
        by_width.setdefault(width, []).append(field)
    return [field for turn in zip_longest(*by_width.values()) for field in turn if field]


def ranking(wish: Wish) -> tuple[list[Row], dict[str, int]]:
    """The rows to list, cheapest first, and how many fields were found and priced."""
    found = candidates(wish) if wish.bits else []
    names = {d.extension: d.aliases[0] for d in named_specs() if d.extension}
    named = [f for f in names if wish.bits and wish.suits(f.characteristic, f.degree)]
    shortlist = found[: max(SHORTLIST, 3 * wish.top) if wish.top else None]
    cycles = {
        field: round(product_cycles(field, TARGETS[wish.target]), 1)
        for field in dict.fromkeys([*shortlist, *named, *wish.given])
    }
    ranked = sorted(cycles, key=lambda field: (cycles[field], _simplicity(field)))
    rows = [
        _row(field, cycles[field], ["given"] if field in wish.given else [], names.get(field))
        for rank, field in enumerate(ranked)
        if rank < wish.top or not wish.top or field in wish.given
    ]
    return rows, {"found": len({*found, *cycles}), "priced": len(cycles)}


def _nearest(wish: Wish, n: int, side: int, m: int) -> Iterator[ExtensionField]:
    """The prime nearest 2^n on one side that has a binomial; then the nearest with |omega| <= 2."""
    limit, is_first = min(isqrt(1 << n), MAX_OFFSET), True
    for c in range(1, limit + 1, 2):
        if degree_flaw(p := (1 << n) + side * c, m) or not (wish.suits(p, m) and is_prime(p)):
            continue
        field = next(binomials(p, m))
        if (is_cheap := abs(signed(field.omega, p)) <= 2) or is_first:
            yield field
        if is_cheap:
            return
        is_first = False


def _simplicity(field: ExtensionField) -> tuple[int, ...]:
    p = field.characteristic
    return field.degree, abs(nearest_power(p)[1] * signed(field.omega, p)), p, field.omega


def _row(field: ExtensionField, cycles: float, tags: list[str], name: str | None) -> Row:
    return parameters(field) | {"cycles": cycles, "tags": [*tags, name] if name else tags}
