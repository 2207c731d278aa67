"""Reduction modulo p, and how coefficients sit in words."""

from collections.abc import Sequence
from functools import reduce
from operator import or_

from ...algebra.extension import folds_quickly, montgomery_shift, nearest_power, signed
from ...ir.builder import Builder
from ...ir.nodes import Value
from ..layout import Layout
from .numbers import Number, Registers, multiplier_bits

SMALL_FACTOR = 4  # up to here, a few subtractions reduce a multiple
LONGEST_FOLD = 16  # bits; a slow fold loses to two of Montgomery's divisions from here


class Prime:
    """A coefficient c is held as c R mod p. R is 1, or a power of 2 for Montgomery's method."""

    def __init__(self, p: int, layout: Layout, shift: int, width: int = 0) -> None:
        """R is 2^shift, and a coefficient takes `width` bits of a word."""
        self.p, self.layout, self.shift = p, layout, shift
        self.width = width or (64 if p >> 32 else 32)
        self.per_word = 64 // self.width
        # Both halves of a word can be reduced at once.
        self.by_halves = layout.has("min_halves") and p < 1 << 31 and self.width == 32

    def held(self, c: int) -> int:
        return (c << self.shift) % self.p

    def zero(self, b: Builder) -> Number:
        return Number(Registers(b, self.layout, multiplier_bits(self.layout, self.p)), {}, 0)

    def unpack(self, words: Sequence[Value], count: int, most: int = 0) -> list[Number]:
        zero, top = self.zero(words[0].builder), 64 - self.width
        starts, ones = range(0, top, self.width), (1 << self.width) - 1
        parts = [x for word in words for x in (*(word >> at & ones for at in starts), word >> top)]
        return [zero.of(part, most or self.p - 1) for part in parts[:count]]

    def pack(self, numbers: Sequence[Number]) -> list[Value]:
        """Any numbers, without a division by R."""
        values = [self.canonical(number).value for number in numbers]
        words = (values[at : at + self.per_word] for at in range(0, len(values), self.per_word))
        return [reduce(or_, (x << self.width * i for i, x in enumerate(word))) for word in words]

    def pack_products(self, numbers: Sequence[Number]) -> list[Value]:
        """Sums of products, each divided by R."""
        if self.by_halves and self.shift and all(n.most < self.p << 33 for n in numbers):
            pairs = zip(numbers[::2], [*numbers[1::2], numbers[0].constant(0)], strict=False)
            return [self._divide_pair(*pair) for pair in pairs]
        return self.pack([self.divided(number) for number in numbers])

    def divided(self, x: Number, shift: int = 0) -> Number:
        """x/R (Montgomery, 1985). The low halves of x and of a multiple of p cancel."""
        if not (shift := shift or self.shift):
            return x
        low, high = x.split(shift)
        multiple = (low * pow(self.p, -1, 1 << shift)).split(shift)[0] * self.p
        return high + multiple.split(shift)[1].negated(self.p)

    def canonical(self, x: Number) -> Number:
        """Folds at 2^n while that saves more than a subtraction, then subtracts."""
        n, c = nearest_power(self.p)
        if not folds_quickly(self.p) and x.most >= self.p << LONGEST_FOLD:
            shift = montgomery_shift(self.p)
            x = self.divided(self.divided(x, shift) * pow(4, shift, self.p), shift)
        while x.most >= 4 * self.p:
            low, high = x.split(n)
            folded = low + self.times(high, c)
            if self._subtractions(folded) > self._subtractions(x) - 2:
                break
            x = folded
        for power in reversed(range(self._subtractions(x))):
            x = x.modulo_once(self.p << power)
        return x

    def times(self, x: Number, factor: int) -> Number:
        return (x * -factor).negated(self.p) if factor < 0 else x * factor

    def scaled(self, x: Number, factor: int) -> Number:
        """A number congruent to factor*x, and not much larger than a product."""
        factor = signed(factor, self.p)
        if abs(factor) == 1 or 2 * abs(factor) * x.most < x.registers.room:
            return self.times(x, factor)
        total = x.constant(0)
        for at, piece in x.factors():
            total += self.times(x.of(*piece), signed(factor << at, self.p))
        return total

    def by_constant(self, x: Number, factor: int) -> Number:
        """For a coefficient and a plain constant; `pack` takes the result."""
        if abs(signed(factor, self.p)) <= SMALL_FACTOR:
            return self.times(x, signed(factor, self.p))
        return self.divided(x * self.held(factor))

    def add_words(self, x: Value, y: Value) -> Value:
        return self.lower(x.apply("add_halves", y))

    def subtract_words(self, x: Value, y: Value) -> Value:
        difference = x.apply("sub_halves", y)
        return difference.apply("min_halves", difference.apply("add_halves", self._both))

    def _divide_pair(self, x: Number, y: Number) -> Value:
        inverse = pow(self.p, -1, 1 << 32)
        u, v = (n.value.apply("mul32", inverse).apply("mul32", self.p) for n in (x, y))
        highs = x.value.apply("join_highs", y.value)
        highs = self.lower(highs) if max(x.most, y.most) >> 32 >= self.p else highs
        return self.subtract_words(highs, u.apply("join_highs", v))

    def lower(self, word: Value) -> Value:
        """From below 2p. Less p, a smaller half wraps round and loses."""
        return word.apply("min_halves", word.apply("sub_halves", self._both))

    @property
    def _both(self) -> int:
        return self.p << 32 | self.p

    def _subtractions(self, x: Number) -> int:
        return (x.most // self.p).bit_length()
