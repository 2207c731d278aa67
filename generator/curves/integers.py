"""Fixed-width signed integers, as far as recoding and arithmetic modulo the order need them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_

from ..ir.builder import Builder
from ..ir.bytes import read_big_endian
from ..ir.nodes import DOUBLE, WORD, Ref, Value


@dataclass(frozen=True)
class Integer:
    """Signed limbs that weigh 2^radix each. Spare bits in a limb make carry flags needless."""

    limbs: tuple[Value, ...]
    radix: int

    @staticmethod
    def read(b: Builder, data: Ref, radix: int, first: int = 0) -> Integer:
        """From a whole buffer of big-endian bytes, without its `first` lowest bits."""
        words, limbs = read_big_endian(b, data, data.buffer.size), []
        for start in range(first, 8 * data.buffer.size, radix):
            i, shift = divmod(start, 64)
            limb = words[i] >> shift
            if shift + radix > 64 and i + 1 < len(words):
                limb |= words[i + 1] << 64 - shift
            limbs.append(limb & (1 << radix) - 1)
        return Integer(tuple(limbs), radix)

    def words(self) -> list[Value]:
        """Of an integer that is not negative."""
        words = [self.limbs[0].builder.const(0)] * (len(self.limbs) * self.radix // 64 + 1)
        for k, limb in enumerate(self.limbs):
            i, shift = divmod(k * self.radix, 64)
            words[i] |= limb << shift
            if shift + self.radix > 64:
                words[i + 1] |= limb >> 64 - shift
        return words

    def is_zero(self) -> Value:
        """A mask."""
        return reduce(or_, self.limbs).equals(0)

    def above(self, count: int) -> Integer:
        """The floor of the quotient by so many limbs."""
        return Integer(self.limbs[count:], self.radix)


def combine(terms: Sequence[tuple[Integer, int]], bound: int, offset: int = 0) -> Integer:
    """offset + the sum of some multiples, which the caller knows to be below `bound` in size."""
    radix, b = terms[0][0].radix, terms[0][0].limbs[0].builder
    count = bound.bit_length() // radix + 1
    # No limb is above 2^radix in size, and no digit of a constant above half of that.
    # Short limbs are for a 32-bit multiplier, whose double word has 64 bits.
    room = 127 if radix > 31 else 63
    assert sum(len(x.limbs) for x, _ in terms) + 2 << 2 * radix - 1 < 1 << room
    digits = [_signed_digits(factor, radix, count) for _, factor in terms]
    limbs, column = [], b.const(0, DOUBLE)
    for k, constant in enumerate(_signed_digits(offset, radix, count)):
        column += b.const(constant, DOUBLE)
        for (x, _), factor in zip(terms, digits, strict=True):
            for i, limb in enumerate(x.limbs[: k + 1]):
                column += limb.times(factor[k - i])
        low = column.convert("narrow", WORD)
        limbs.append(
            low & (1 << radix) - 1 if k < count - 1 else (low << 64 - radix).sar(64 - radix)
        )
        column = column.sar(radix)
    return Integer(tuple(limbs), radix)


def _signed_digits(value: int, radix: int, count: int) -> list[int]:
    digits, half = [], 1 << radix - 1
    for _ in range(count):
        value, digit = divmod(value + half, 2 * half)
        digits.append(digit - half)
    return digits
