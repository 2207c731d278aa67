"""Chooses the scalar multiplications of a Koblitz curve, and its subgroup test."""

from functools import cached_property

from ...algebra import tau
from ...algebra.digits import Expansion
from ...ir.builder import Builder
from ...ir.nodes import Function, table
from ...passes.routine import routine
from ..binary_encoding import BinaryEncoding
from ..points import Points
from .frobenius import INTERLEAVE, FrobeniusGroup
from .multiples import ALPHA, Multiples
from .naf import COORDINATES, Naf
from .recoding import Recoder
from .regular import Regular

KOBLITZ_CHOICES = INTERLEAVE, ALPHA, COORDINATES
SIDES = {"naf": 1, "two-sided": 2}


class Koblitz(Points[FrobeniusGroup]):
    group_type, encoding_type = FrobeniusGroup, BinaryEncoding

    def recoder(self, width: int, regular: bool = True) -> Recoder:
        context, limb_bits = self.context, self.decisions.site.target.limb_bits
        return self.once(Recoder, context.curve, context.degree, width, regular, limb_bits)

    def mul(self, loop: str = "regular") -> Function:
        return self._loop(loop).mul("")

    def mul_add(self, loop: str) -> Function:
        return self._loop(loop).mul("add")

    def mul_lanes(self) -> Function:
        return self._regular.mul_lanes

    def half(self) -> Function:
        # Halves cannot start again together, so they keep to formulas that have no exceptions.
        return self._naf("complete", 2).half

    def subgroup_test(self) -> Function:
        return self.in_subgroup

    def parts(self) -> dict[str, Function]:
        regular = self._regular
        return {
            "recoding": self.horner.recoder.digits(regular.steps * regular.lanes),
            "table": regular.tables,
            "loop": regular.segments(""),
            "fold": regular.fold,
        }

    @routine
    def in_subgroup(self, b: Builder) -> None:
        """Returns a mask: whether delta p is the identity, which is so in the subgroup alone."""
        group, mu = self.narrow, tau.trace_of(self.narrow.a)
        p, total = group.point.input(b, "p"), group.point.array(b, "total")
        signed = group.point.array(b, "both_signs", 2)
        delta = tau.annihilator(mu, self.context.degree, self.context.curve.order)
        residues = list(Expansion(mu, 2, regular=False).residues(delta))
        digits = table("delta", tuple(reversed(residues)), "The NAF of delta, modulo 4.", 8)
        signed[0], signed[1], total.value = p, group.negate(p), group.identity(b)
        with b.loop(len(residues)) as i:
            total.value = group.tau(total.value)
            digit = b.load(digits + i)
            with b.when(digit & 1):
                total.value = group.add(total.value, signed[digit >> 1])
        b.step("Outside the subgroup an addition can fail; S is then 0 from there on.")
        x, s, *_ = total.value
        b.returns(x.vanishes() & (s.vanishes() ^ -1))

    def _loop(self, loop: str) -> Regular | Naf:
        return (
            self._naf(self.decisions[COORDINATES], SIDES[loop]) if loop in SIDES else self._regular
        )

    def _naf(self, system: str, sides: int) -> Naf:
        multiples = self.once(Multiples, self.narrow)
        return self.once(Naf, self._regular, multiples, self.batches, system, sides)

    @cached_property
    def _regular(self) -> Regular:
        return Regular(self.context, self.horner, self.once(Multiples, self.wide), self.fold)
