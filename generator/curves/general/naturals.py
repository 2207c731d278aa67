"""Variable-time arithmetic on long natural numbers, for finding multibase chains."""

from functools import reduce
from operator import add

from ...ir.builder import Builder
from ...ir.nodes import Ref, Value
from ...passes.routine import family, routine
from ..integers import Integer, Integers

# A remainder below 5 fits above a limb. The lowest limb may reach 2^60 when 1 is added.
RADIX = 60


class Naturals(Integers):
    vartime = True

    def __init__(self, bits: int) -> None:
        super().__init__("natural_{}", RADIX, bits // RADIX + 1)

    def equals(self, b: Builder, n: Ref, small: int) -> Value:
        low, *rest = self.load(b, n).limbs
        return Integer((low ^ small, *rest), RADIX).is_zero()

    def modulo_15(self, b: Builder, n: Ref) -> Value:
        """n mod 15, from the sum of its 32-bit pieces: 2^32 and 2^RADIX are both 1 modulo 15."""
        return reduce(add, ((x >> 32) + (x & (1 << 32) - 1) for x in self.load(b, n).limbs)) % 15

    @family
    def divide(self, b: Builder, divisor: int) -> None:
        """n = n/{0}."""
        n, remainder = b.output("n", self.count), b.const(0)
        for i in reversed(range(self.count)):
            value = (remainder << RADIX) + b.load(n + i)
            b.store(n + i, value // divisor)
            remainder = value % divisor

    @routine
    def is_less(self, b: Builder) -> None:
        """Returns whether x < y."""
        x, y = b.input("x", self.count), b.input("y", self.count)
        b.returns((self.load(b, x) - self.load(b, y)).limbs[-1] >> 63)

    @routine
    def subtract(self, b: Builder) -> None:
        """r = x - y, which is not negative."""
        r, x, y = b.output("r", self.count), b.input("x", self.count), b.input("y", self.count)
        self.store(b, r, (self.load(b, x) - self.load(b, y)).limbs)

    def leading(self, b: Builder, n: Ref) -> tuple[Value, Value]:
        """The bit length of a nonzero n, and its first 60 bits."""
        length, first = b.variable("length", b.const(0)), b.variable("first", b.const(0))
        limbs = self.load(b, n).limbs
        for i, (below, limb) in enumerate(zip([b.const(0), *limbs], limbs, strict=False)):
            with b.when(limb):
                own = limb.apply("length")
                length.set(own + i * RADIX)
                first.set(limb << (RADIX - own) | below >> own)
        return length.get(), first.get()
