"""Builds the table of points alpha_u P that tau-adic digits select from."""

from ...algebra import tau
from ...algebra.digits import Term, schedule, sums_of_seeds
from ...choices import Choice, on_koblitz
from ...ir.builder import Builder
from ...ir.elements import Place, Point
from ...passes.routine import Routines, family
from ..packed import Packed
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
        for step in schedule(self.mu, width, shortcuts):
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

    def across(self, b: Builder, entries: Place, p: Point, width: int, packed: Packed) -> None:
        """One table for the narrow point p, its entries side by side in the lanes.

        Each entry is a sum of two among a few seeds and their images under tau. Those are made
        first, one at a time, so that the wide additions do not wait for each other.
        """
        group, field, (seeds, sums) = self.group, self.group.field, sums_of_seeds(self.mu, width)
        known = {(0, 0): packed.point.array(b, "seed")}
        known[0, 0].value = packed.moved(packed.of(p, field.plain), "inward")

        def place(term: Term) -> Place:
            if (key := (term.seed, term.power)) not in known:
                before = place(term._replace(power=term.power - 1)).value
                known[key] = packed.point.array(b, "image")
                known[key].value = packed.mapped(before, field.sqr)
            return known[key]

        def signed(term: Term) -> Point:
            point: Point = place(term).value
            return packed.law("complete_negate")(point) if term.sign < 0 else point

        def assemble(r: Place, terms: list[Term]) -> None:
            """Puts one term in each lane of r. A negative term has T added to its S."""
            coordinates = [[packed.source(place(t), i) for i in range(4)] for t in terms]
            for i, part in enumerate(r.parts):
                lanes = [
                    [own[i], own[-1]] if (i, term.sign) == (1, -1) else [own[i]]
                    for own, term in zip(coordinates, terms, strict=True)
                ]
                group.layout.route(b, part, field.words, lanes)

        b.step("The first seeds are p and p - mu tau(p).")
        known[1, 0] = packed.point.array(b, "seed")
        known[1, 0].value = packed.law(SHORTCUTS[-1])(known[0, 0].value)
        for number, pair in enumerate(seeds, 2):
            known[number, 0] = packed.point.array(b, "seed")
            known[number, 0].value = packed.law("complete_add")(*map(signed, pair))
        right = group.point.array(b, "right")
        for register in range(self.registers(width)):
            left, pairs = (
                entries.item(register),
                (sums * group.lanes)[register * group.lanes :][: group.lanes],
            )
            b.step(f"The entries from alpha_{2 * register * group.lanes + 1} on.")
            for operand, terms in zip((left, right), zip(*pairs, strict=True), strict=True):
                assemble(operand, list(terms))
            left.value = group.add(left.value, right.value)
