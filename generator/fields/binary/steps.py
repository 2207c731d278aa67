"""A binary tower of two steps, computed as polynomials over the field below.

`Spec.inner` says how a coefficient is held. Squares, roots, conjugates and products by constants
are all small matrices over that field, which are worked out from the step.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, reduce
from itertools import product
from operator import mul, xor
from typing import Any

from ...algebra import gf2, linear
from ...choices import Decisions
from ...formulas import Formula, formula
from ...ir.builder import Builder
from ...ir.nodes import Function, Ref
from ...passes.routine import family, routine
from ..field import Field
from ..layout import Layout
from .basis import SteppedBasis
from .field import SPARSE_TERMS, BinaryField, narrow_field, times_constant, wide_field
from .matrices import Matrices
from .multiply import dot
from .poly import Poly, ones
from .reduce import SPARSE_TERMS as SPARSE_MODULUS
from .reduce import by_barrett, by_shifts
from .square import split_by_parity, square

FORMULAS = {2: "karatsuba_2", 3: "karatsuba_3", 5: "five_way"}


class Subfield(BinaryField):
    prefix, form = "gb", "below"


def _below(decisions: Decisions) -> Decisions:
    return decisions.at(replace(decisions.site, spec=decisions.site.spec.inner))


class SteppedField(BinaryField):
    form = basis_kind = "steps"
    basis: SteppedBasis

    def __init__(self, decisions: Decisions, layout: Layout, wide: Layout) -> None:
        spec, inner = decisions.site.spec, decisions.once(_below, decisions)
        assert spec.binary.tower
        self.tower, self.basis = spec.binary.tower, SteppedBasis(spec)
        self.residues, self.period = gf2.Residues(spec.binary.modulus), spec.field.degree
        self.below = (narrow_field if layout.lanes == 1 else wide_field)(inner, Subfield)
        self.count, self.stride = self.tower.steps[-1].degree, self.below.degree
        self.degree = self.count * self.stride
        Field.__init__(self, decisions, layout, self.degree // 64)
        self.matrices, self.converter = Matrices(self, self.degree, wide), self

    def in_layout(self, layout: Layout) -> BinaryField:
        other = SteppedField(self.decisions, layout, self.matrices.wide)
        other.below = self.below.in_layout(layout)
        return other

    @cached_property
    def multiplier(self) -> str:
        return self.below.multiplier

    @property
    def formulas(self) -> list[Formula]:
        own = [formula(FORMULAS[self.count])] if self.count in FORMULAS else []
        return own + self.below.formulas

    @cached_property
    def trace_mask(self) -> int:
        return self.basis.functional(linear.trace_mask(self.residues.modulus))

    def held(self, value: int) -> int:
        return linear.apply(self.basis.from_standard, value)

    # Kernels

    @routine
    def sqrt(self, b: Builder) -> None:
        """r = the square root of a."""
        r, a = self.claiming(b, "sqrt", "a")
        self._root(self.load(b, a)).store(r, self.words)

    def scale(self, factor: int) -> Function | None:
        entries = [c for image in self._scaling(factor) for c in self.tower.coefficients(image)]
        dense = sum(c.bit_count() > SPARSE_TERMS for c in entries)
        return self.times(factor) if dense <= self.count else None

    @family
    def times(self, b: Builder, factor: int) -> None:
        """r = {0:#x} a."""
        r, a = self.claiming(b, "scale", "a", factor)
        self._mapped(self._parts(self.load(b, a)), self._scaling(factor)).store(r, self.words)

    @family
    def conjugate(self, b: Builder, power: int) -> None:
        """r = a^(2^{0}), which fixes the field below."""
        r, a = self.claiming(b, "frobenius", "a", power)
        self._mapped(self._parts(self.load(b, a)), self._powers(1 << power)).store(r, self.words)

    @routine
    def from_tower(self, b: Builder) -> None:
        """r = the element whose coefficients a has."""
        r, a = self.claiming(b, "from tower", "a")
        x = self._joined([self._entered(part) for part in self._parts(self.load(b, a))])
        reduce(lambda x, _: self._square(x), range(self.basis.twist), x).store(r, self.words)

    @routine
    def to_tower(self, b: Builder) -> None:
        """r = the coefficients of a."""
        r, a = self.claiming(b, "to tower", "a")
        x, f = reduce(lambda x, _: self._root(x), range(self.basis.twist), self.load(b, a)), self._f
        by = by_shifts if f.modulus.bit_count() <= SPARSE_MODULUS else by_barrett
        self._joined([by(part, f) for part in self._parts(x)]).store(r, self.words)

    def _dot(self, factors: list[Poly]) -> Poly:
        """A sum of products. One matrix does the formula's last additions and the reduction."""
        factors[0].builder.step(f"Products of coefficients, by {self.multiplier}.", "prod")
        left, right = ([*zip(*map(self._parts, factors[i::2]), strict=True)] for i in (0, 1))
        products = list[Poly]()

        def combine(op: str, x: Any, y: Any) -> Any:
            """A column is the set of the products that it sums."""
            if op != "*":
                return x ^ y if isinstance(x, set) else list(map(xor, x, y))
            products.append(dot(list(x), list(y), self.multiplier))
            return {len(products) - 1}

        if self.count in FORMULAS:
            columns = formula(FORMULAS[self.count]).product(left, right, combine)
        else:
            columns = [set() for _ in range(2 * self.count - 1)]
            for i, j in product(range(self.count), repeat=2):
                columns[i + j] |= combine("*", left[i], right[j])
        powers = list(zip(self._powers(1, len(columns)), columns, strict=True))
        images = [reduce(xor, (u for u, c in powers if i in c), 0) for i in range(len(products))]
        return self._mapped(products, images)

    def _square(self, a: Poly) -> Poly:
        below = self.below
        a.builder.step(f"Spread the coefficients, by {below.squarer}.", "wide")
        # Adding before spreading halves the work, and is the same where the factors are 0 and 1.
        parts, images = self._parts(a), self._powers(2)
        if max(c for image in images for c in self.tower.coefficients(image)) < 2:
            parts, images = self._parts(self._mapped(parts, images)), self._powers(1)
        squares = [square(part, below.squarer) for part in parts]
        return self._mapped(squares, images, below.square_reducer)

    def _root(self, a: Poly) -> Poly:
        f, roots = self._f, []
        for even, odd in map(split_by_parity, self._parts(a)):
            root = even ^ times_constant(odd, f.square(2, f.degree - 1))
            roots.append(self._entered(self.below._reduced(root, self.below.product_reducer)))
        return self._mapped(roots, self._powers(1 << self.period - 1))

    def _mapped(self, xs: Sequence[Poly], images: Sequence[int], reducer: str = "") -> Poly:
        """The sum of each x, from the field below, times an element given by its index."""

        def reduced(x: Poly) -> Poly:
            is_long = x.degree >= self.stride
            return self.below._reduced(x, reducer or self.below.product_reducer) if is_long else x

        sums = [xs[0].constant(0)] * self.count
        for x, image in zip(xs, images, strict=True):
            for k, c in enumerate(self.tower.coefficients(image)):
                if c:
                    sums[k] ^= x if c == 1 else times_constant(reduced(x), c)
        return self._joined(list(map(reduced, sums)))

    def _entered(self, x: Poly) -> Poly:
        """x plus the multiple of f that makes it divisible by z^s, as coefficients are held."""
        if not (s := self.stride - self._f.degree):
            return x
        quotient = times_constant(x.low(s), gf2.inverse_series(self._f.modulus, s)).low(s)
        return x ^ times_constant(quotient, self._f.modulus)

    def _parts(self, x: Poly) -> list[Poly]:
        parts = ((x >> j * self.stride).low(self.stride) for j in range(self.count))
        return [part.with_limbs(ones(self.stride), self._limbs(part)) for part in parts]

    def _limbs(self, x: Poly) -> list[Any]:
        return [x.limb(j) for j in range(-(-self.stride // x.limb_bits))]

    def _joined(self, parts: Sequence[Poly]) -> Poly:
        return reduce(xor, (part << j * self.stride for j, part in enumerate(parts)))

    def _powers(self, exponent: int, count: int = 0) -> list[int]:
        """The indexes of 1, w, w^2 and so on, where w is the last root to this exponent."""
        step = self.tower.power(self.tower.roots[-1], exponent)
        return [self.tower.power(step, j) for j in range(count or self.count)]

    def _scaling(self, factor: int) -> list[int]:
        index = self.basis.field.coordinates(self.residues.square(factor, self.basis.twist))
        return [self.tower.multiply(index, power) for power in self._powers(1)]

    @cached_property
    def _f(self) -> gf2.Residues:
        return gf2.Residues(self.below.basis.field.modulus)

    # Programs

    @property
    def tower_places(self) -> Sequence[int]:
        n = self._f.degree
        return [i // n * self.stride + i % n for i in range(self.period)]

    def converted(self, r: Ref, a: Ref, way: str) -> None:
        (self.from_tower if way == "inward" else self.to_tower)(r, a)

    def frobenius(self, power: int, public: bool = False) -> Function:
        power %= self.period
        if power < 2:
            return self.sqr if power else self.copy
        return self.squares(power) if power % self._f.degree else self.conjugate(power)

    def frobenius_cycles(self, power: int) -> float:
        return self._squaring_cycles(power)

    def run_cycles(self, power: int, count: int) -> float:
        return count * self.frobenius_cycles(power)

    @cached_property
    def solve_vartime(self) -> Function:
        return self.solve

    @property
    def _solver(self) -> tuple[str, linear.Matrix, str]:
        basis = self.basis
        last_bit = sum((basis.field.coordinates(1 << i) & 1) << i for i in range(self.period))
        roots = linear.quadratic_solver(self.residues.modulus, last_bit)
        images = (self.held(linear.apply(roots, a)) for a in basis.to_standard)
        return "solve", tuple(images), "Solves r^2 + r = a"

    def inverse(self, public: bool = False) -> Function:
        return self.inv_lanes if self.lanes > 1 else self.inv_by_norm

    @routine
    def inv_by_norm(self, b: Builder) -> None:
        """r = 1/a, or 0 for 0: a's other conjugates over its norm."""
        (r, a), n = self.operands(b, "a"), self._f.degree
        conjugates: list[Callable[..., Any]] = [self.conjugate(n * j) for j in range(1, self.count)]
        others, norm = reduce(mul, (f(a.value) for f in conjugates)), self.element.array(b, "norm")
        norm.value = a.value * others.named("others")
        b.step("The norm lies in the field below, so its first coefficient is all of it.")
        self.below.inverse()(*[self.below.element.at(norm)] * 2)
        r.value = others * norm.value
