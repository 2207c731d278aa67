"""Natural numbers in registers, with the range analysis that keeps them from overflowing.

Every register carries a bound. A sum that might not fit is cut first, and its top half moves up to
a register of higher weight. So nothing is reduced until the caller asks, and nothing can wrap.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

from ...ir.builder import Builder
from ...ir.nodes import DOUBLE, WORD, Value, Variable
from ..layout import Layout

FUSED_BITS = 52


def multiplier_bits(layout: Layout, p: int) -> int:
    """The width of the factors that suit this prime best."""
    if p >> 32 and layout.shape == WORD:
        return layout.target.multiplier_bits
    return FUSED_BITS if 32 < p.bit_length() <= FUSED_BITS and layout.has("mul52_low") else 32


class Term(NamedTuple):
    value: Value
    most: int


@dataclass(frozen=True)
class Registers:
    """Operations on single terms. A term takes a double word only while its bound needs one."""

    builder: Builder
    layout: Layout
    bits: int  # of a factor

    @property
    def room(self) -> int:
        return 1 << (128 if self.bits == 64 else 64)

    def term(self, value: Value, most: int) -> Term:
        assert most < self.room, "a register would overflow"
        fits = value.shape == DOUBLE and most < 1 << 64
        return Term(value.convert("narrow", WORD) if fits else value, most)

    def constant(self, value: int) -> Term:
        return self.term(
            self.builder.const(value, DOUBLE if value >> 64 else self.layout.shape), value
        )

    def add(self, a: Term, b: Term) -> Term:
        most = a.most + b.most
        return self.term(self._holding(a, most) + self._holding(b, most), most)

    def taken_from(self, limit: int, a: Term) -> Term:
        assert limit >= a.most, "a difference could be negative"
        return self.term(self.constant(limit).value - self._holding(a, limit), limit)

    def shifted(self, a: Term, count: int) -> Term:
        return self.term(self._holding(a, a.most << count) << count, a.most << count)

    def cut(self, a: Term, at: int) -> tuple[Term, Term]:
        if not a.most >> at:
            return a, self.constant(0)
        ones = (1 << at) - 1
        low = a.value.convert("narrow", WORD) if a.value.shape == DOUBLE and at <= 64 else a.value
        return Term(low & ones, ones), self.term(a.value >> at, a.most >> at)

    def multiply(self, a: Term, b: Term) -> Term:
        assert not (a.most | b.most) >> self.bits, "a factor is too wide"
        if (most := a.most * b.most) >> 64:
            return self.term(self.builder.op("mul_wide", DOUBLE, a.value, b.value), most)
        return self.term(a.value.apply("mul" if self.bits == 64 else "mul32", b.value), most)

    def _holding(self, a: Term, most: int) -> Value:
        return a.value.convert("extend", DOUBLE) if most >> 64 and not a.most >> 64 else a.value


@dataclass(frozen=True)
class Number:
    """A natural number, at most `most`: the sum of terms[k] * 2^k."""

    registers: Registers
    terms: Mapping[int, Term]
    most: int

    def of(self, value: Value, most: int) -> Number:
        return self._made({0: self.registers.term(value, most)}, most)

    def constant(self, value: int) -> Number:
        step = self.registers.room.bit_length() - 1
        pieces = {at: value >> at & (1 << step) - 1 for at in range(0, value.bit_length(), step)}
        return self._made({at: self.registers.constant(c) for at, c in pieces.items()}, value)

    @property
    def value(self) -> Value:
        """The whole number in one register."""
        registers = self.registers
        terms = (registers.shifted(term, at) for at, term in self.terms.items())
        if sum(term.most << at for at, term in self.terms.items()) < registers.room:
            return reduce(registers.add, terms, registers.constant(0)).value
        # Apart, the terms' bounds are loose; their sum is known to fit.
        assert self.most < 1 << 64
        words = [t.value.convert("narrow", WORD) if t.most >> 64 else t.value for t in terms]
        return reduce(Value.__add__, words)

    def __add__(self, other: Number) -> Number:
        terms = dict(self.terms)
        for at, term in other.terms.items():
            self._deposit(terms, at, term)
        return self._made(terms, self.most + other.most)

    def negated(self, modulus: int) -> Number:
        """A nonnegative number congruent to -self: a multiple of the modulus, minus this one."""
        limits = {at: term.most for at, term in self.terms.items()}
        extra = -sum(limit << at for at, limit in limits.items()) % modulus
        # Short terms stay short if they share a long constant.
        is_short = self.registers.bits == 32 and max(limits.values(), default=0) < 1 << 62
        extras = {0: extra % 2**32, 32: extra >> 32} if is_short else {0: extra}
        for at in extras.keys() & limits.keys():
            if limits[at] + extras[at] < self.registers.room:
                limits[at] += extras.pop(at)
        terms = {at: self.registers.taken_from(limits[at], t) for at, t in self.terms.items()}
        total = self._made(terms, sum(n << at for at, n in limits.items()))
        return sum((self.constant(n) << at for at, n in extras.items()), total)

    def __lshift__(self, count: int) -> Number:
        """self * 2^count. Only the terms' weights change, so it costs no instruction."""
        return self._made({at + count: t for at, t in self.terms.items()}, self.most << count)

    def short_terms(self, bits: int) -> Iterator[tuple[int, Number]]:
        """The number as (weight, part) pairs, where each part has at most `bits` bits."""
        rest, step = dict(self.terms), self.registers.bits
        while rest:
            term = rest.pop(at := min(rest))
            if term.most >> bits:
                term, carry = self.registers.cut(term, step)
                self._deposit(rest, at + step, carry)
            yield at, self.of(*term)

    def __mul__(self, other: Number | int) -> Number:
        if isinstance(other, int):
            return self._times_small(other) or self * self.constant(other)
        return self.constant(0).plus_product(self, other)

    def plus_product(self, x: Number, y: Number) -> Number:
        terms, registers = dict(self.terms), self.registers
        for i, a in x.factors():
            for j, b in y.factors():
                if registers.bits != FUSED_BITS:
                    self._deposit(terms, i + j, registers.multiply(a, b))
                    continue
                for op, at in (("mul52_low", 0), ("mul52_high", FUSED_BITS)):
                    if most := min(a.most * b.most >> at, (1 << FUSED_BITS) - 1):
                        old = terms.get(i + j + at) or registers.constant(0)
                        total = old.value.apply(op, a.value, b.value)
                        terms[i + j + at] = registers.term(total, old.most + most)
        return self._made(terms, self.most + x.most * y.most)

    def split(self, at: int) -> tuple[Number, Number]:
        """The remainder and the quotient by 2^at."""
        if not self.most >> at:
            return self, self.constant(0)
        low, rest = {}, dict(self.terms)
        while rest and (start := min(rest)) < at:
            term = rest.pop(start)
            edge = min([at, *rest])
            low[start], carry = self.registers.cut(term, edge - start)
            self._deposit(rest, edge, carry)
        high = {start - at: term for start, term in rest.items()}
        return self._made(low, (1 << at) - 1), self._made(high, self.most >> at)

    def factors(self) -> Iterator[tuple[int, Term]]:
        """Pieces that the multiplier takes, with their weights."""
        rest, bits = self, self.registers.bits
        for at in range(0, self.most.bit_length(), bits):
            low, rest = rest.split(bits)
            if low.most:
                yield at, Term(low.value, low.most)

    def modulo_once(self, q: int) -> Number:
        """self mod q, by one conditional subtraction. The number must be below 2q."""
        assert self.most < 2 * q
        if self.most < 1 << 32 and self.registers.layout.has("min_halves"):
            return self.of(self.value.apply("min_halves", self.value - q), q - 1)
        if q < 1 << 63:
            less = self.value - q
            return self.of(less + (less.apply("sign") & q), q - 1)
        less_q, enough = self.minus(q)
        mask, terms = enough.value.bit_mask(), {}
        kept = self
        for at in range(0, (q - 1).bit_length(), 64):
            (new, less_q), (old, kept) = less_q.split(64), kept.split(64)
            terms[at] = Term(mask.choose(new.value, old.value), WORD.ones)
        return self._made(terms, q - 1)

    def minus(self, q: int) -> tuple[Number, Number]:
        """self - q, meaningful only if self >= q; and a flag that is 1 if so, or else 0."""
        width = max(self.most, q).bit_length()
        return (self + self.constant((1 << width) - q)).split(width)

    def _times_small(self, factor: int) -> Number | None:
        """self * factor in one register, or None if that cannot be done cheaply."""
        registers, most = self.registers, self.most * factor
        if factor < 3:
            return reduce(Number.__add__, [self] * factor, self.constant(0))
        if self.most == 1 and not most >> 64:  # a compiler would turn a product into a choice
            return self.of(self.value.bit_mask() & factor, most)
        if most >> 64 or not (self.most >> registers.bits or registers.layout.shape == WORD):
            return None
        x = self.value
        if registers.layout.shape == WORD:
            return self.of(x * factor, most)
        if (factor + 1).bit_count() == 1:
            return self.of((x << factor.bit_length()) - x, most)
        shifts = [x << i for i in range(factor.bit_length()) if factor >> i & 1]
        return self.of(reduce(Value.__add__, shifts), most) if len(shifts) < 4 else None

    def _deposit(self, terms: dict[int, Term], at: int, term: Term) -> None:
        registers = self.registers
        while at in terms and terms[at].most + term.most >= registers.room:
            terms[at], larger = sorted((terms[at], term), key=lambda t: t.most)
            term, carry = registers.cut(larger, registers.bits)
            self._deposit(terms, at + registers.bits, carry)
        if term.most:
            terms[at] = registers.add(terms[at], term) if at in terms else term

    def _made(self, terms: Mapping[int, Term], most: int) -> Number:
        """A number from these terms, with its bound and theirs each tightened by the other."""
        most = min(most, sum(term.most << at for at, term in terms.items()))
        limits = ((at, term, min(term.most, most >> at)) for at, term in sorted(terms.items()))
        kept = {at: self.registers.term(term.value, limit) for at, term, limit in limits if limit}
        return Number(self.registers, kept, most)


