"""The group law in one field layout: formulas compiled to functions, and masked table lookups."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from operator import add, mul, sub

from ..fields.field import Field
from ..formulas import Formula, coordinates, evaluate, formula
from ..ir.builder import Builder
from ..ir.elements import Element, Place, Point, Type, choose
from ..ir.nodes import Function, Ref
from ..passes.routine import Routines, family, routine

COMPLETE, TABULATED = "complete", "complete_affine"
SCAN_UNROLL = 4


class Group(Routines):
    """Points are in complete coordinates unless a routine is given another system."""

    before_shift = ""  # the outputs of an addition that `shift` needs, if not all
    hot: tuple[str, ...] = ()  # the formulas whose kernels are so short that calls would slow them

    def __init__(self, field: Field, constants: Mapping[str, int]) -> None:
        super().__init__("ec_{}" + field.layout.tag)
        self.field, self.layout, self.lanes = field, field.layout, field.lanes
        self.constants, self.a, self.decisions = constants, constants["a"], field.decisions
        self.point = self.points(COMPLETE)
        self.words = self.point.size // self.lanes
        self.formulas: dict[Formula, None] = {}

    def own(self, name: str) -> str:
        """What a formula or a system of coordinates is called for this kind of curve."""
        return name

    def points(self, system: str) -> Type:
        return Type(self.field, self.own(system), coordinates(self.own(system)).names)

    @property
    def add(self) -> Function:
        return self.law("complete_add")

    def negate(self, p: Point) -> Point:
        negated: Point = self.law(f"{p.type.system}_negate")(p)
        return negated

    def identity(self, b: Builder) -> Point:
        parts = coordinates(self.point.system).identity
        values = (c if isinstance(c, int) else self.constants[str(c)] for c in parts)
        identity: Point = self.point.constant(b, *values)
        return identity

    def law(self, name: str, outputs: str = "") -> Function:
        """The function for a formula. `outputs`, such as "X3_Z3", keeps only those values."""
        return self.formula(self.own(name), outputs)

    @family
    def formula(self, b: Builder, name: str, outputs: str) -> None:
        """The formula {0}."""
        law, element, b.function.flat = formula(name), self.field.element, name in self.hot
        result = self.points(law.output)
        wanted = outputs.split("_") if outputs else []
        if outputs:
            names = tuple(each.removesuffix("3") for each in wanted)
            result = Type(self.field, "", names if len(names) > 1 else ())
        r, part = result.output(b), f"{', '.join(wanted)} of the formula for " if outputs else ""
        b.step(f"r = {part}{law.computes} in {law.output} coordinates.\n{law.source}.")
        systems = zip("120", law.inputs, strict=False)
        points = [self.points(system).input(b, f"p{number}") for number, system in systems]
        given = {given: element.input(b, f"given_{given}") for given, _ in law.given}
        found = self.computed(b, name, points, given, wanted)
        r.value = result.pack(*found) if result.names else found[0]

    def computed(
        self,
        b: Builder,
        name: str,
        points: Sequence[Iterable[Element]],
        given: Mapping[str, Element] | None = None,
        wanted: Sequence[str] = (),
    ) -> list[Element]:
        """Inlines a formula. Returns its result's coordinates, or the values that are `wanted`."""
        law, element = formula(name), self.field.element
        self.formulas[law] = None
        known = {c: element.constant(b, v) for c, v in self.constants.items()} | dict(given or {})
        for number, system, point in zip("120", law.inputs, points, strict=False):
            names = (c + number for c in self.points(system).names)
            known |= {name: x.named(name) for name, x in zip(names, point, strict=True)}
        values = evaluate(law.steps, known, lambda *step: self._combine(b, *step))
        found = {name: self._element(b, value).named(name) for name, value in values.items()}
        return [found[name] for name in wanted or (f"{c}3" for c in self.points(law.output).names)]

    def _combine(self, b: Builder, operator: str, x: Element | int, y: Element | int) -> Element:
        if operator == "^":
            assert isinstance(y, int)
            return self._element(b, x) ** y
        apply: Callable[[Element, Element], Element] = {"+": add, "-": sub, "*": mul}[operator]
        return apply(self._element(b, x), self._element(b, y))

    def _element(self, b: Builder, value: Element | int) -> Element:
        """A formula's integer is a sum of ones."""
        if not isinstance(value, int):
            return value
        total: Element = reduce(add, [1] * value, self.field.element.constant(b, 0))
        return total

    def each_coordinate(self, b: Builder, kernel: Function) -> None:
        """Records a whole routine: r = p with `kernel` applied to each coordinate."""
        r = self.point.output(b)
        r.value = self.point.pack(*map(kernel, self.point.input(b, "p")))

    def public_operands(self, b: Builder) -> tuple[Ref, Ref, Point]:
        """Declares r, k and p for a kP in each lane, and gathers the points into the lanes."""
        if self.lanes == 1:
            return self.point.output(b), b.input("k", 0, 8), self.point.input(b, "p")
        r, ks, ps = (
            b.output("r", self.point.size),
            b.input("k", 0, 8),
            b.input("p", self.point.size),
        )
        p = replace(self.point, ring=self.field.plain).made_by(self.layout.gather(self.words), ps)
        return r, ks, self._converted(p, "inward")

    def give(self, r: Ref, p: Point) -> None:
        """Stores the result of such a kP, scattering the lanes into separate points."""
        if isinstance(r, Place):
            r.value = p
        else:
            self.layout.scatter(self.words)(r, self._converted(p, "outward"))

    def _converted(self, p: Point, way: str) -> Point:
        """p, mapped into the ring or out of it. T = XZ is recomputed, which is cheaper."""
        if self.field.plain is self.field:
            return p
        *parts, _ = p
        mapped = [self.field.kernel(way)(part) for part in parts]
        [t] = self.computed(p.builder, "complete_restore", [[*mapped, mapped[0]]], wanted=["T3"])
        return replace(self.point, ring=t.type.ring).pack(*mapped, t)

    @property
    def shift(self) -> Function:
        """Multiplies p by the n-th power of the radix that digits are written in."""
        return self.doublings

    @routine
    def doublings(self, b: Builder) -> None:
        """p = 2^n p."""
        p, n = self.point.output(b, "p"), b.argument("n", secret=False)
        with b.loop(n):
            p.value = self.law("complete_double")(p.value)

    @family
    def lookup(self, b: Builder, system: str, width: int, spacing: int) -> None:
        """r = the entry for each lane's regular digit of width {1}. Reads every entry."""
        # With `spacing`, each lane has its own table, and a word of an entry is so far from the
        # next. Without it there is one table, whose entries fill the lanes.
        field, layout = self.field, self.layout
        r, entries = self.points(system).output(b), b.input("entries")
        digit = layout.load_each(b, b.input("digits", self.lanes))
        count, stride = 1 << width - 2, spacing or self.lanes
        negative = (digit - 2 * count).apply("sign")
        index = (digit ^ negative) >> 1 & count - 1
        served = 1 if spacing else self.lanes
        registers = -(-count // served)
        unroll, words = min(registers, SCAN_UNROLL), r.type.size // self.lanes
        # As many words at once as stay in registers; a short table needs none kept.
        chunk = words if registers == unroll and layout.limb_words == 1 else field.words
        with b.loop(words, step=chunk) as part:
            totals = [b.variable("total", zero) for zero in layout.constant(b, 0, chunk)]
            with b.loop(registers, step=unroll) as first:
                # XOR, not subtraction, from which GCC would derive a secret loop counter.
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
        entry = r.value
        r.parts[1].value = choose(negative, self.negate(entry)[1], entry[1])
