"""Long integers, for recoding, for finding chains and for arithmetic modulo the order."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate
from operator import or_

from ..ir.builder import Builder
from ..ir.bytes import read_big_endian
from ..ir.nodes import DOUBLE, WORD, Ref, Value
from ..passes.routine import Routines


@dataclass(frozen=True)
class Integer:
    """An integer as signed limbs in base 2^radix. Spare bits in a limb replace carry flags."""

    limbs: tuple[Value, ...]
    radix: int

    @staticmethod
    def read(b: Builder, data: Ref, radix: int, first: int = 0) -> Integer:
        """Reads a whole buffer of big-endian bytes, dropping the `first` lowest bits."""
        words, limbs = read_big_endian(b, data, data.buffer.size), []
        for start in range(first, 8 * data.buffer.size, radix):
            i, shift = divmod(start, 64)
            limb = words[i] >> shift
            if shift + radix > 64 and i + 1 < len(words):
                limb |= words[i + 1] << 64 - shift
            limbs.append(limb & (1 << radix) - 1)
        return Integer(tuple(limbs), radix)

    @staticmethod
    def carried(columns: Iterable[Value], radix: int) -> Integer:
        """Propagates the carries through signed columns. The top limb keeps the sign."""
        sums = list(accumulate(columns, lambda below, column: below.sar(radix) + column))
        return Integer((*(total & (1 << radix) - 1 for total in sums[:-1]), sums[-1]), radix)

    def __sub__(self, other: Integer) -> Integer:
        columns = (x - y for x, y in zip(self.limbs, other.limbs, strict=True))
        return Integer.carried(columns, self.radix)

    def words(self) -> list[Value]:
        """The 64-bit words of a nonnegative integer, lowest first."""
        words = [self.limbs[0].builder.const(0)] * (len(self.limbs) * self.radix // 64 + 1)
        for k, limb in enumerate(self.limbs):
            i, shift = divmod(k * self.radix, 64)
            words[i] |= limb << shift
            if shift + self.radix > 64:
                words[i + 1] |= limb >> 64 - shift
        return words

    def is_zero(self) -> Value:
        """A mask: whether the integer is 0."""
        return reduce(or_, self.limbs).equals(0)

    def is_negative(self) -> Value:
        """A mask: whether the integer is negative."""
        return self.limbs[-1].apply("sign")

    def above(self, count: int) -> Integer:
        """The integer without its `count` lowest limbs, which rounds down."""
        return Integer(self.limbs[count:], self.radix)

    def quotient(self, factor: int, divisor: int, bits: int, guard: int, nearest: bool) -> Integer:
        """About self*factor/divisor, by a fixed-point product, for a self below 2^bits.

        It is worked out to `guard` bits after the point, and then rounded down or to the nearest.
        """
        limbs = -(-(bits + guard) // self.radix)
        point = limbs * self.radix
        scaled = ((factor << point) + divisor // 2) // divisor
        bound, half = (abs(scaled) << bits) + (1 << point), 1 << point - 1
        return combine([(self, scaled)], bound, half if nearest else 0).above(limbs)


class Integers(Routines):
    """Routines on integers in memory, which each have `count` limbs."""

    def __init__(self, pattern: str, radix: int, count: int) -> None:
        super().__init__(pattern)
        self.radix, self.count, self.ones = radix, count, (1 << radix) - 1

    def split(self, value: int) -> list[int]:
        return [value >> self.radix * i & self.ones for i in range(self.count)]

    def new(self, b: Builder, name: str, limbs: Sequence[Value | int] = ()) -> Ref:
        """A local integer, left uninitialised if no limbs are given."""
        place = b.local(name, self.count)
        if limbs:
            self.store(b, place, limbs)
        return place

    def load(self, b: Builder, place: Ref) -> Integer:
        return Integer(tuple(b.load(place + i) for i in range(self.count)), self.radix)

    def store(self, b: Builder, place: Ref, limbs: Sequence[Value | int]) -> None:
        """Limbs that are not given are zero."""
        for i in range(self.count):
            limb = limbs[i] if i < len(limbs) else 0
            b.store(place + i, b.const(limb) if isinstance(limb, int) else limb)


def combine(terms: Sequence[tuple[Integer, int]], bound: int, offset: int = 0) -> Integer:
    """offset + the sum of each integer times its constant. |result| must be below `bound`."""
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
