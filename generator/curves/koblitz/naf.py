"""Scalar multiplication for public scalars, by the width-w tau-adic NAF (Solinas, 2000).

The digits lie on a circle, as tau^m = 1. Each table is the first one moved to a centre on it
(Aranha, Faz-Hernandez, Lopez and Rodriguez-Henriquez, 2012), and serves the digits above that
centre. A two-sided loop also serves those below, through the inverse of tau (Ahmadi, Hankerson and
Rodriguez-Henriquez).
"""

from functools import reduce
from itertools import chain
from typing import NamedTuple

from ...arrays.inversion import Inversion
from ...choices import Choice, on_koblitz
from ...formulas import formula
from ...ir.builder import Builder
from ...ir.elements import Place, Point
from ...ir.nodes import Function, Ref, Value, Variable, table
from ...passes.routine import Routines, family, routine
from ..group import COMPLETE, TABULATED
from ..points import NAF_WINDOW
from .frobenius import INTERLEAVE
from .multiples import Multiples
from .regular import Regular


class System(NamedTuple):
    total: str  # the coordinates of the running sum, after which its formulas are named
    entry: str  # of the affine entries
    normalise: str  # the formula that makes such an entry; without one, p's table stays projective


SYSTEMS = {
    "complete": System(COMPLETE, TABULATED, ""),
    "complete-affine": System(COMPLETE, TABULATED, "complete_normalise"),
    "lambda": System("lambda", "lambda_affine", "lambda_normalise"),
    "lopez-dahab": System("lopez_dahab", "affine", "complete_to_affine"),
}
COORDINATES = Choice(
    "coordinates",
    "the coordinates of the NAF loops; all but `complete` make their table affine",
    dict.fromkeys(SYSTEMS, on_koblitz),
    # An inversion is cheap only beside products made without a carry-less multiplier.
    lambda site: "complete" if site.target.has_clmul else "complete-affine",
    needs=(("vartime", "naf"),),
)
GENERATOR_WIDTH = 7


class Scalar(NamedTuple):
    digits: Ref
    length: int
    system: str
    tables: list[Place]  # by residue, for each centre


