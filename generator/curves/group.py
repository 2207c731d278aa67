"""The points of a curve in one field layout: formulas, the Frobenius map and masked lookups."""

from ..choices import AUTO, Choice, Decisions, on_curves
from ..fields.field import Field
from ..formulas import Formula, coordinates, formula
from ..ir.builder import Builder
from ..ir.nodes import Function, Ref, Value
from ..ir.routine import Routines, family, routine
from .laws import record, specialise

LAZY = Choice(
    "lazy",
    "whether a sum of two products in a formula is reduced once",
    {"on": on_curves, "off": on_curves},
    lambda site: "on",
)
INTERLEAVE = Choice(
    "interleave",
    "how many tables, related by multi-squaring, share each Frobenius map of a loop",
    dict.fromkeys((AUTO, "1", "2", "3", "4"), on_curves),
)

COMPLETE, TABULATED = "complete", "complete_affine"
WITHOUT_T = "X3_S3_Z3"  # for a result that `tau_run` takes next
SCAN_UNROLL = 4


class Group(Routines):
    """Points are in complete coordinates unless a routine is given another system."""

    def __init__(self, field: Field, a: int, decisions: Decisions) -> None:
        super().__init__("ec_{}" + field.layout.tag)
        self.field, self.layout, self.lanes, self.a = field, field.layout, field.lanes, a
        self.decisions = decisions
        self.size = self.size_in(COMPLETE)
        self.words = self.size // self.lanes
        self.formulas: dict[Formula, None] = {}

    def size_in(self, system: str) -> int:
        return len(coordinates(system).names) * self.field.size

    def new(self, b: Builder, name: str, count: int = 1, system: str = COMPLETE) -> Ref:
        return b.local(name, count * self.size_in(system))

    def parts(self, point: Ref, system: str = COMPLETE) -> list[Ref]:
        return [point + at for at in range(0, self.size_in(system), self.field.size)]

    @property
    def add(self) -> Function:
        return self.law("complete_add")

    def law(self, name: str, outputs: str = "") -> Function:
        """A formula's result, or only the values that `outputs` names, as in "X3_Z3"."""
        self.formulas[formula(name)] = None
        return self.formula(name, outputs)

    @family
    def formula(self, b: Builder, name: str, outputs: str) -> None:
        """The formula {0}."""
        law, size = formula(name), self.field.size
        wanted = outputs.split("_") if outputs else [f"{c}3" for c in coordinates(law.output).names]
        r = b.output("r", len(wanted) * size)
        inputs: dict[str, Ref] = {}
        for number, system in enumerate(law.inputs, 1):
            point = b.input(f"p{number}", self.size_in(system))
            names = (f"{c}{number}" for c in coordinates(system).names)
            inputs |= zip(names, self.parts(point, system), strict=True)
        inputs |= {given: b.input(f"given_{given}", size) for given, _ in law.given}
        b.step(f"r = {law.computes}, in {law.output} coordinates. {law.source}.")
        values = specialise(law, {"a": self.a}, self.decisions[LAZY] == "on")
        record(b, self.field, values, inputs, {c: r + i * size for i, c in enumerate(wanted)})

    @routine
    def identity(self, b: Builder) -> None:
        """r = the identity."""
        parts = self.parts(b.output("r", self.size))
        for part, value in zip(parts, coordinates(COMPLETE).identity, strict=True):
            self.field.constant(value)(part)

    @routine
    def copy(self, b: Builder) -> None:
        """r = p."""
        r, p = b.output("r", self.size), b.input("p", self.size)
        for to, origin in zip(self.parts(r), self.parts(p), strict=True):
            self.field.copy(to, origin)

    @routine
    def tau(self, b: Builder) -> None:
        """r = tau(p)."""
        r, p = b.output("r", self.size), b.input("p", self.size)
        for to, origin in zip(self.parts(r), self.parts(p), strict=True):
            self.field.sqr(to, origin)

    @property
    def tau_run(self) -> Function:
        return self.run("sqr", COMPLETE)

    @family
    def run(self, b: Builder, kernel: str, system: str) -> None:
        """Applies {0} to p's coordinates n times: a power of tau, or of its inverse."""
        p, n = b.output("p", self.size_in(system)), b.argument("n", secret=False)
        with b.loop(n):
            for part in self._independent(p, system):
                getattr(self.field, kernel)(part, part)
        self._restore(p, system)

    @family
    def jump(self, b: Builder, system: str, power: int, timing: str) -> None:
        """r[i] = tau^{1}(p[i]) for i < n, by multi-squaring."""
        r, p, n = b.output("r"), b.input("p"), b.argument("n", secret=False)
        size = self.size_in(system)
        with b.loop(n * size, step=size) as at:
            places = (self._independent(point + at, system) for point in (r, p))
            for to, origin in zip(*places, strict=True):
                self.field.frobenius(power, bool(timing))(to, origin)
            self._restore(r + at, system)

    def interleaving_cycles(self, system: str, entries: int, ways: int, span: int) -> float:
        """Roughly, the Frobenius maps of a loop over `span` powers of tau, cut `ways` ways."""
        field, mapped = self.field, len(coordinates(system).names) - (system == COMPLETE)
        tables = (ways - 1) * entries * mapped * field.frobenius_cycles(span // ways)
        return tables + 3 * -(-span // ways) * field.cycles(field.sqr)

    def _independent(self, p: Ref, system: str) -> list[Ref]:
        """T is left out: one product restores it for less than mapping it costs."""
        return self.parts(p, system)[: -1 if system == COMPLETE else None]

    def _restore(self, p: Ref, system: str) -> None:
        if system == COMPLETE:
            self.law("complete_restore", "T3")(self.parts(p)[-1], p)

    def select(self, b: Builder, r: Ref, mask: Value, if_set: Ref, if_clear: Ref) -> None:
        with b.loop(self.size, step=self.field.size) as at:
            self.field.select(b, r + at, mask, if_set + at, if_clear + at)

    @family
    def lookup(self, b: Builder, system: str, width: int, spacing: int) -> None:
        """r = alpha_u P in each lane, for its own regular digit of width {1}. Reads every entry."""
        # With `spacing`, each lane has its own table, and a word of an entry is so far from the
        # next. Without it there is one table, whose entries fill the lanes.
        field, shape = self.field, self.layout.shape
        r, entries = b.output("r", self.size_in(system)), b.input("entries")
        digit = b.load(b.input("digits", self.lanes), shape)
        count, stride = 1 << width - 2, spacing or self.lanes
        negative = (digit - 2 * count).apply("sign")
        index = (digit ^ negative) >> 1 & count - 1
        served = 1 if spacing else self.lanes
        registers = -(-count // served)
        unroll, words = min(registers, SCAN_UNROLL), self.size_in(system) // self.lanes
        # As many words at once as stay in registers; a short table needs none kept.
        chunk = words if registers == unroll else field.words
        with b.loop(words, step=chunk) as part:
            totals = [b.variable("total", b.const(0, shape)) for _ in range(chunk)]
            with b.loop(registers, step=unroll) as first:
                # Given a difference, GCC would count the loop from the secret.
                places = [index ^ self.layout.splat((first + j) * served) for j in range(unroll)]
                for i, total in enumerate(totals):
                    found = total.get()
                    for j, place in enumerate(places):
                        at = entries + (first * words + part) * stride + (j * words + i) * stride
                        word = b.load(at, shape)
                        found ^= word & place.equals(0) if spacing else word.apply("pick", place)
                    total.set(found)
            self.layout.store(b, r + part * self.lanes, chunk, [total.get() for total in totals])
        s, negated = self.parts(r, system)[1], field.new(b, "negated")
        self.law(f"{system}_negate", "S3")(negated, r)
        field.select(b, s, negative, negated, s)
