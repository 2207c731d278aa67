"""kP for a public scalar, by the cyclic window of Kobayashi, Hoshino and Aoki.

The degree m is an odd prime, so the m conjugates of a point add up to the identity. One column of
bits is taken from the m digits at a time, complemented if that makes it lighter, and covered with
rotations of a few patterns. With the one pattern 1, this is the plain method in base phi.
"""

from functools import reduce
from itertools import chain, product
from operator import add, or_

from ...algebra import cyclic, phi
from ...fields.extension.field import ExtensionField
from ...ir.builder import Builder
from ...ir.nodes import Ref, table
from ...passes.routine import Routines, routine
from ..context import Context
from ..phi_digits import phi_digits


class Cyclic(Routines):
    vartime = True

    def __init__(
        self, context: Context, field: ExtensionField, lattice: phi.Lattice, plain: bool
    ) -> None:
        super().__init__("ec_{}")
        self.context, self.group, self.field, self.lattice = context, context.narrow, field, lattice
        self.m, self.offset = lattice.degree, lattice.bound(odd=False)
        self.bits, self.radix = (2 * self.offset).bit_length(), field.layout.target.limb_bits
        self.limbs = -(-self.bits // self.radix)
        self.patterns = cyclic.patterns(
            self.m, 1 if plain else cyclic.best_count(self.m, self.bits)
        )

    @routine
    def mul(self, b: Builder) -> None:
        """r = kP, by Kobayashi, Hoshino and Aoki's cyclic window, on patterns {self.patterns}."""
        group, m = self.group, self.m
        r, k, p = group.point.output(b), self.context.scalar(b, "k"), group.point.input(b, "p")
        digits, term = b.local("digits", m * self.limbs), group.point.array(b, "term")
        entries = group.point.array(b, "entries", len(self.patterns))
        listed = cyclic.trials(m, len(self.patterns))
        doc = "Each rotated pattern, its number and its rotation."
        trials = table(f"trials_{len(self.patterns)}", tuple(chain(*listed)), doc)
        self.recode(digits, k)
        self.tables(entries, p)
        r.value = group.identity(b)
        begun = b.variable("begun", b.const(0))
        with b.loop(self.bits) as i:
            with b.when(begun.get()):
                group.doublings(r, 1)
            bit = self.bits - 1 - i
            row = digits + bit // self.radix * m
            column = [b.load(row + j) >> bit % self.radix & 1 for j in range(m)]
            heavy = b.const(m // 2).below(reduce(add, column))
            pattern = reduce(or_, (one << j for j, one in enumerate(column)))
            rest = b.variable("rest", pattern ^ (0 - heavy) & (1 << m) - 1)
            with b.loop(3 * len(listed), step=3) as at:
                mask = b.load(trials + at)
                with b.when((mask ^ mask & rest.get()).below(1)):
                    rest.set(rest.get() ^ mask)
                    entry = entries[b.load(trials + at + 1)]
                    term.value = self.rotate(entry, b.load(trials + at + 2))
                    with b.when(heavy):
                        term.value = group.negate(term.value)
                    r.value = group.add(r.value, term.value)
                    begun.set(b.const(1))

    @routine
    def recode(self, b: Builder) -> None:
        """Limb i of each of the m digits, for each i. They share an offset, which adds nothing."""
        out, k = b.output("digits", self.m * self.limbs), self.context.scalar(b, "k")
        digits = phi_digits(b, k, self.lattice, self.radix, False, self.offset)
        for i in range(self.limbs):
            last = b.const(self.offset >> self.radix * i & (1 << self.radix) - 1)
            for j, limb in enumerate([*(digit.limbs[i] for digit in digits), last]):
                b.store(out + (i * self.m + j), limb)

    @routine
    def tables(self, b: Builder) -> None:
        """Each pattern's point is a rotation of an earlier one, plus a conjugate of p."""
        group, entries = self.group, self.group.point.output(b, "entries", len(self.patterns))
        entries[0] = group.point.input(b, "p")
        for number, pattern in enumerate(self.patterns[1:], 1):
            top = pattern.bit_length() - 1
            earlier, turn = next(
                (i, j)
                for i, j in product(range(number), range(self.m))
                if cyclic.rotate(self.patterns[i], j, self.m) == pattern ^ 1 << top
            )
            entries[number] = group.add(
                self.rotate(entries[earlier], turn), self.rotate(entries[0], top)
            )

    @routine
    def rotate(self, b: Builder) -> None:
        """r = phi^n(p). In a prime degree, that only scales each coefficient."""
        r, p = self.group.point.output(b), self.group.point.input(b, "p")
        factors = self._factors + b.argument("n", secret=False) * self.field.size
        r.value = r.type.pack(*(self.field.times_each(part, factors) for part in p))

    @property
    def _factors(self) -> Ref:
        field, ring = self.field, self.field.ring
        rows = (ring.element(factor for _, factor in ring.conjugation(n)) for n in range(self.m))
        words = field.in_lanes([list(rows)])
        return table(f"conjugations_{field.form}", words, "What each power of phi scales by.")
