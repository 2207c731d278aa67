"""Montgomery arithmetic modulo the order of a curve, on limbs in memory."""

from ..curves.context import order_table
from ..curves.integers import Integer, Integers, combine
from ..ir.builder import Builder
from ..ir.bytes import write_big_endian
from ..ir.nodes import DOUBLE, WORD, Ref, Value, table
from ..passes.routine import family, routine
from ..targets.target import Target


def divsteps_needed(bits: int) -> int:
    """The divsteps that suffice for numbers of `bits` bits, with delta = 1/2 (Wuille's bound)."""
    return (45907 * bits + 30179) // 19929


class Modular(Integers):
    """R is 2^(radix count). A number lies in [0, R), and is reduced where a routine says so."""

    def __init__(self, target: Target, order: int, longest_bytes: int) -> None:
        self.order, self.length = order, (order.bit_length() + 7) // 8
        # A column of a product must fit a signed double word.
        for radix in range(target.limb_bits, 0, -1):
            self.rounds = -(-divsteps_needed(order.bit_length()) // radix)
            # An inverse is left unreduced: each round can make it larger by the order.
            self.drift = (self.rounds + 1) * order
            count = -(-max(8 * longest_bytes, (2 * self.drift).bit_length()) // radix)
            if 2 * count + 2 << 2 * radix < 1 << 2 * target.multiplier_bits - 1:
                break
        super().__init__("mod_{}", radix, count)
        self.r = 1 << radix * count
        self.minus_inverse = -pow(order, -1, 1 << self.radix) & self.ones

    def fixed(self, name: str, value: int) -> Ref:
        doc = f"{value:#x}, in limbs of {self.radix} bits."
        return table(f"mod_{name}_radix{self.radix}", tuple(self.split(value)), doc)

    def is_nonzero(self, b: Builder, a: Ref) -> Value:
        """A mask: whether a is not 0."""
        return self.load(b, a).is_zero() ^ -1

    @routine
    def in_range(self, b: Builder) -> None:
        """Returns a mask: whether a big-endian scalar lies in [1, order)."""
        a, limit = b.input("a", self.length, 8), order_table(self.order)
        borrow, seen = (b.variable(name, b.const(0)) for name in ("borrow", "seen"))
        with b.loop(self.length) as i:
            octet = b.load(a + (self.length - 1 - i))
            difference = octet - b.load(limit + (self.length - 1 - i)) + borrow.get()
            borrow.set(difference.apply("sign"))
            seen.set(seen.get() | octet)
        b.returns(borrow.get() & (seen.get().equals(0) ^ -1))

    @family
    def from_bytes(self, b: Builder, length: int, shift: int) -> None:
        """Reads {0} big-endian bytes, without the last {1} bits."""
        r, data = b.output("r", self.count), b.input("in", length, 8)
        self.store(b, r, Integer.read(b, data, self.radix, shift).limbs)

    @routine
    def to_bytes(self, b: Builder) -> None:
        """Writes a reduced number, big-endian."""
        out, a = b.output("out", self.length, 8), b.input("a", self.count)
        write_big_endian(b, out, self.length, self.load(b, a).words())

    @routine
    def mul_add(self, b: Builder) -> None:
        """r = (a*b + c)/R modulo the order, reduced (Montgomery, 1985). b must be reduced.

        A number has {self.count} limbs of {self.radix} bits, and R is the first that does not fit.
        """
        r, count, modulus = b.output("r", self.count), self.count, self.split(self.order)
        x, y, z = (self.load(b, b.input(name, count)).limbs for name in "abc")
        column, multiples, limbs = b.const(0, DOUBLE), list[Value](), list[Value]()
        for k in range(2 * count):
            for i in range(max(0, k - count + 1), min(k + 1, count)):
                column += x[i].times(y[k - i])
                if i < k:
                    column += multiples[i].times(modulus[k - i])
            if k < count:
                column += z[k].convert("widen", DOUBLE)
                multiples.append(self.cancelling(column))
                column += multiples[k].times(modulus[0])
            else:
                limbs.append(column.convert("narrow", WORD) & self.ones)
            column = column.sar(self.radix)
        b.step("That is below twice the order.")
        less = combine([(Integer(tuple(limbs), self.radix), 1)], self.r, -self.order)
        negative = less.is_negative()
        self.store(b, r, [negative.choose(*pair) for pair in zip(limbs, less.limbs, strict=False)])

    def cancelling(self, column: Value) -> Value:
        """The multiple of the order that clears a column's low limb."""
        return column.convert("narrow", WORD) * self.minus_inverse & self.ones
