"""Arithmetic modulo p on coefficients: reduction, Montgomery form, and packing into words."""

from collections.abc import Sequence
from functools import reduce
from operator import or_

from ...algebra.extension import folds_quickly, montgomery_shift, nearest_power, signed
from ...ir.builder import Builder
from ...ir.nodes import Value
from ..layout import Layout
from .numbers import Number, Registers, multiplier_bits

SMALL_FACTOR = 4  # up to here, a few subtractions reduce a multiple
SHORT_BITS, DIGIT_BITS = 44, 8  # a term, times a digit, times a factor, leaves room for sums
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
        """Reduces the numbers modulo p, without dividing by R, and packs them into words."""
        values = [self.canonical(number).value for number in numbers]
        words = (values[at : at + self.per_word] for at in range(0, len(values), self.per_word))
        return [reduce(or_, (x << self.width * i for i, x in enumerate(word))) for word in words]

    def pack_products(self, numbers: Sequence[Number]) -> list[Value]:
        """Divides sums of products by R, reduces them, and packs them into words."""
        pairs = zip(numbers[::2], [*numbers[1::2], numbers[0].constant(0)], strict=False)
        if self.by_halves and self.shift and all(n.most < self.p << 33 for n in numbers):
            return [self._divide_pair(*pair) for pair in pairs]
        if self.by_halves and not self.shift and not self.p & self.p + 1:
            return [self._fold_pair(*pair) for pair in pairs]
        return self.pack([self.divided(number) for number in numbers])

    def divided(self, x: Number, shift: int = 0) -> Number:
        """x/R (Montgomery, 1985). The low halves of x and of a multiple of p cancel."""
        if not (shift := shift or self.shift):
            return x
        low, high = x.split(shift)
        multiple = (low * pow(self.p, -1, 1 << shift)).split(shift)[0] * self.p
        return high + multiple.split(shift)[1].negated(self.p)

    def canonical(self, x: Number) -> Number:
        """x mod p. For p = 2^n - c it replaces 2^n by c while that pays, and then subtracts."""
        n, c = nearest_power(self.p)
        if 8 * self.p <= x.most < 1 << 32:  # by Barrett's method (1986)
            quotient = x.value.apply("mul32", (1 << 32) // self.p) >> 32
            x = x.of(x.value - quotient.apply("mul32", self.p), 2 * self.p - 1)
        if not folds_quickly(self.p) and x.most >= self.p << LONGEST_FOLD:
            shift = montgomery_shift(self.p)
            x = self.divided(self.divided(x, shift) * pow(4, shift, self.p), shift)
        if self._by_limbs(x) and x.most >> 96:
            x = self._folded_limbs(x, 1)
        while x.most >= self.p * (1 if n == 64 else 4):
            low, high = x.split(n)
            if n == 64 and (high.most + 1) * c < 1 << 63:
                return self._below_word(low, high * c)
            folded = low + self.times(high, c)
            if self._subtractions(folded) > self._subtractions(x) - 2:
                break
            x = folded
        for power in reversed(range(self._subtractions(x))):
            x = x.modulo_once(self.p << power)
        return x

    def lowered(self, x: Number) -> Number:
        """A number congruent to x, and at most p."""
        if self.by_halves and x.most <= 2 * self.p:
            return x.of(x.value.apply("min_halves", x.value - self.p), self.p)
        return self.canonical(x)

    def times(self, x: Number, factor: int) -> Number:
        return (x * -factor).negated(self.p) if factor < 0 else x * factor

    def scaled(self, x: Number, factor: int) -> Number:
        """A number congruent to factor*x, and not much larger than a product."""
        factor = signed(factor, self.p)
        if abs(factor) == 1 or 2 * abs(factor) * x.most < x.registers.room:
            return self.times(x, factor)
        if self._by_limbs(x) and abs(factor) < 1 << DIGIT_BITS:
            return self._folded_limbs(x, factor)
        return self.by_pieces(x, factor)

    def by_pieces(self, x: Number, factor: int = 1) -> Number:
        """Congruent to factor*x: each piece of x times its weight modulo p."""
        total = x.constant(0)
        for at, piece in x.factors():
            total += self.times(x.of(*piece), signed(factor << at, self.p))
        return total

    def by_constant(self, x: Number, factor: int) -> Number:
        """A coefficient times a constant that is not in Montgomery form, ready for `pack`."""
        if abs(signed(factor, self.p)) <= SMALL_FACTOR:
            return self.times(x, signed(factor, self.p))
        return self.divided(x * self.held(factor))

    def add_words(self, x: Value, y: Value) -> Value:
        return self.lower(x.apply("add_halves", y))

    def subtract_words(self, x: Value, y: Value) -> Value:
        difference = x.apply("sub_halves", y)
        return difference.apply("min_halves", difference.apply("add_halves", self._both))

    def _by_limbs(self, x: Number) -> bool:
        """Whether each term's weight is a short sum of 1 and 2^32, as with 2^64 - 2^32 + 1."""
        digits = (d for at in range(64, x.most.bit_length(), 32) for d in self._digits(at))
        is_long = x.registers.bits == 32 and self.p >> 63 > 0 and not any(at % 32 for at in x.terms)
        return is_long and all(abs(digit) < 1 << DIGIT_BITS for digit in digits)

    def _digits(self, at: int) -> tuple[int, int]:
        """The two signed digits of 2^at mod p, in base 2^32."""
        weight = signed(1 << at, self.p) if at > 32 else 1 << at
        low = signed(weight, 1 << 32)
        return low, weight - low >> 32

    def _folded_limbs(self, x: Number, factor: int) -> Number:
        """Congruent to factor*x, in two terms, with no carry from one to the next."""
        sums = {(place, sign): x.constant(0) for place in (0, 32) for sign in (True, False)}
        for at, term in x.short_terms(SHORT_BITS):
            for place, digit in zip((0, 32), self._digits(at), strict=True):
                sums[place, digit * factor > 0] += term * abs(digit)
        plus, minus = (
            sum(((sums[place, sign] * abs(factor)) << place for place in (0, 32)), x.constant(0))
            for sign in (True, False)
        )
        return plus + minus.negated(self.p)

    def _below_word(self, low: Number, extra: Number) -> Number:
        """(low + extra) mod p, for p near 2^64: the sum is p or more if adding 2^64 - p wraps."""
        gap, word = (1 << 64) - self.p, low.value
        total = word + extra.value
        wraps = (word & (total + gap ^ -1)).apply("sign")
        return low.of(total + (wraps & gap), self.p - 1)

    def _divide_pair(self, x: Number, y: Number) -> Value:
        inverse = pow(self.p, -1, 1 << 32)
        u, v = (n.value.apply("mul32", inverse).apply("mul32", self.p) for n in (x, y))
        highs = x.value.apply("join_highs", y.value)
        highs = self.lower(highs) if max(x.most, y.most) >> 32 >= self.p else highs
        return self.subtract_words(highs, u.apply("join_highs", v))

    def _fold_pair(self, *pair: Number) -> Value:
        """Reduces two numbers into one word, for a Mersenne prime, which needs no product."""
        if not pair[1].most:
            return self.pack(pair[:1])[0]
        n, words, most = self.p.bit_length(), list[Value](), 0
        for x in pair:
            while x.most >> n >= 2 * self.p:
                x = Number.__add__(*x.split(n))
            words, most = [*words, x.value], max(most, x.most >> n)
        highs, lows = ((words[0] << at).apply("join_highs", words[1] << at) for at in (32 - n, 32))
        return self.add_words(self.lower(highs) if most >= self.p else highs, lows & self._both)

    def lower(self, word: Value) -> Value:
        """Reduces both 32-bit halves from below 2p, as the unsigned minimum of x and x - p."""
        return word.apply("min_halves", word.apply("sub_halves", self._both))

    @property
    def _both(self) -> int:
        return self.p << 32 | self.p

    def _subtractions(self, x: Number) -> int:
        return (x.most // self.p).bit_length()
