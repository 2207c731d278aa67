"""The table of alpha_u P, by a fixed sequence of additions."""

from ...algebra import tau
from ...algebra.digits import schedule
from ...choices import Choice, on_koblitz
from ...ir.builder import Builder
from ...ir.elements import Point, choose
from ...ir.nodes import WORD, table
from ...passes.routine import Routines, family
from ..group import COMPLETE
from .frobenius import FrobeniusGroup

ALPHA = Choice(
    "alpha",
    "whether the table of alpha_u P uses the formulas for P - mu tau(P) and P + mu tau(P)",
    {"additions": on_koblitz, "al-musa-xu": on_koblitz},
    lambda site: "al-musa-xu",
)
SHORTCUTS = {-1: "complete_minus_tau", 1: "complete_plus_tau"}


class Multiples(Routines):
    """Entry i is alpha_(2i + 1) P."""

    def __init__(self, group: FrobeniusGroup) -> None:
        super().__init__(group.pattern)
        self.group, self.mu = group, tau.trace_of(group.a)

    @family
    def multiples(self, b: Builder, width: int) -> None:
        """Each lane's own table of width {0}, from its first entry."""
        group = self.group
        entries = group.point.output(b, "entries", 1 << width - 2)

        def signed(u: int) -> Point:
            entry: Point = entries[abs(u) // 2]
            return group.negate(entry) if u < 0 else entry

        shortcuts = group.decisions[ALPHA] == "al-musa-xu"
        for [step] in schedule(self.mu, width, 1, shortcuts):
            b.step(f"alpha_{step.u} = tau^{step.power} alpha_{step.left} + alpha_{step.right}.")
            if shortcuts and (sign := step.shortcut(self.mu)):
                entries[step.u // 2] = group.law(SHORTCUTS[sign])(signed(step.right))
                continue
            left = signed(step.left)
            for _ in range(step.power):
                left = group.tau(left)
            entries[step.u // 2] = group.add(left, signed(step.right))

    def registers(self, width: int) -> int:
        return -(-(1 << width - 2) // self.group.lanes)

    @family
    def multiples_across(self, b: Builder, width: int) -> None:
        """One table of width {0} for the narrow point p, its entries side by side in the lanes."""
        group, layout, lanes = self.group, self.group.layout, self.group.lanes
        entries = group.point.output(b, "entries", self.registers(width))
        left = group.point.array(b, "left")
        entries[0] = group.point.made_by(layout.broadcast(group.words), b.input("p", group.words))
        with b.loop(self.registers(width), 1) as i:
            entries[i] = entries[0]
        for number, steps in enumerate(schedule(self.mu, width, lanes)):
            sums = (f"alpha_{s.u} = tau^{s.power} alpha_{s.left} + alpha_{s.right}" for s in steps)
            b.step(", ".join(sums) + ".")
            padded = steps + steps[-1:] * (lanes - len(steps))
            operands = [step.left for step in padded] + [step.right for step in padded]
            digits = table(
                f"sums_w{width}_x{lanes}_{number}",
                tuple(u + (1 << width - 1) for u in operands),
                "The digits that one round of additions takes.",
            )
            fetch = group.lookup(COMPLETE, width, 0)
            left.value = fetch(entries, digits)
            for power in range(max(step.power for step in steps)):
                active = tuple(WORD.ones * (step.power > power) for step in padded)
                mask, moved = b.const(active, layout.shape), group.tau(left.value)
                left.value = moved if all(active) else choose(mask, moved, left.value)
            left.value = group.add(left.value, fetch(entries, digits + lanes))
            results = {step.u // 2: (left, lane) for lane, step in enumerate(steps)}
            for register in sorted({index // lanes for index in results}):
                place = entries.item(register)
                sources = [results.get(register * lanes + j, (place, j)) for j in range(lanes)]
                layout.route(b, place, group.words, sources)
