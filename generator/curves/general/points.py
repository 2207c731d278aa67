"""Chooses the scalar multiplications of a binary curve that is not a Koblitz curve."""

from functools import cached_property

from ...choices import Choice, Site, on_general, on_gls
from ...fields.binary.field import BinaryField
from ...fields.layout import Layout
from ...ir.builder import Builder
from ...ir.nodes import Function
from ...passes.routine import family
from ..binary_encoding import BinaryEncoding
from ..doubling import Doubling
from ..gls.crrl import Crrl, has_crrl_bytes
from ..group import Group
from ..horner import Horner
from ..window import Window
from .chains import BASES, Chains
from .halving import SPLIT, Naf
from .ladder import DealtLadder, Ladder
from .public import AFFINE, Public

LADDER_LANES = 4  # a step has so many products ready at once


def _packs(site: Site) -> bool:
    """Whether the ladder can use lanes. A normal basis cannot: its products work on memory."""
    return on_general(site) and site.target.lanes > 1 and not site.spec.normal


def _usual_method(site: Site) -> str:
    if on_gls(site):
        return "gls"
    return "ladder-lanes" if _packs(site) and site.target.lanes >= 4 else "ladder"


METHOD = Choice(
    "method",
    "the constant-time kP",
    {
        "ladder": on_general,
        "ladder-lanes": _packs,
        "window": on_general,
        "gls": on_gls,
    },
    _usual_method,
)
GENERAL_CHOICES = METHOD, SPLIT, BASES


class General(Doubling[Group]):
    group_type, encoding_type = Group, BinaryEncoding

    def mul(self, loop: str = "regular") -> Function:
        if loop == "regular":
            return self._single
        if loop in ("naf", "two-sided", "halving"):
            return self._naf(loop).naf
        return self.mul_vartime(loop)

    def mul_lanes(self) -> Function:
        if self.decisions[METHOD] == "window":
            return Window(self.horner).window
        return Ladder(self.wide, self.context.curve).ladder

    def entries(self) -> dict[str, Function]:
        if not has_crrl_bytes(self.decisions.site.spec):
            return super().entries()
        return super().entries() | Crrl(self.narrow, self.elements).entries()

    def half(self) -> Function:
        return self._naf("two-sided").half

    def subgroup_test(self) -> Function:
        return self.fixed.in_subgroup

    @family
    def mul_vartime(self, b: Builder, method: str) -> None:
        """r = kP, by a {0} chain (see Al Musa and Xu, 2017)."""
        b.variable_time()
        point = self.narrow.point
        r, k, p = point.output(b), self.context.scalar(b, "k"), point.input(b, "p")
        named = self.decisions[BASES] if method in ("mbnaf", "tree") else "2-3"
        chains = Chains(8 * self.context.curve.scalar_bytes, tuple(map(int, named.split("-"))))
        links = b.local("links", chains.capacity)
        chains.finder(method)(links, k)
        run = self._public.run(AFFINE, 2, chains.bases[-1])
        r.value = run(self._public.affine(r, p), links, chains.capacity)

    @cached_property
    def _single(self) -> Function:
        method, target = self.decisions[METHOD], self.wide.layout.target
        if method == "window":
            return Window(Horner(self.context, self.narrow)).window
        if method == "ladder":
            return Ladder(self.narrow, self.context.curve).ladder
        lanes, packed = self.wide.field, self.context.packed
        assert packed and isinstance(lanes, BinaryField)
        if lanes.lanes > LADDER_LANES:
            # Each lane has room for two words, which halves the products. A ring gains nothing.
            assert isinstance(self.narrow.field, BinaryField)
            lanes = self.narrow.field.in_layout(Layout(target, LADDER_LANES, 2))
        return DealtLadder(self.narrow, self.context.curve, lanes, packed).ladder

    @cached_property
    def _public(self) -> Public:
        return Public(self.narrow)

    def _naf(self, loop: str) -> Naf:
        if loop == "two-sided":
            share = int(self.decisions[SPLIT])
        else:
            share = 100 if loop == "halving" else 0
        return self.once(Naf, self.context, self._public, self.elements, share)
