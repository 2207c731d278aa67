"""The point operations that every curve has. A family of curves supplies the scalar loops."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, Generic, TypeVar

from ..arrays.inversion import Inversion
from ..choices import Choice, Decisions, Site, on_curves, on_general, on_gls
from ..fields.field import LAZY, Field
from ..ir.builder import Builder
from ..ir.nodes import Function, Value
from ..passes.routine import Routines, routine
from .base import BasePoint
from .context import Context, Recoding
from .encoding import Encoding
from .fixed_base import BASE_TABLE, FixedBase
from .fixed_scalars import FixedScalars
from .fold import Fold
from .group import Group
from .horner import WINDOW, Horner
from .packed import Packed


def can_halve(site: Site) -> bool:
    return on_general(site) and site.spec.curve is not None and site.spec.curve.cofactor in (2, 4)


def _has_two_sides(site: Site) -> bool:
    return on_curves(site) and (not on_general(site) or can_halve(site))


VARTIME = Choice(
    "vartime",
    "the loop for public scalars; `regular` is the constant-time one",
    {
        **dict.fromkeys(("regular", "naf"), on_curves),
        "two-sided": _has_two_sides,
        "halving": can_halve,
        **dict.fromkeys(("greedy", "ternary", "mbnaf", "tree"), on_general),
    },
    # A NAF cannot use lanes. It outruns two of them, but not four, nor half as many doublings.
    lambda site: "regular" if site.target.lanes >= 4 or on_gls(site) else "naf",
)
NAF_WINDOW = Choice(
    "naf-window",
    "the width of the NAF of a public scalar",
    dict.fromkeys(map(str, range(2, 9)), on_curves),
    lambda site: "5",
    needs=(("vartime", "naf"),),
)
THREADS = Choice(
    "threads",
    "whether the output has the two-thread kP, which needs pthreads",
    {"off": on_curves, "on": _has_two_sides},
    lambda site: "off",
    tunable=False,
)
CURVE_CHOICES = LAZY, WINDOW, BASE_TABLE, VARTIME, NAF_WINDOW, THREADS

G = TypeVar("G", bound=Group)


class Points(Routines, ABC, Generic[G]):
    group_type: type[G]
    encoding_type: type[Encoding[Any]]

    def __init__(
        self, decisions: Decisions, base: BasePoint, elements: Any, batches: Inversion, wide: Field
    ) -> None:
        """`elements` are of the kind that the encoding takes. The loops compute in `wide`."""
        super().__init__("ec_{}")
        self.decisions, self.elements, self.batches = decisions, elements, batches
        groups = {f: self.group_type(f, base.affine.constants) for f in (batches.narrow, wide)}
        curve, self.narrow, self.wide = base.curve, groups[batches.narrow], groups[wide]
        self.once = decisions.once  # so that each routine is built and emitted once
        packed = Packed(self.narrow, wide) if wide.lanes > 1 and wide.can_deal else None
        self.context = Context(decisions, curve, base, self.narrow, self.wide, packed, self.recoder)
        self.fold, self.fixed = Fold(self.context), FixedScalars(self.narrow, curve)
        self.encoding = self.encoding_type(
            self.context, elements, batches, self.fixed, self.subgroup_test
        )

    @cached_property
    def horner(self) -> Horner:
        return Horner(self.context, self.wide)

    @cached_property
    def mul_base(self) -> Function:
        return FixedBase(self.context, self.horner, self.fold).mul_base

    @property
    def public_loop(self) -> str:
        return self.decisions[VARTIME]

    @abstractmethod
    def recoder(self, width: int) -> Recoding: ...

    @abstractmethod
    def mul(self, loop: str = "regular") -> Function:
        """r = kP."""

    @abstractmethod
    def mul_add(self, loop: str) -> Function:
        """r = kG + lP."""

    @abstractmethod
    def mul_lanes(self) -> Function:
        """r[i] = k[i] P[i], for as many as there are lanes."""

    def half(self) -> Function:
        """One side of the two-sided loop, where `THREADS` says that there is one."""
        raise NotImplementedError

    @abstractmethod
    def subgroup_test(self) -> Function:
        """Returns a mask: whether a point is in the subgroup. Used where traces cannot tell."""

    def parts(self) -> dict[str, Function]:
        """The steps of the constant-time kP, where it has several."""
        return {}

    def entries(self) -> dict[str, Function]:
        encoding = self.encoding
        entries = {
            "point_from_bytes": encoding.from_bytes(""),
            "point_from_bytes_cleared": encoding.from_bytes("cleared"),
            "point_to_bytes": encoding.to_bytes,
            "point_to_bytes_batch": encoding.to_bytes_batch,
            "point_add": self.narrow.add,
            "point_neg": self.narrow.law("complete_negate"),
            "point_equal": self.equal,
            "point_mul": self.mul(),
            "point_mul_vartime": self.mul(self.public_loop),
            "point_mul_base": self.mul_base,
            "point_mul_add_vartime": self.mul_add(self.public_loop),
            "point_mul_batch": self.mul_batch,
        }
        if self.decisions[THREADS] == "on":
            entries["point_mul_half_vartime"] = self.half()
        return entries

    @routine
    def equal(self, b: Builder) -> None:
        """Returns 1 if p - q is the identity, whose last coordinate alone is 0."""
        p, q = (self.narrow.point.input(b, name) for name in "pq")
        b.returns(self.narrow.add(p, self.narrow.negate(q))[-1].vanishes() & 1)

    @routine
    def mul_batch(self, b: Builder) -> None:
        """r[i] = k[i] P[i]."""
        r, ks, ps = b.output("r"), b.input("ks", 0, 8), b.input("ps")
        n, words, lanes = b.argument("n", secret=False), self.wide.words, self.wide.lanes

        def each(function: Function, start: Value | int, stop: Value, step: int) -> None:
            with b.loop(stop, start, step) as i:
                function(r + i * words, ks + i * self.context.curve.scalar_bytes, ps + i * words)

        whole = n & -lanes if lanes > 1 else b.const(0)
        if lanes > 1:
            each(self.mul_lanes(), 0, whole, lanes)
        each(self.mul(), whole, n, 1)
