"""Polynomials over GF(2) in registers. Operators record IR, whatever the layout."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import xor
from typing import NamedTuple, TypeVar

from ...algebra import gf2
from ...ir.builder import Builder
from ...ir.nodes import WORD, Ref, Value
from ..layout import Layout


def ones(count: int) -> int:
    return (1 << max(count, 0)) - 1


def parity(b: Builder, a: Ref, mask: int) -> Value:
    """The parity of the coefficients of a that `mask` selects."""
    starts = range(0, mask.bit_length(), 64)
    total = reduce(xor, (b.load(a + start // 64) & (mask >> start & WORD.ones) for start in starts))
    for distance in (32, 16, 8, 4, 2, 1) if mask > 1 else ():
        total ^= total >> distance
    return total & 1


class Word(NamedTuple):
    """64 coefficients of one factor in each term of a sum of products."""

    values: tuple[Value, ...]
    half: int = 0  # where a limb has two words

    def __xor__(self, other: Word) -> Word:
        if self.half != other.half:
            low, high = (other, self) if self.half else (self, other)
            return low ^ Word(tuple(x.apply("unpack_high", x) for x in high.values))
        return Word(tuple(map(xor, self.values, other.values)), self.half)


class Pair(NamedTuple):
    """128 coefficients as a multiplier leaves them.

    That is one register in the narrow layout, the even and the odd lanes in the wide one, and the
    low and the high word where there are no vectors.
    """

    parts: tuple[Value, ...]

    def __xor__(self, other: Pair) -> Pair:
        return Pair(tuple(map(xor, self.parts, other.parts)))


Term = TypeVar("Term", Value, Pair)


def collect(terms: Iterable[tuple[int, Term]]) -> dict[int, Term]:
    """The sum of the terms at each offset."""
    total: dict[int, Term] = {}
    for offset, term in terms:
        total[offset] = total[offset] ^ term if offset in total else term
    return total


@dataclass(frozen=True)
class Poly:
    """The sum of some limbs and some pairs at word offsets.

    Pairs are cut into limbs only when read, so that a sum of products is cut once.
    """

    builder: Builder
    layout: Layout
    support: int = 0  # the coefficients that may be nonzero
    limbs: Mapping[int, Value] = field(default_factory=dict)
    pairs: Mapping[int, Pair] = field(default_factory=dict)

    @staticmethod
    def load(b: Builder, layout: Layout, ref: Ref, bits: int) -> Poly:
        return Poly(b, layout).with_limbs(ones(bits), layout.load(b, ref, (bits + 63) // 64))

    def store(self, ref: Ref, words: int) -> None:
        count = self.layout.limb_count(words)
        self.layout.store(self.builder, ref, words, [self.limb(j) for j in range(count)])

    def with_limbs(self, support: int, limbs: Iterable[Value]) -> Poly:
        return replace(self, support=support, limbs=dict(enumerate(limbs)), pairs={})

    def with_pairs(self, support: int, pairs: Mapping[int, Pair]) -> Poly:
        return replace(self, support=support, limbs={}, pairs=pairs)

    def constant(self, value: int) -> Poly:
        words = (value.bit_length() + 63) // 64
        return self.with_limbs(value, self.layout.constant(self.builder, value, words))

    @property
    def degree(self) -> int:
        """A bound, known at generation time."""
        return gf2.degree(self.support)

    @property
    def limb_bits(self) -> int:
        return 64 * self.layout.limb_words

    @property
    def zero(self) -> Value:
        return self.builder.const(0, self.layout.shape)

    def all_limbs(self) -> list[Value]:
        return [self.limb(j) for j in range(self.degree // self.limb_bits + 1)]

    def words(self, start: int = 0, stop: int | None = None) -> list[Word]:
        places = (divmod(i, self.layout.limb_words) for i in range(self.degree // 64 + 1))
        return [Word((self.limb(j),), half) for j, half in list(places)[start:stop]]

    def limb(self, j: int) -> Value:
        if not self._support_at(j * self.limb_bits):
            return self.zero
        total = self.limbs.get(j, self.zero)
        if self.layout.limb_words == 2:
            below, at, above = (self._part(i, 0) for i in range(2 * j - 1, 2 * j + 2))
            return total ^ at ^ above.apply("align", below, attr=8)
        if self.layout.shape == WORD:
            return total ^ self._part(j, 0) ^ self._part(j - 1, 1)
        low = self._part(j, 0).apply("unpack_low", self._part(j, 1))
        return total ^ low ^ self._part(j - 1, 0).apply("unpack_high", self._part(j - 1, 1))

    def __xor__(self, other: Poly) -> Poly:
        limbs = collect([*self.limbs.items(), *other.limbs.items()])
        pairs = collect([*self.pairs.items(), *other.pairs.items()])
        return replace(self, support=self.support | other.support, limbs=limbs, pairs=pairs)

    def __lshift__(self, count: int) -> Poly:
        return self._moved(self.support << count, -count)

    def __rshift__(self, count: int) -> Poly:
        return self._moved(self.support >> count, count)

    def low(self, bits: int) -> Poly:
        """The remainder modulo z^bits."""
        support = self.support & ones(bits)
        limbs = [self.limb(j) for j in range(gf2.degree(support) // self.limb_bits + 1)]
        start = (len(limbs) - 1) * self.limb_bits
        if limbs and self._support_at(start) >> bits - start:
            limbs[-1] &= self.constant(ones(bits - start)).limb(0)
        return self.with_limbs(support, limbs)

    def times_sparse(self, factors: Sequence[int]) -> Poly:
        """The product with some constants, a shift for each term."""
        for factor in factors:
            self = reduce(xor, (self << e for e in reversed(gf2.exponents(factor))))
        return self

    def _part(self, offset: int, index: int) -> Value:
        return self.pairs[offset].parts[index] if offset in self.pairs else self.zero

    def _support_at(self, start: int) -> int:
        moved = self.support >> start if start >= 0 else self.support << -start
        return moved & ones(self.limb_bits)

    def _moved(self, support: int, origin: int) -> Poly:
        starts = range(origin, origin + support.bit_length(), self.limb_bits)
        return self.with_limbs(support, map(self._slice, starts))

    def _slice(self, start: int) -> Value:
        """A limb's worth of coefficients, from any position."""
        j, within = divmod(start, self.limb_bits)
        if not within or not self._support_at(start):
            return self.limb(j) if self._support_at(start) else self.zero
        if self.layout.limb_words == 2 and within % 8 == 0:
            return self.limb(j + 1).apply("align", self.limb(j), attr=within // 8)
        shift = start % 64
        from_low = sum(ones(64 - shift) << 64 * i for i in range(self.layout.limb_words))
        needs_low, needs_high = (self._support_at(start) & mask for mask in (from_low, ~from_low))
        low = self._slice(start - shift) if needs_low else self.zero
        high = self._slice(start - shift + 64) if needs_high else self.zero
        if needs_low and needs_high and self.layout.has("funnel"):
            return high.apply("funnel", low, attr=64 - shift)
        return low >> shift ^ high << 64 - shift
