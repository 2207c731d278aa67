"""Chooses the scalar multiplications of a curve in odd characteristic, and its subgroup test."""

from functools import cached_property

from ...algebra.phi import Lattice
from ...choices import Choice, Site, on_curves
from ...fields.extension.field import ExtensionField
from ...fields.field import LAZY
from ...ir.builder import Builder
from ...ir.nodes import Function
from ...passes.routine import routine
from ...spec.model import OddCurve, Spec
from ..context import order_table
from ..doubling import Doubling
from ..fixed_base import BASE_TABLE
from ..horner import WINDOW, Horner
from ..phi_digits import PhiRecoder
from ..window import Window
from .cyclic import Cyclic
from .encoding import OddEncoding
from .group import ProjectiveGroup


def lattice_of(spec: Spec) -> Lattice | None:
    """The lattice that writes scalars in base phi, or None if the curve does not allow it."""
    if not isinstance(curve := spec.curve, OddCurve) or curve.trace is None:
        return None
    lattice = Lattice(spec.field.characteristic, curve.trace, spec.field.degree)
    return lattice if lattice.serves(curve.order) else None


def _has_phi(site: Site) -> bool:
    return lattice_of(site.spec) is not None


def _is_cyclic(site: Site) -> bool:
    lattice = None if site.spec.field.tower else lattice_of(site.spec)
    return lattice is not None and lattice.rank == lattice.degree - 1


METHOD = Choice(
    "method",
    "the constant-time kP",
    {"window": on_curves, "base-phi": _has_phi},
    lambda site: "base-phi" if _has_phi(site) else "window",
)
VARTIME = Choice(
    "vartime",
    "the loop for public scalars; `regular` is the constant-time one",
    {"regular": on_curves, "base-phi": _is_cyclic, "cyclic": _is_cyclic},
    lambda site: "cyclic" if _is_cyclic(site) else "regular",
)
ODD_CHOICES = LAZY, WINDOW, BASE_TABLE, METHOD, VARTIME


class Odd(Doubling[ProjectiveGroup]):
    group_type, encoding_type = ProjectiveGroup, OddEncoding

    @property
    def public_loop(self) -> str:
        return self.decisions[VARTIME]

    def mul(self, loop: str = "regular") -> Function:
        if loop == "regular":
            return self.once(self._window, self.narrow, self.decisions[METHOD]).window
        field = self.narrow.field
        assert self._lattice and isinstance(field, ExtensionField)
        return self.once(Cyclic, self.context, field, self._lattice, loop == "base-phi").mul

    def mul_lanes(self) -> Function:
        return self.once(self._window, self.wide, self.decisions[METHOD]).window

    def subgroup_test(self) -> Function:
        return self.in_subgroup

    @routine
    def in_subgroup(self, b: Builder) -> None:
        """Returns a mask: whether what sends the subgroup alone to the identity sends p there."""
        group, lattice, order = self.narrow, self._lattice, self.context.curve.order
        p, total = group.point.input(b, "p"), group.point.array(b, "total")
        if lattice and _is_cyclic(self.decisions.site) and lattice.norm == order:
            b.step("That is the sum of the conjugates.")
            total.value = p
            with b.loop(lattice.rank):
                total.value = group.add(group.phi(total.value), p)
        else:
            total.value = self.once(self._window, group, "window").window(order_table(order), p)
        b.step("Outside the subgroup an addition can fail; Y is then 0 from there on.")
        _, y, z = total.value
        b.returns(z.vanishes() & (y.vanishes() ^ -1))

    def _window(self, group: ProjectiveGroup, method: str) -> Window:
        if method == "window":
            return Window(Horner(self.context, group))
        assert self._lattice
        sizes = int(self.decisions[WINDOW]), group.layout.target.limb_bits
        recoder = self.once(PhiRecoder, self.context.curve, self._lattice, *sizes)
        return Window(Horner(self.context, group, recoder), self._lattice.rank, group.phi)

    @cached_property
    def _lattice(self) -> Lattice | None:
        return lattice_of(self.decisions.site.spec)