class Naf(Routines):
    vartime = True

    def __init__(
        self, regular: Regular, multiples: Multiples, batches: Inversion, system: str, sides: int
    ) -> None:
        self.regular, context = regular, regular.context
        super().__init__(f"ec_{{}}_{system.replace('-', '_')}_{sides}")
        self.context, self.group, self.multiples = context, multiples.group, multiples
        self.batches, self.system, self.sides = batches, SYSTEMS[system], sides
        self.width = int(context.decisions[NAF_WINDOW])
        self.count, self.exact = 1 << self.width - 2, self.system.total == COMPLETE
        self.entry = self.system.entry if self.system.normalise else COMPLETE

        def cost(ways: str) -> float:
            return self.group.interleaving_cycles(self.entry, self.count, int(ways), context.degree)

        ways = int(context.decisions.cheapest(INTERLEAVE, "naf", cost))
        self.centres = range(0, context.degree, -(-context.degree // ways))

    @family
    def mul(self, b: Builder, with_generator: str) -> None:
        """r = kP, or with an l, kG + lP, by the tau-adic NAF (Solinas, 2000)."""
        group, r = self.group, self.group.point.output(b)
        ks = [self.context.scalar(b, name) for name in ("kl" if with_generator else "k")]
        p = group.point.input(b, "p")

        def give_up(failed: Value) -> None:
            if not self.exact:
                with b.when(failed):
                    b.step("These formulas met an exception; the complete ones have none.")
                    r.value = self.regular.mul(with_generator)(*ks, p)
                    b.returns()

        scalars = [self._own(b, ks[-1], p)]
        give_up(self._has_identity(b, scalars[0].tables[0]))
        if with_generator:
            scalars.append(self._generator(b, ks[0]))
        halves = [group.point.array(b, "half") for _ in range(self.sides)]
        for side, half in enumerate(halves):
            failed = self._side(b, half, scalars, side)
            give_up(failed.get())
        r.value = reduce(group.add, (half.value for half in halves))

    @routine
    def half(self, b: Builder) -> None:
        """r = the part of kP that tau gives, or with `side` the part that its inverse gives."""
        group = self.group
        r, k, p = group.point.output(b), self.context.scalar(b, "k"), group.point.input(b, "p")
        chosen, scalar = b.argument("side", secret=False), self._own(b, k, p)
        for side, condition in enumerate((chosen.equals(0), chosen)):
            with b.when(condition):
                self._side(b, r, [scalar], side)

    def _own(self, b: Builder, k: Ref, p: Point) -> Scalar:
        size = 2 * self.count
        entries = self.group.points(self.entry).array(b, "entries", size * len(self.centres))
        self.tables(entries, p)
        tables = [entries.item(j * size) for j in range(len(self.centres))]
        return Scalar(*self._digits(b, k, self.width), self.entry, tables)

    def _generator(self, b: Builder, k: Ref) -> Scalar:
        base, system = self.context.base, self.system.entry
        # In a tiny group a wide table may hold the identity, which few systems can.
        widths = range(GENERATOR_WIDTH, 1, -1)
        width = next(w for w in widths if self.exact or all(base.multiples(w)))
        tables = []
        for power in self.centres:
            positive = base.multiples(width, power)
            points = [*positive, *map(base.affine.negate, positive[::-1])]
            words = chain.from_iterable(
                self.group.field.in_lanes([base.hold(system, p)]) for p in points
            )
            doc = f"alpha_u tau^{power} G in {system} coordinates, by residue."
            entries = table(f"generator_{system}_w{width}_{power}", tuple(words), doc)
            tables.append(self.group.points(system).at(entries))
        return Scalar(*self._digits(b, k, width), system, tables)

    def _digits(self, b: Builder, k: Ref, width: int) -> tuple[Ref, int]:
        recoder = self.context.recoder(width, False)
        digits = b.local("digits", recoder.length)
        recoder.digits()(digits, k)
        return digits, recoder.length

    @routine
    def tables(self, b: Builder) -> None:
        """For each centre, alpha_u p in the order of the residues u."""
        group, count = self.group, self.count
        entries = group.points(self.entry).output(b, "entries", 0)
        points = group.point.array(b, "points", count) if self.system.normalise else entries
        points[0] = group.point.input(b, "p")
        if count > 1:
            self.multiples.multiples(self.width)(points)
        if self.system.normalise:
            inverses = group.field.element.array(b, "inverses", count)
            with b.loop(count) as i:
                inverses[i] = points[i][formula(self.system.normalise).divisor]
            self.batches.inv(inverses, inverses, count)
            with b.loop(count) as i:
                entries[i] = group.law(self.system.normalise)(points[i], inverses[i])
        for j in range(len(self.centres)):
            own = entries.item(2 * j * count)
            if j:
                jump = group.jump(self.entry, self.centres.step, "vartime")
                jump(own, entries.item(2 * (j - 1) * count), count)
            with b.loop(count) as i:
                own[2 * count - 1 - i] = group.negate(own[i])

    def _has_identity(self, b: Builder, entries: Place) -> Value:
        """Whether the table holds the identity: once normalised, it alone has x = 0."""
        found = b.variable("found", b.const(0))
        with b.loop(self.count) as i:
            found.set(found.get() | entries[i][0].vanishes())
        return found.get()

    def _rows(self, centre: int, side: int, length: int) -> list[tuple[int, range]]:
        """Each origin with its rows: row i takes digit origin + i, or origin - i on side 1."""
        m, span, field = self.context.degree, self.centres.step, self.group.field
        reach = span
        if self.sides == 2:
            adding = field.cycles(self.group.add) * len(self.centres) / (self.width + 1)
            up, down = (adding + 3 * field.cycles(kernel) for kernel in (field.sqr, field.sqrt))
            reach = round(span * down / (up + down))
        if side == 0:
            beyond = [(m, range(length - m))] if centre == 0 else []
            return [(centre, range(min(reach, min(m, length) - centre))), *beyond]
        origin = centre or m
        below = (origin - 1) // span * span + reach
        return [(origin, range(max(1, origin - length + 1), origin - below + 1))]

    def _side(self, b: Builder, r: Place, scalars: list[Scalar], side: int) -> Variable:
        """Returns whether an incomplete addition met an exception."""
        group, name = self.group, self.system.total
        streams = [
            (scalar, entries, origin, rows)
            for scalar in scalars
            for centre, entries in zip(self.centres, scalar.tables, strict=True)
            for origin, rows in self._rows(centre, side, scalar.length)
            if rows
        ]
        top = max((rows.stop for *_, rows in streams), default=0)
        run, total = (
            group.run("sqrt" if side else "sqr", name),
            group.points(name).array(b, "total"),
        )
        owed, begun = (b.variable(v, b.const(0)) for v in ("owed", "begun"))
        with b.loop(top) as i:
            row = top - 1 - i
            owed.set(owed.get() + 1)
            for scalar, entries, origin, rows in streams:
                with b.when((row - rows.start).below(len(rows))):
                    digit = b.load(scalar.digits + (origin - row if side else row + origin))
                    with b.when(digit & 1):
                        entry = entries[digit >> 1]
                        with b.when(begun.get()):
                            run(total, owed.get())
                            total.update(self._add(scalar.system)(total.value, entry))
                        with b.when(begun.get() ^ 1):
                            lift = scalar.system != COMPLETE
                            total.value = group.law(f"{name}_lift")(entry) if lift else entry
                        owed.set(b.const(0))
                        begun.set(b.const(1))
        r.value = group.identity(b)
        failed = b.variable("failed", b.const(0))
        with b.when(begun.get()):
            failed.set(total.value[2].vanishes())
            run(total, owed.get())
            r.value = total.value if self.exact else group.law(f"{name}_to_complete")(total.value)
        return failed

    def _add(self, system: str) -> Function:
        name = self.system.total + ("_add" if system == COMPLETE else "_add_affine")
        return self.group.law(name, self.group.before_shift if self.exact else "")
