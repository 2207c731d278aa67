"""Scalar multiplication for public scalars, by the width-w tau-adic NAF (Solinas, 2000)."""

from ..choices import Choice, on_curves
from ..ir.builder import Builder
from ..ir.routine import Routines, routine
from .context import Context
from .group import WITHOUT_T
from .multiples import Multiples

NAF_WINDOW = Choice(
    "naf-window",
    "the width of the NAF of a public scalar",
    dict.fromkeys(map(str, range(2, 9)), on_curves),
    lambda site: "5",
    needs=(("vartime", "naf"),),
)


class Naf(Routines):
    def __init__(self, context: Context, multiples: Multiples) -> None:
        super().__init__("ec_{}_vartime")
        self.context, self.group, self.multiples = context, context.narrow, multiples

    @routine
    def mul(self, b: Builder) -> None:
        """r = kP."""
        group, width = self.group, int(self.context.decisions[NAF_WINDOW])
        recoder, count = self.context.recoder(width, regular=False), 1 << width - 2
        r, k, p = b.output("r", group.size), self.context.scalar(b, "k"), b.input("p", group.size)
        digits, entries = b.local("digits", recoder.length), group.new(b, "entries", 2 * count)
        recoder.digits()(digits, k)
        group.copy(entries, p)
        if count > 1:
            self.multiples.multiples(width)(entries)
        with b.loop(count) as i:
            group.law("complete_negate")(
                entries + (2 * count - 1 - i) * group.size, entries + i * group.size
            )
        group.identity(r)
        owed = b.variable("owed", b.const(0), secret=False)
        with b.loop(recoder.length) as i:
            digit = b.reveal(b.load(digits + (recoder.length - 1 - i)))
            owed.set(owed.get() + 1)
            with b.when(digit & 1):
                group.tau_run(r, owed.get())
                owed.set(b.const(0))
                group.law("complete_add", WITHOUT_T)(r, r, entries + (digit >> 1) * group.size)
        group.tau_run(r, owed.get())
