"""Constant-time kP by a fixed window of odd digits (Joye and Tunstall, 2009)."""

from ...ir.builder import Builder
from ...ir.bytes import read_big_endian
from ...ir.nodes import Function
from ...ir.routine import Routines, family, routine
from ...spec.model import Curve
from ..group import COMPLETE
from ..horner import Horner, Stream
from ..integers import Integer, combine


class OddDigits(Routines):
    """A digit u is stored as u + 2^(w - 1), as `Group.lookup` takes it."""

    def __init__(self, curve: Curve, width: int, limb_bits: int) -> None:
        super().__init__(f"{{}}_w{width}")
        self.curve, self.width = curve, width
        self.radix = limb_bits - limb_bits % (width - 1)
        self.bound = (1 << 8 * curve.scalar_bytes) + curve.order
        self.length = -(-self.bound.bit_length() // (width - 1))

    def digits(self, count: int = 0) -> Function:
        return self.recode(count or self.length)

    @family
    def recode(self, b: Builder, count: int) -> None:
        """Writes {0} odd digits of width {self.width}, lowest first, for k or k + order."""
        length, stride = self.curve.scalar_bytes, self.width - 1
        digits, scalar = b.output("digits", count), b.input("k", length, 8)
        radix = self.radix
        k = Integer.from_words(read_big_endian(b, scalar, length), 8 * length, radix)
        is_even = Integer((k.limbs[0] & 1 ^ 1,), radix)
        odd = combine([(k, 1), (is_even, self.curve.order)], self.bound)
        limbs = [*odd.limbs, *[b.const(0)] * (count * stride // radix + 2)]
        for i in range(count):
            j, shift = divmod(i * stride, radix)
            bits = (limbs[j] | limbs[j + 1] << radix) >> shift & (1 << self.width) - 1
            # The last digit is all that remains, so it is positive.
            b.store(digits + i, bits | (1 + ((i == count - 1) << stride)))


class Window(Routines):
    def __init__(self, horner: Horner) -> None:
        super().__init__(horner.group.pattern)
        self.horner, self.group = horner, horner.group

    @routine
    def window(self, b: Builder) -> None:
        """r = kP in each lane, over the complete formulas."""
        group, horner, count = self.group, self.horner, 1 << self.horner.width - 2
        r, ks = b.output("r", group.size), b.input("k", 0, 8)
        entries, total = group.new(b, "entries", count), group.new(b, "total")
        digits = horner.own_digits(b, ks)
        group.layout.gather(group.words)(entries, b.input("p", group.size))
        group.law("complete_double")(total, entries)
        with b.loop((count - 1) * group.size, step=group.size) as at:
            group.add(entries + at + group.size, entries + at, total)
        horner.sum(
            b, total, [Stream(COMPLETE, entries, digits, horner.recoder.length, group.lanes)]
        )
        group.layout.scatter(group.words)(r, total)
