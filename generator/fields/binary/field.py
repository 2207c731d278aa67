"""The arithmetic of GF(2^m) in a polynomial basis: products, squares, roots and inverses."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

from ...algebra import gf2, linear
from ...algebra.chains import Chain, shortest_chains
from ...choices import AUTO, Choice, Decisions
from ...formulas import Formula
from ...ir.builder import Builder
from ...ir.elements import Element, choose
from ...ir.nodes import Function, Ref, Value
from ...passes import finish
from ...passes.routine import family, routine
from ..field import Field
from ..layout import Layout
from .basis import Basis
from .maps import MULTISQUARE, Maps
from .matrices import Matrices
from .multiply import MULTIPLY, dot, formulas_of, multiply
from .poly import Poly, ones
from .reduce import REDUCE, REDUCERS
from .square import SQUARE, split_by_parity, square

CHAIN_STALL = 12  # cycles that a squaring waits when it needs the one before
SHORTEST_TABLE = 6  # squarings that an indexed table is worth
SPARSE_TERMS = 8  # terms of a constant up to which shifts beat a product


class BinaryField(Field):
    can_deal = True

    def __init__(self, decisions: Decisions, layout: Layout, wide: Layout) -> None:
        self.basis = Basis(decisions.site.spec.binary, decisions.site.spec.working_modulus)
        self.residues = gf2.Residues(decisions.site.spec.working_modulus)
        self.degree = self.residues.degree  # the coefficients of an element
        self.period = decisions.site.spec.field.degree  # the order of the Frobenius map
        super().__init__(decisions, layout, (self.degree + 63) // 64)
        self.matrices = Matrices(self, self.degree, wide)
        self.maps = Maps(self.matrices, lambda: wide_field(decisions, type(self)))
        self.converter = self  # the field whose layout applies a matrix best

    @cached_property
    def trace_mask(self) -> int:
        return linear.trace_mask(self.residues.modulus)

    @property
    def formulas(self) -> list[Formula]:
        return formulas_of(self.multiplier)

    @property
    def tower_places(self) -> Sequence[int]:
        """The bit position of each of a tower's coordinates, as `converted` takes them."""
        return range(self.period)

    def converted(self, r: Ref, a: Ref, way: str) -> None:
        """r = a in another basis. `way` names one of the matrices of `Basis`."""
        self.converter.matrices.apply(r, a, way, getattr(self.basis, way))

    def in_layout(self, layout: Layout) -> BinaryField:
        """This field in another layout. It keeps the product formulas, which `build` proves."""
        assert self.basis_kind == "polynomial"
        other = type(self)(self.decisions, layout, self.matrices.wide)
        other.multiplier = self.multiplier
        return other

    # What `auto` becomes: each option is built, and the target prices it.

    @cached_property
    def multiplier(self) -> str:
        return self._cheapest(MULTIPLY, "products", multiply)

    @cached_property
    def product_reducer(self) -> str:
        def kernel(a: Poly, b: Poly, option: str) -> Poly:
            return REDUCERS[option](multiply(a, b, self.multiplier), self.residues)

        return self._cheapest(REDUCE, "products", kernel)

    @cached_property
    def squarer(self) -> str:
        def kernel(a: Poly, b: Poly, option: str) -> Poly:
            return REDUCERS[self.square_reducer](square(a, option), self.residues)

        return self._cheapest(SQUARE, "squares", kernel)

    @cached_property
    def square_reducer(self) -> str:
        asked = self.decisions[SQUARE]
        # The last way to spread is the most special one that the target has, and mostly the best.
        squarer = SQUARE.options_at(self.decisions.site)[-1] if asked == AUTO else asked

        def kernel(a: Poly, b: Poly, option: str) -> Poly:
            return REDUCERS[option](square(a, squarer), self.residues)

        return self._cheapest(REDUCE, "squares", kernel)

    @property
    def _unhidden(self) -> float:
        """The part of a kernel's latency that other work does not fill, as timings show it."""
        if self.lanes == 1 or self.layout.limb_words > 1:
            return 1
        return 0 if self.degree > self.period else 0.5  # a ring's reductions are all short

    def _cheapest(self, choice: Choice, use: str, kernel: Callable[[Poly, Poly, str], Poly]) -> str:
        def cost(option: str) -> float:
            b = Builder("trial")
            r, x, y = self.operands(b, "ab")
            result = kernel(self.load(b, x), self.load(b, y), option)
            result.store(r, result.degree // 64 + 1)
            trial = finish(b)
            return self.cycles(trial) + self._unhidden * self.layout.target.latency(trial.body)

        label = f"{self.form} {use}{self.layout.tag.replace('_', ' ')}".strip()
        return self.decisions.cheapest(choice, label, cost)

    # Kernels

    def load(self, b: Builder, ref: Ref) -> Poly:
        return Poly.load(b, self.layout, ref, self.degree)

    @routine
    def add(self, b: Builder) -> None:
        """r = a + b."""
        r, x, y = self.claiming(b, "add", "ab")
        (self.load(b, x) ^ self.load(b, y)).store(r, self.words)

    @routine
    def mul(self, b: Builder) -> None:
        """r = a*b."""
        r, *factors = self.claiming(b, "mul", "ab")
        self._dot([self.load(b, factor) for factor in factors]).store(r, self.words)

    @routine
    def mul2(self, b: Builder) -> None:
        """r = a*b + c*d, with one reduction."""
        r, *factors = self.claiming(b, "mul2", "abcd")
        self._dot([self.load(b, factor) for factor in factors]).store(r, self.words)

    @routine
    def sqr(self, b: Builder) -> None:
        """r = a^2."""
        r, a = self.claiming(b, "sqr", "a")
        self._square(self.load(b, a)).store(r, self.words)

    @routine
    def sqr_times(self, b: Builder) -> None:
        """r = a^(2^n)."""
        (r, a), n = self.claiming(b, "squarings", "a"), b.argument("n", secret=False)
        limbs = [b.variable("limb", limb) for limb in self.read(b, a)]
        with b.loop(n):
            current = [variable.get() for variable in limbs]
            for variable, limb in zip(limbs, self.product(current, current), strict=True):
                variable.set(limb)
        self.write(b, r, [variable.get() for variable in limbs])

    @routine
    def sqrt(self, b: Builder) -> None:
        """r = the square root of a."""
        r, a = self.claiming(b, "sqrt", "a")
        x = self.load(b, a)
        b.step("a = even^2 + z odd^2.", "half")
        even, odd = split_by_parity(x)
        b.step("The root is even + sqrt(z) odd.", "root")
        scaled = times_constant(odd, self.residues.square(2, self.degree - 1))
        self._reduced(even ^ scaled, self.product_reducer).store(r, self.words)

    def scale(self, factor: int) -> Function | None:
        cheap = factor.bit_count() <= SPARSE_TERMS or 2 * factor.bit_length() <= 64 * self.words
        return self.times(factor) if cheap else None

    @family
    def times(self, b: Builder, factor: int) -> None:
        """r = {0:#x} a."""
        r, a = self.claiming(b, "scale", "a", factor)
        scaled = times_constant(self.load(b, a), factor)
        self._reduced(scaled, self.product_reducer).store(r, self.words)

    def combine(self, operator: str, x: int, y: int) -> int:
        return self.residues.combine(operator, x, y)

    def product(self, x: list[Value], y: list[Value]) -> list[Value]:
        a, b = (Poly(x[0].builder, self.layout).with_limbs(ones(self.degree), v) for v in (x, y))
        result = self._square(a) if x is y else self._dot([a, b])
        return [result.limb(j) for j in range(len(x))]

    def _dot(self, factors: list[Poly]) -> Poly:
        factors[0].builder.step(f"Product, by {self.multiplier}.", "prod")
        total = dot(factors[::2], factors[1::2], self.multiplier)
        return self._reduced(total, self.product_reducer)

    def _square(self, a: Poly) -> Poly:
        a.builder.step(f"Spread the coefficients, by {self.squarer}.", "wide")
        return self._reduced(square(a, self.squarer), self.square_reducer)

    def _reduced(self, c: Poly, reducer: str) -> Poly:
        c.builder.step(f"Reduce from degree {c.degree}, by {reducer}.", "fold")
        return REDUCERS[reducer](c, self.residues)

    # Programs

    def frobenius(self, power: int, public: bool = False) -> Function:
        power %= self.period
        option = self.decisions[MULTISQUARE]
        if power < 2:
            return self.sqr if power else self.copy
        if public and option == "table" and power >= SHORTEST_TABLE:
            return self.frobenius_vartime(power)
        at_once = option in ("matrix", "pieces") or self.maps.cycles < self._squaring_cycles(power)
        if at_once and option != "repeated":
            return self.frobenius_matrix(power)
        return self.squares(power)

    @family
    def squares(self, b: Builder, power: int) -> None:
        """r = a^(2^{0})."""
        self.sqr_times(*self.claiming(b, "frobenius", "a", power), power)

    @family
    def frobenius_matrix(self, b: Builder, power: int) -> None:
        """r = a^(2^{0})."""
        r, a = self.claiming(b, "frobenius", "a", power)
        self.maps.apply(r, a, *self._frobenius_matrix(power))

    @family
    def frobenius_vartime(self, b: Builder, power: int) -> None:
        """r = a^(2^{0}), by tables as Bos, Kleinjung, Niederhagen and Schwabe do (2010)."""
        entries = self.matrices.encode_windows(*self._frobenius_matrix(power))
        b.variable_time()
        self.matrices.map_windows_vartime(*self.claiming(b, "frobenius", "a", power), entries)

    @routine
    def solve(self, b: Builder) -> None:
        """r^2 + r = a, and r's encoding ends in 0, provided that a has trace 0."""
        matrix = self.matrices.encode(*self._solver)
        self.matrices.constant_time(*self.claiming(b, "solve", "a"), matrix)

    @routine
    def solve_vartime(self, b: Builder) -> None:
        """r^2 + r = a, provided that a has trace 0."""
        entries = self.matrices.encode_windows(*self._solver)
        b.variable_time()
        self.matrices.map_windows_vartime(*self.claiming(b, "solve", "a"), entries)

    @property
    def _solver(self) -> tuple[str, linear.Matrix, str]:
        matrix = linear.quadratic_solver(self.residues.modulus, self.basis.constant_term)
        return "solve", matrix, "Solves r^2 + r = a"

    def inverse(self, public: bool = False) -> Function:
        if self.lanes > 1:
            return self.inv_lanes
        return self.inv("vartime" if public and self.decisions[MULTISQUARE] == "table" else "")

    @family
    def inv(self, b: Builder, timing: str) -> None:
        """r = 1/a, or 0 for 0, by Itoh and Tsujii's method over the chain {self.chain}."""
        if timing:
            b.variable_time()
        r, a = self.operands(b, "a")
        b.step("power_e = a^(2^e - 1).")
        r.value = self.chain_power(a.value, self.chain, bool(timing)) ** 2

    @routine
    def inv_lanes(self, b: Builder) -> None:
        """r = 1/a, or 0 for 0. The lanes share one inversion, by Montgomery's trick."""
        (r, a), layout = self.operands(b, "a"), self.layout
        total, was_zero = self.element.array(b, "total"), a.value.vanishes()
        total.value = choose(was_zero, self.element.constant(b, 1), a.value)
        others = self.element.array(b, "others", self.lanes.bit_length() - 1)
        for i in range(self.lanes.bit_length() - 1):
            partners = [[(total, lane ^ 1 << i)] for lane in range(self.lanes)]
            layout.route(b, others.item(i), self.words, partners)
            total.value *= others[i]
        b.step("Every lane has the product of them all.")
        inverse = self._inverse_of_first(total.value)
        for i in range(self.lanes.bit_length() - 1):
            inverse *= others[i]
        r.value = choose(was_zero, self.element.constant(b, 0), inverse)

    def _inverse_of_first(self, a: Element) -> Any:
        """The inverse of the element in lane 0, copied to every lane."""
        narrow = narrow_field(self.decisions, type(self))
        first = narrow.element.made_by(self.layout.extract(self.words, 0), a)
        return self.element.made_by(self.layout.broadcast(self.words), narrow.inverse()(first))

    @cached_property
    def chain(self) -> Chain:
        def cycles(chain: Chain) -> float:
            return sum(self.frobenius_cycles(after - before) for before, after in pairwise(chain))

        return min(shortest_chains(self.period - 1), key=cycles)

    def _frobenius_matrix(self, power: int) -> tuple[str, linear.Matrix, str]:
        matrix = linear.frobenius(self.residues.modulus, power)
        return f"{self.form}_frobenius_{power}".lstrip("_"), matrix, f"a^(2^{power})"

    def frobenius_cycles(self, power: int) -> float:
        return min(self._squaring_cycles(power), self.maps.cycles)

    def run_cycles(self, power: int, count: int) -> float:
        return min(count * self._squaring_cycles(power), self.maps.run_cycles(count))

    def _squaring_cycles(self, power: int) -> float:
        return power * (self._sqr_cycles + CHAIN_STALL)

    @cached_property
    def _sqr_cycles(self) -> float:
        return self.cycles(self.sqr)


def narrow_field(decisions: Decisions, kind: type[BinaryField] = BinaryField) -> BinaryField:
    """The back end's narrow field. It is cached, so that each kernel is built once."""
    return decisions.once(kind, decisions, *layouts(decisions))


def wide_field(decisions: Decisions, kind: type[BinaryField] = BinaryField) -> BinaryField:
    wide = layouts(decisions)[1]
    if wide.lanes == 1:
        return narrow_field(decisions, kind)
    return decisions.once(kind, decisions, wide, wide)


def layouts(decisions: Decisions) -> tuple[Layout, Layout]:
    """The target's narrow layout and its wide one."""
    target = decisions.site.target
    return decisions.once(Layout.narrow, target), decisions.once(Layout.wide, target)


def times_constant(a: Poly, factor: int) -> Poly:
    sparse = factor.bit_count() <= SPARSE_TERMS
    return a.times_sparse([factor]) if sparse else multiply(a, a.constant(factor))
