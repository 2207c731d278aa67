"""The points of a curve in one field layout: formulas and masked lookups."""

from collections.abc import Mapping

from ..choices import OPTIMISE, Choice, Decisions, on_curves
from ..fields.field import Field
from ..formulas import Formula, coordinates, formula
from ..ir.builder import Builder
from ..ir.nodes import Function, Ref, Value
from ..ir.routine import Routines, family, routine
from .laws import Term, record, specialise

LAZY = Choice(
    "lazy",
    "whether a sum of two products in a formula is reduced once",
    {"on": on_curves, "off": on_curves},
    lambda site: "on",
)

COMPLETE, TABULATED = "complete", "complete_affine"
SCAN_UNROLL = 4


class Group(Routines):
    """Points are in complete coordinates unless a routine is given another system."""

    before_shift = ""  # the outputs of an addition that `shift` needs, if not all

    def __init__(self, field: Field, constants: Mapping[str, int], decisions: Decisions) -> None:
        super().__init__("ec_{}" + field.layout.tag)
        self.field, self.layout, self.lanes = field, field.layout, field.lanes
        self.constants, self.a, self.decisions = constants, constants["a"], decisions
        self.size = self.size_in(COMPLETE)
        self.words = self.size // self.lanes
        self.formulas: dict[Formula, None] = {}

    def own(self, name: str) -> str:
        """What a formula or a system of coordinates is called for this kind of curve."""
        return name

    def size_in(self, system: str) -> int:
        return len(coordinates(self.own(system)).names) * self.field.size

    def new(self, b: Builder, name: str, count: int = 1, system: str = COMPLETE) -> Ref:
        return b.local(name, count * self.size_in(system))

    def parts(self, point: Ref, system: str = COMPLETE) -> list[Ref]:
        return [point + at for at in range(0, self.size_in(system), self.field.size)]

    @property
    def add(self) -> Function:
        return self.law("complete_add")

    def law(self, name: str, outputs: str = "") -> Function:
        """A formula's result, or only the values that `outputs` names, as in "X3_Z3"."""
        return self.formula(self.own(name), outputs)

    def terms(self, name: str, lazy: bool = True) -> dict[str, Term]:
        self.formulas[formula(name)] = None
        lazy = lazy and self.decisions[OPTIMISE] == "speed" and self.decisions[LAZY] == "on"
        return specialise(formula(name), self.field, self.constants, lazy)

    @family
    def formula(self, b: Builder, name: str, outputs: str) -> None:
        """The formula {0}."""
        law, size = formula(name), self.field.size
        wanted = outputs.split("_") if outputs else [f"{c}3" for c in coordinates(law.output).names]
        r = b.output("r", len(wanted) * size)
        inputs: dict[str, Ref] = {}
        for number, system in zip("120", law.inputs, strict=False):
            point = b.input(f"p{number}", self.size_in(system))
            names = (f"{c}{number}" for c in coordinates(system).names)
            inputs |= zip(names, self.parts(point, system), strict=True)
        inputs |= {given: b.input(f"given_{given}", size) for given, _ in law.given}
        result = f"{law.computes} in {law.output} coordinates"
        part = f"{', '.join(wanted)} of the formula for " * bool(outputs)
        b.step(f"r = {part}{result}.\n{law.source}.")
        places = {c: r + i * size for i, c in enumerate(wanted)}
        record(b, self.field, self.terms(name), inputs, places)

    @routine
    def identity(self, b: Builder) -> None:
        """r = the identity."""
        parts = self.parts(b.output("r", self.size))
        for part, value in zip(parts, coordinates(self.own(COMPLETE)).identity, strict=True):
            element = value if isinstance(value, int) else self.constants[str(value)]
            self.field.constant(element)(part)

    @property
    def copy(self) -> Function:
        return self.copy_in(COMPLETE)

    @family
    def copy_in(self, b: Builder, system: str) -> None:
        """r = p."""
        self.each_coordinate(b, self.field.copy, system)

    def each_coordinate(self, b: Builder, kernel: Function, system: str = COMPLETE) -> None:
        """The whole of a routine that takes p to r by one map of the field."""
        r, p = b.output("r", self.size_in(system)), b.input("p", self.size_in(system))
        for to, origin in zip(self.parts(r, system), self.parts(p, system), strict=True):
            kernel(to, origin)

    @property
    def shift(self) -> Function:
        """Multiplies p by the n-th power of the radix that digits are written in."""
        return self.doublings

    @routine
    def doublings(self, b: Builder) -> None:
        """p = 2^n p."""
        p, n = b.output("p", self.size), b.argument("n", secret=False)
        with b.loop(n):
            self.law("complete_double")(p, p)

    def select(self, b: Builder, r: Ref, mask: Value, if_set: Ref, if_clear: Ref) -> None:
        with b.loop(self.size, step=self.field.size) as at:
            self.field.select(b, r + at, mask, if_set + at, if_clear + at)

    @family
    def lookup(self, b: Builder, system: str, width: int, spacing: int) -> None:
        """r = the entry for each lane's regular digit of width {1}. Reads every entry."""
        # With `spacing`, each lane has its own table, and a word of an entry is so far from the
        # next. Without it there is one table, whose entries fill the lanes.
        field, layout = self.field, self.layout
        r, entries = b.output("r", self.size_in(system)), b.input("entries")
        digit = layout.load_each(b, b.input("digits", self.lanes))
        count, stride = 1 << width - 2, spacing or self.lanes
        negative = (digit - 2 * count).apply("sign")
        index = (digit ^ negative) >> 1 & count - 1
        served = 1 if spacing else self.lanes
        registers = -(-count // served)
        unroll, words = min(registers, SCAN_UNROLL), self.size_in(system) // self.lanes
        # As many words at once as stay in registers; a short table needs none kept.
        chunk = words if registers == unroll and layout.limb_words == 1 else field.words
        with b.loop(words, step=chunk) as part:
            totals = [b.variable("total", zero) for zero in layout.constant(b, 0, chunk)]
            with b.loop(registers, step=unroll) as first:
                # Given a difference, GCC would count the loop from the secret.
                places = [index ^ layout.splat((first + j) * served) for j in range(unroll)]
                start = entries + (first * words + part) * stride
                for i, total in enumerate(totals):
                    found, at = total.get(), i * layout.limb_words
                    for j, place in enumerate(places):
                        size = min(layout.limb_words, chunk - at)
                        [limb] = layout.load(b, start + (j * words + at) * stride, size)
                        found ^= limb & place.equals(0) if spacing else limb.apply("pick", place)
                    total.set(found)
            layout.store(b, r + part * self.lanes, chunk, [total.get() for total in totals])
        s, negated = self.parts(r, system)[1], field.new(b, "negated")
        self.law(f"{system}_negate", coordinates(self.own(system)).names[1] + "3")(negated, r)
        field.select(b, s, negative, negated, s)
