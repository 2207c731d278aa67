"""The arithmetic of GF(2^m) in a Gaussian normal basis.

Constants are still given in the polynomial basis.
"""

from __future__ import annotations

from functools import cached_property
from math import inf

from ...algebra import linear, normal
from ...choices import AUTO, Choice, Condition, Decisions, Site, always
from ...ir.builder import Builder
from ...ir.nodes import Function, Ref, Value
from ...passes.routine import family, routine
from ..binary.basis import Basis
from ..binary.field import BinaryField
from ..binary.poly import ones, parity
from ..layout import Layout
from .ring import LONGEST, Ring
from .rotations import Rotations


def _periods(site: Site) -> normal.Periods:
    assert site.spec.normal
    return normal.periods(site.spec.field.degree, site.spec.normal.type)


def _even_type(site: Site) -> bool:
    return _periods(site).kind % 2 == 0


def _odd_degree(site: Site) -> bool:
    return site.spec.field.degree % 2 == 1


_ALGORITHMS: dict[int, Condition] = {
    1: always,
    **dict.fromkeys((2, 5), _even_type),
    **dict.fromkeys((3, 4, 6, 7), _odd_degree),
    8: lambda site: _periods(site).kind == 1,
}
MULTIPLY = Choice(
    "multiply",
    "how a product is made in a normal basis; the algorithms are those of Dahab and others",
    {
        AUTO: always,
        **{f"algorithm-{n}": _ALGORITHMS[n] for n in sorted(_ALGORITHMS)},
        "ring": lambda site: _periods(site).p < LONGEST,
        "ring-half": lambda site: _even_type(site) and _periods(site).p < LONGEST,
        "convert": always,
    },
)


class NormalField(BinaryField):
    prefix, basis_kind = "gn", "normal"

    def __init__(
        self, decisions: Decisions, layout: Layout, narrow: BinaryField, wide: BinaryField
    ) -> None:
        """`narrow` and `wide` are the same field in its polynomial basis."""
        super().__init__(decisions, layout, wide.layout)
        basis = decisions.site.spec.normal
        assert basis
        self.basis, self.periods = (
            Basis(decisions.site.spec.binary, basis),
            _periods(decisions.site),
        )
        self.converter, self.converters = narrow if layout.lanes == 1 else wide, wide
        self.trace_mask = ones(self.degree)

    def held(self, value: int) -> int:
        return linear.apply(self.basis.from_standard, value)

    def scale(self, factor: int) -> None:
        return None

    def product(self, x: list[Value], y: list[Value]) -> list[Value]:
        """Stores the operands and calls the kernel, as these products work only on memory."""
        b = x[0].builder
        left, right = (self.element.array(b, name) for name in ("left", "right"))
        self.write(b, left, x)
        if x is y:
            b.call(self.sqr, left, left)
        else:
            self.write(b, right, y)
            b.call(self.mul, left, left, right)
        return self.read(b, left)

    def frobenius(self, power: int, public: bool = False) -> Function:
        return self.rotate(power % self.degree) if power % self.degree else self.copy

    def frobenius_cycles(self, power: int) -> float:
        return self._sqr_cycles

    def run_cycles(self, power: int, count: int) -> float:
        return count * self._sqr_cycles

    def inverse(self, public: bool = False) -> Function:
        return self.inv("")

    sqr = cached_property(lambda self: self.frobenius(1))
    sqrt = cached_property(lambda self: self.frobenius(-1))
    solve_vartime = cached_property(lambda self: self.solve)
    mul = cached_property(lambda self: self._product)
    is_lazy = False  # there is no reduction to share

    @family
    def rotate(self, b: Builder, power: int) -> None:
        """r = a^(2^{0}), which is a rotation."""
        r, a = self.claiming(b, "frobenius", "a", power)
        x = self.load(b, a)
        (x >> power ^ x.low(power) << self.degree - power).store(r, self.words)

    @routine
    def solve(self, b: Builder) -> None:
        """r^2 + r = a, and r's encoding ends in 0, provided that a has trace 0."""
        r, a = self.claiming(b, "solve", "a")
        b.step("Each coefficient of one root is a running sum of those of a.")
        root = self.load(b, a).low(self.degree - 1)
        for i in range((self.degree - 1).bit_length()):
            root ^= root >> (1 << i)
        root.store(r, self.words)
        other = parity(b, r, self.basis.constant_term).bit_mask()
        one = self.layout.constant(b, self.held(1), self.words)
        self.write(
            b, r, [word ^ other & full for word, full in zip(self.read(b, r), one, strict=True)]
        )

    @property
    def _product(self) -> Function:
        return self.by_conversion if self.multiplier == "convert" else self.direct

    @routine
    def direct(self, b: Builder) -> None:
        """r = a*b, by {self.multiplier}."""
        self._method(self.multiplier)(*self.claiming(b, "mul", "ab"))

    @cached_property
    def multiplier(self) -> str:
        if self.lanes > 1:
            return "convert"
        kind = self.periods.kind
        # Only these are priced: each does less work than its variants, which are slow to build.
        rivals = "convert", *(("ring", "algorithm-1") if kind % 2 else ("ring-half", "algorithm-5"))

        def cost(option: str) -> float:
            return self.cycles(self._method(option)) if option in rivals else inf

        return self.decisions.cheapest(MULTIPLY, "normal products", cost)

    @routine
    def by_conversion(self, b: Builder) -> None:
        """r = a*b, through the polynomial basis."""
        # Its product in the polynomial basis has a claim of its own, which a basis can check.
        r, x, y = self.claiming(b, "converted mul", "ab")
        field, wide = self.converter, self.converters
        u, v = (field.element.array(b, f"{name}_converted") for name in "ab")
        if field is not wide and wide.matrices.by_blocks:
            b.step("The matrix serves every lane at once, so both factors share one pass.")
            both, shared = (
                wide.element.array(b, "both"),
                (wide.layout.load_shared(b, f, self.words) for f in (x, y)),
            )
            wide.write(b, both, [i.apply("unpack_low", j) for i, j in zip(*shared, strict=True)])
            self._to_polynomial(wide, both, both)
            for lane, factor in enumerate((u, v)):
                wide.layout.extract(self.words, lane)(factor, both)
        else:
            self._to_polynomial(field, u, x)
            self._to_polynomial(field, v, y)
        field.mul(u, u, v)
        field.matrices.apply(r, u, "from_standard", self.basis.from_standard)

    def _to_polynomial(self, field: BinaryField, r: Ref, a: Ref) -> None:
        field.matrices.apply(r, a, "to_standard", self.basis.to_standard)

    def _method(self, option: str) -> Function:
        if option == "convert":
            return self.by_conversion
        if option.startswith("ring"):
            return self._ring.whole if option == "ring" else self._ring.halves
        rotations, algorithm = self._rotations, int(option[-1])
        if algorithm == 3:
            return rotations.by_differences
        return (rotations.by_symmetry if algorithm in (4, 7) else rotations.by_rows)(algorithm)

    @cached_property
    def _ring(self) -> Ring:
        return Ring(self.converter.layout, self.periods)

    @cached_property
    def _rotations(self) -> Rotations:
        return Rotations(self.layout, self.periods)
