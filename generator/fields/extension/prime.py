"""Reduction modulo p, and how coefficients sit in words."""

from collections.abc import Sequence

from ...algebra.extension import nearest_power, signed
from ...ir.builder import Builder
from ...ir.nodes import Value
from ..layout import Layout
from .numbers import FUSED_BITS, Number, Registers, multiplier_bits

SMALL_FACTOR = 4  # up to here, a few subtractions reduce a multiple


def folds_quickly(p: int) -> bool:
    n, c = nearest_power(p)
    return 2 * abs(c).bit_length() <= n + 1


class Prime:
    """A coefficient c is held as c R mod p. R is 1, or a power of 2 for Montgomery's method."""

    def __init__(self, p: int, layout: Layout, montgomery: bool) -> None:
        self.p, self.layout = p, layout
        widths = (bits for bits in (32, FUSED_BITS, 64) if not p >> bits)
        self.shift = next(widths) if montgomery else 0
        self.per_word = 1 if p >> 32 else 2
        # Both halves of a word can be reduced at once.
        self.by_halves = layout.has("min_halves") and p < 1 << 31

    def held(self, c: int) -> int:
        return (c << self.shift) % self.p

    def zero(self, b: Builder) -> Number:
        return Number(Registers(b, self.layout, multiplier_bits(self.layout, self.p)), {}, 0)

    def unpack(self, words: Sequence[Value], count: int) -> list[Number]:
        zero = self.zero(words[0].builder)
        if self.per_word == 2:
            words = [half for word in words for half in (word & 0xFFFFFFFF, word >> 32)]
        return [zero.of(word, self.p - 1) for word in words[:count]]

    def pack(self, numbers: Sequence[Number]) -> list[Value]:
        """Any numbers, without a division by R."""
        values = [self.canonical(number).value for number in numbers]
        if self.per_word == 1:
            return values
        highs = [*values[1::2], values[0].builder.const(0, values[0].shape)]
        return [low | high << 32 for low, high in zip(values[::2], highs, strict=False)]

    def pack_products(self, numbers: Sequence[Number]) -> list[Value]:
        """Sums of products, each divided by R."""
        if self.by_halves and self.shift and all(n.most < self.p << 33 for n in numbers):
            pairs = zip(numbers[::2], [*numbers[1::2], numbers[0].constant(0)], strict=False)
            return [self._divide_pair(*pair) for pair in pairs]
        return self.pack([self.divided(number) for number in numbers])

    def divided(self, x: Number) -> Number:
        """x/R (Montgomery, 1985). The low halves of x and of a multiple of p cancel."""
        if not self.shift:
            return x
        low, high = x.split(self.shift)
        multiple = (low * pow(self.p, -1, 1 << self.shift)).split(self.shift)[0] * self.p
        return high + multiple.split(self.shift)[1].negated(self.p)

    def canonical(self, x: Number) -> Number:
        """Folds at 2^n while that saves more than a subtraction, then subtracts."""
        n, c = nearest_power(self.p)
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
        return self._lower(x.apply("add_halves", y))

    def subtract_words(self, x: Value, y: Value) -> Value:
        difference = x.apply("sub_halves", y)
        return difference.apply("min_halves", difference.apply("add_halves", self._both))

    def _divide_pair(self, x: Number, y: Number) -> Value:
        inverse = pow(self.p, -1, 1 << 32)
        u, v = (n.value.apply("mul32", inverse).apply("mul32", self.p) for n in (x, y))
        highs = x.value.apply("join_highs", y.value)
        highs = self._lower(highs) if max(x.most, y.most) >> 32 >= self.p else highs
        return self.subtract_words(highs, u.apply("join_highs", v))

    def _lower(self, word: Value) -> Value:
        """From below 2p. Less p, a smaller half wraps round and loses."""
        return word.apply("min_halves", word.apply("sub_halves", self._both))

    @property
    def _both(self) -> int:
        return self.p << 32 | self.p

    def _subtractions(self, x: Number) -> int:
        return (x.most // self.p).bit_length()