class LongSum:
    """Adds up a number from each pass of a loop, in 64-bit registers. Make it before the loop.

    A register may wrap round, because another adds up the high halves of its terms.
    """

    def __init__(self, zero: Number, passes: int) -> None:
        self.zero, self.passes, self.bounds = zero, passes, dict[int, int]()
        # Those that no term reaches are never read, and so are dropped.
        self.wholes, self.highs = (self._variables(name) for name in ("sum", "high_sum"))

    def add(self, x: Number) -> None:
        for at, (value, most) in x.terms.items():
            self.bounds[at] = most
            for variable, term in (self.wholes[at], value), (self.highs[at], value >> 32):
                variable.set(variable.get() + term)

    @property
    def total(self) -> Number:
        total = zero = self.zero
        for at, most in self.bounds.items():
            whole, high = self.wholes[at].get(), self.highs[at].get()
            if self.passes * most >> 64:
                total += zero.of(high, self.passes * (most >> 32)) << at + 32
                whole, most = whole - (high << 32), (1 << 32) - 1
            total += zero.of(whole, self.passes * most) << at
        return total

    def _variables(self, name: str) -> dict[int, Variable]:
        b, shape = self.zero.registers.builder, self.zero.registers.layout.shape
        return {at: b.variable(name, b.const(0, shape)) for at in range(0, 256, 32)}
