"""Constant-time kP by a fixed window of odd digits (Joye and Tunstall, 2009)."""

from ..ir.builder import Builder
from ..ir.nodes import Function, Ref
from ..passes.routine import Routines, family, routine
from ..spec.model import Curve
from .group import COMPLETE
from .horner import Horner, Stream
from .integers import Integer, combine


def store_odd_digits(b: Builder, out: Ref, number: Integer, count: int, width: int) -> None:
    """Stores the odd digits of a signed odd n, given `number` = n + 2^(count (width - 1))."""
    limbs, radix = [*number.limbs, b.const(0)], number.radix
    for i in range(count):
        j, shift = divmod(i * (width - 1), radix)
        b.store(out + i, (limbs[j] | limbs[j + 1] << radix) >> shift & (1 << width) - 1 | 1)


class OddDigits(Routines):
    """Recodes a scalar into odd digits. u is stored as u + 2^(w - 1), for `Group.lookup`."""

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
        k = Integer.read(b, scalar, radix)
        # A mask, which is -1 or 0. GCC turns a product by a plain bit into a branch.
        is_even = Integer(((k.limbs[0] ^ 1).bit_mask(),), radix)
        offset = 1 << count * stride
        odd = combine([(k, 1), (is_even, -self.curve.order)], 2 * offset, offset)
        store_odd_digits(b, digits, odd, count, self.width)


class Window(Routines):
    """Fixed-window kP. With an endomorphism, each run's table is the `image` of the last."""

    def __init__(self, horner: Horner, runs: int = 1, image: Function | None = None) -> None:
        super().__init__(horner.group.pattern.format("{}_by_runs" if runs > 1 else "{}"))
        self.horner, self.group, self.runs, self.image = horner, horner.group, runs, image

    @routine
    def window(self, b: Builder) -> None:
        """r = kP in each lane, by a fixed window of odd digits (Joye and Tunstall, 2009)."""
        group, horner, count = self.group, self.horner, 1 << self.horner.width - 2
        (r, ks, p), rows = group.public_operands(b), horner.recoder.length // self.runs
        entries, total = (
            group.point.array(b, "entries", count * self.runs),
            group.point.array(b, "total"),
        )
        entries[0] = p
        twice = group.law("complete_double")(entries[0]).named("twice")
        with b.loop(count - 1) as i:
            entries[i + 1] = group.add(entries[i], twice)
        if self.image:
            with b.loop((self.runs - 1) * count) as i:
                entries[i + count] = self.image(entries[i])
        digits, lanes = horner.own_digits(b, ks), group.lanes
        streams = [
            Stream(COMPLETE, entries.item(j * count), digits + j * rows * lanes, rows, lanes)
            for j in range(self.runs)
        ]
        horner.sum(b, total, streams)
        group.give(r, total.value)
