"""A core that computes kP on a Koblitz curve with one multiplier, from k to an affine point.

Points are in complete coordinates, so no scalar is an exception. The register `owed` counts the
powers of tau still to be applied to `point`, which takes up to w - 1 of them in a cycle. An
addition takes an entry of the table, and leaves its result in `point`. The two-sided loop (Ahmadi,
Hankerson and Rodriguez-Henriquez) has a second point: one is added to while the other applies tau
or its inverse, and then they change places.
"""

from functools import cache

from ..algebra.digits import schedule
from ..formulas import coordinates
from ..spec.model import Curve
from .fields import Field
from .options import REGULAR, SERIAL, TWO_SIDED, Options
from .recoder import Recoder
from .rtl import Module, Signal, any_of, bits_for, constant, indexed, joined, one_of
from .schedule import Cycle, Scheduler
from .states import Controller, State

COMPLETE = coordinates("complete")


class Core:
    def __init__(self, prefix: str, field: Field, curve: Curve, options: Options) -> None:
        self.field, self.options, self.m, self.w = field, options, field.m, options.window
        self.recoder = Recoder(prefix, curve, self.m, options)
        self.is_two_sided = options.loop == TWO_SIDED
        timing = "Its time does not depend on k." if options.loop == REGULAR else "Variable time."
        name = f"{prefix}_point_mul" + ("" if options.loop == REGULAR else "_vartime")
        self.module = module = Module(
            name,
            "(rx, ry) = k(x, y), for a point of the subgroup. The inputs are read in the cycle of "
            f"start. From the end until the next start, done is high, with the result. {timing}",
        )
        self.clk, self.rst, self.start = map(module.input, ("clk", "rst", "start"))
        self.control = Controller(module, self.rst, self.start)
        self.point = self._registers("point")
        self.summand = self._registers("sum") if self.is_two_sided else self.point
        self.owed = module.register("owed", self.recoder.gap_bits)
        self.product = module.later("product", self.m)
        self.digit = module.later("digit", self.w - 1)
        self.multiplied, self.added, self.turned = map(
            module.later, ("multiplied", "added", "turned")
        )
        self.scratch = cache(lambda i: module.register(f"scratch{i}", self.m))
        self.mapped = cache(self._mapped)
        self.plan = Scheduler(
            curve.a, field.inner.one, self.product, lambda x: self.mapped("square", x), self.scratch
        )
        self.table = module.memory("multiples", 4 * self.m, 1 << self.w - 2)
        self.entry = self._entry()
        # What each state asks of the shared units.
        self.factors, self.digits = list[tuple[Signal, Cycle]](), list[tuple[Signal, Signal]]()
        self.adding, self.storing = list[Signal](), list[Signal]()
        self.loop_states = list[Signal]()
        self._program(*(module.input(name, self.m) for name in "kxy"))

    def _program(self, k: Signal, x: Signal, y: Signal) -> None:
        module, field = self.module, self.field
        module.note("The point, in the complete coordinates of Pornin (2022).")
        x, y = (field.converted(module, "inward", f"inner_{c.attr}", c) for c in (x, y))
        self._set(self.start, self.plan("complete_from_affine", {"X1": x, "Y1": y}).results)
        module.update(self.owed, self.start, 0)
        module.note("The table of its multiples is made while k is recoded.")
        self._store(1)
        for step in schedule(self.recoder.expansion.mu, self.w):
            self._clear()
            self._add(step.left)
            self._turn(step.power)
            self._add(step.right)
            self._store(step.u)
        self._loop(k)
        results = self._to_affine()
        module.note("The shared units.")
        self._adder()
        self._frobenius()
        self._multiplier()
        module.assign(self.digit, one_of(self.digits))
        module.update(self.table[self.digit[:-1]], any_of(self.storing), joined(self.point))
        module.note("The controller, and the result. Nothing shows before the end.")
        done = module.output("done", self.control.finish())
        for name, result in zip(("rx", "ry"), results, strict=True):
            outer = field.converted(module, "outward", f"outer_{name}", result)
            module.output(name, done.repeated(self.m) & outer)
        module.output("infinity", done & results[0].equals(0))

    def _loop(self, k: Signal) -> None:
        module, bits = self.module, self.recoder.index_bits
        module.note("The loop adds the entry for a digit, and applies tau up to the next digit.")
        index, is_upper = module.register("index", bits), constant(0, 1)
        if self.is_two_sided:
            is_upper = module.register("is_upper")
        gap_index = [] if self.options.loop == REGULAR else [index + is_upper.widened(bits)]
        operands = self.clk, self.start, k, index, *gap_index
        ready, count, digit, *gaps = module.place(self.recoder.module, "recoded", *operands)
        gap = gaps[0] if gaps else index.equals(0).choose(self.owed.like(0), self.w - 1)
        self._clear()
        waiting = self.control.then("wait", ready)
        first, add = len(self.control.states), self._adding(digit)
        if self.is_two_sided:
            self._alternate(waiting, add, count, index, is_upper)
            module.update(self.owed, add.leaving, is_upper.choose(-gap, gap))
            self.control.then("turn", self.turned)
            self._store(1)
            self._adding(self._code(1))
        else:
            module.update(self.owed, add.leaving, gap)
            turn = self.control.then("turn", self.turned)
            self.control.repeat(add, unless=index.equals(0))
            module.update(index, waiting.active, count - 1)
            module.update(index, turn.leaving, index - 1)
        self.loop_states = [state.active for state in self.control.states[first:]]

    def _alternate(
        self, waiting: State, add: State, count: Signal, index: Signal, is_upper: Signal
    ) -> None:
        """Takes the digits from the middle outwards, an upper one first."""
        module = self.module
        taken = module.register("taken", index.width)
        self._set(waiting.active, self.point, self.summand)
        for register, first, then in (
            (index, count[1:].widened(index.width), is_upper.choose(index - taken, index + taken)),
            (taken, 1, taken + 1),
            (is_upper, 1, ~is_upper),
        ):
            module.update(register, waiting.active, first)
            module.update(register, add.leaving, then)
        self.control.repeat(add, unless=taken.equals(count))

    def _to_affine(self) -> list[Signal]:
        module, (_, _, power, _), kept = self.module, self.point, self.scratch(0)
        module.note("1/T, by Itoh and Tsujii's method, and from that the affine point.")
        self._store(1)
        self._clear()

        def multiply(factor: Signal) -> None:
            state = self._multiplying(Cycle(power, factor, power))
            module.update(kept, state.leaving, self.product)

        ones = 0  # the power is T^(2^ones - 1)
        for bit in f"{self.m - 1:b}":
            if ones:
                self._turn(ones)
                multiply(kept)
            if bit == "1":
                self._turn(1)
                multiply(self.entry[3])
            ones = 2 * ones + int(bit)
        self._turn(1)
        given = self._numbered(1, self.entry) | {"I": power}
        cycles, results = self.plan("complete_to_affine", given, self.summand)
        *_, last = map(self._multiplying, cycles)
        self._set(last.leaving, results, self.summand[:2])
        return self.summand[:2]

    # What a state can do

    def _clear(self) -> None:
        identity = (0 if c == 0 else self.field.inner.one for c in COMPLETE.identity)
        self._set(self.control.then("clear").active, [constant(c, self.m) for c in identity])

    def _store(self, u: int) -> None:
        self.storing.append(active := self.control.then(f"store_{u}").active)
        self.digits.append((active, self._code(u)))

    def _turn(self, power: int) -> None:
        self.module.update(self.owed, self.control.then("turn", self.turned).entered, power)

    def _add(self, u: int) -> None:
        if self.is_two_sided:
            self._set(self.control.then("take").active, self.point, self.summand)
        self._adding(self._code(u))

    def _adding(self, digit: Signal) -> State:
        state = self.control.then("add", self.added)
        self.adding.append(state.active)
        self.digits.append((state.active, digit))
        return state

    def _multiplying(self, cycle: Cycle) -> State:
        state = self.control.then("multiply", self.multiplied)
        self._use_multiplier(state.active, state.leaving, cycle)
        return state

    # The shared units

    def _entry(self) -> list[Signal]:
        module, m = self.module, self.m
        module.note("The table's entry for the digit, whose top bit is its sign.")
        stored = module.wire("stored", self.table[self.digit[:-1]])
        parts = [stored[i * m : (i + 1) * m] for i in range(len(COMPLETE.names))]
        negated = self.plan("complete_negate", self._numbered(1, parts)).results
        return [
            module.wire(f"entry_{name}", x if x == minus else self.digit[-1].choose(minus, x))
            for name, x, minus in zip(COMPLETE.names, parts, negated, strict=True)
        ]

    def _adder(self) -> None:
        module, given = self.module, self._numbered(1, self.summand) | self._numbered(2, self.entry)
        cycles, results = self.plan("complete_add", given, self.summand)
        phase, last = module.register("phase", bits_for(len(cycles) - 1)), len(cycles) - 1
        adding = module.wire("adding", any_of(self.adding))
        steps = [module.wire(f"phase{i}", adding & phase.equals(i)) for i in range(len(cycles))]
        for step, cycle in zip(steps, cycles, strict=True):
            self._use_multiplier(step, step & self.multiplied, cycle)
        module.assign(self.added, steps[last] & self.multiplied & self.owed.equals(0))
        module.update(phase, self.start | self.added, 0)
        module.update(phase, adding & self.multiplied & ~steps[last], phase + 1)
        self._set(self.added, results)
        if self.is_two_sided:
            self._set(self.added, self.point, self.summand)

    def _frobenius(self) -> None:
        module, owed, most = self.module, self.owed, self.w - 1
        is_inverse = owed[-1]
        size = module.wire("size", is_inverse.choose(-owed, owed)) if self.is_two_sided else owed
        module.assign(self.turned, size.below(most + 1))
        width = bits_for(most - 1)
        less_one = module.wire("less_one", self.turned.choose(size[:width] - 1, most - 1))
        turning, rest = module.wire("turning", ~owed.equals(0)), owed - most

        def applied(which: str, x: Signal) -> Signal:
            return indexed(less_one, [x := self.mapped(which, x) for _ in range(most)])

        images = [applied("square", x) for x in self.point]
        if self.is_two_sided:
            pairs = zip(self.point, images, strict=True)
            images = [is_inverse.choose(applied("sqrt", x), image) for x, image in pairs]
            rest = is_inverse.choose(owed + most, rest)
        self._set(turning, images)
        module.update(owed, turning, (~self.turned).choose(rest, 0))

    def _multiplier(self) -> None:
        module, inner = self.module, self.field.inner
        left, right = (
            module.wire(side, one_of((when, getattr(cycle, side)) for when, cycle in self.factors))
            for side in ("left", "right")
        )
        if self.options.multiplier == SERIAL:
            idle = self.start | ~any_of(when for when, _ in self.factors)
            done, product = module.place(inner.mul_serial, "serial", self.clk, idle, left, right)
        else:
            done, [product] = constant(1, 1), module.place(inner.mul, "parallel", left, right)
        module.assign(self.multiplied, done)
        module.assign(self.product, product)

    def _use_multiplier(self, during: Signal, at_end: Signal, cycle: Cycle) -> None:
        self.factors.append((during, cycle))
        if cycle.keeper is not None:
            self.module.update(cycle.keeper, at_end, self.product)

    def _mapped(self, which: str, x: Signal) -> Signal:
        return self.module.place(self.field.inner.map(which), f"{x.attr}_{which}", x)[0]

    def _set(self, when: Signal, values: list[Signal], places: list[Signal] | None = None) -> None:
        for place, value in zip(places or self.point, values, strict=True):
            self.module.update(place, when, value)

    def _registers(self, name: str) -> list[Signal]:
        return [self.module.register(f"{name}_{c}", self.m) for c in COMPLETE.names]

    def _numbered(self, number: int, point: list[Signal]) -> dict[str, Signal]:
        return {f"{c}{number}": x for c, x in zip(COMPLETE.names, point, strict=True)}

    def _code(self, u: int) -> Signal:
        return constant(abs(u) >> 1 | (u < 0) << self.w - 2, self.w - 1)
