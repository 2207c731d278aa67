"""Assembles the scalar loops of a GLS curve, where k = k0 + k1 psi halves the doublings."""

from functools import cached_property

from ...algebra.gls import Endomorphism, endomorphism
from ...choices import on_gls
from ...ir.builder import Builder
from ...ir.nodes import Function
from ...passes.routine import routine
from ..general.points import METHOD, General
from ..group import COMPLETE, Group
from ..horner import Horner
from ..phi_digits import PhiRecoder
from ..window import Window

FEWEST_LANES = 4  # for which the sums of pairs of entries are worth making side by side


class GlsGroup(Group):
    @cached_property
    def endomorphism(self) -> Endomorphism:
        spec = self.decisions.site.spec
        assert spec.curve and on_gls(self.decisions.site)
        curve = self.field.basis.curve(spec.curve)  # type: ignore[attr-defined]
        return endomorphism(
            spec.working_modulus, curve.a, curve.b, curve.order, (curve.gx, curve.gy)
        )

    @routine
    def psi(self, b: Builder) -> None:
        """r = psi(p): each coordinate's conjugate, and a multiple of T added to S."""
        r, field, shear = self.point.output(b), self.field, self.endomorphism.shear
        conjugate = field.frobenius(self.decisions.site.spec.field.degree // 2)
        x, s, z, t = map(conjugate, self.point.input(b, "p"))
        r.value = self.point.pack(x, s + t * field.combine("^", shear, 2), z, t)


class Gls(General):
    group_type = GlsGroup
    narrow: GlsGroup
    wide: GlsGroup

    def mul_lanes(self) -> Function:
        return self._window(self.wide) if self._splits else super().mul_lanes()

    @routine
    def mul_by_pairs(self, b: Builder) -> None:
        """r = kP. The lanes add up each row's two entries, so that the loop adds once a row."""
        narrow, wide, lanes = self.narrow, self.wide, self.wide.lanes
        r, k, p = narrow.point.output(b), self.context.scalar(b, "k"), narrow.point.input(b, "p")
        width, rows = self._recoder.width, self._recoder.rows
        count, padded = 1 << width - 2, rows + -rows % lanes
        digits = b.local("digits", rows + padded)
        self._recoder.digits()(digits, k)
        with b.loop(rows + padded, 2 * rows) as i:
            b.store(digits + i, b.const(1))
        odd, twice = (
            narrow.point.array(b, "odd", max(count, lanes)),
            narrow.law("complete_double")(p),
        )
        odd[0] = p
        with b.loop(max(count, lanes) - 1) as i:
            odd[i + 1] = narrow.add(odd[i], twice)
        entries = wide.point.array(b, "entries", registers := -(-count // lanes))
        with b.loop(registers) as i:
            entries[i] = wide.point.made_by(wide.layout.gather(wide.words), odd.item(i * lanes))
        sums, lookup = narrow.point.array(b, "sums", padded), wide.lookup(COMPLETE, width, 0)
        with b.loop(padded, step=lanes) as i:
            first, second = (lookup(entries, digits + at + i) for at in (0, rows))
            wide.layout.scatter(wide.words)(sums.item(i), wide.add(first, wide.psi(second)))
        total = narrow.point.array(b, "total")
        total.value = sums[rows - 1]
        with b.loop(rows - 1) as i:
            narrow.shift(total, width - 1)
            total.value = narrow.add(total.value, sums[rows - 2 - i])
        r.value = total.value

    @cached_property
    def _single(self) -> Function:
        if not self._splits:
            return super()._single
        return self.mul_by_pairs if self.wide.lanes >= FEWEST_LANES else self._window(self.narrow)

    @property
    def _splits(self) -> bool:
        return self.decisions[METHOD] == "gls"

    def _window(self, group: GlsGroup) -> Function:
        return self.once(self._runs, group).window

    def _runs(self, group: GlsGroup) -> Window:
        return Window(Horner(self.context, group, self._recoder), 2, group.psi)

    @cached_property
    def _recoder(self) -> PhiRecoder:
        sizes = self.horner.width, self.decisions.site.target.limb_bits
        return self.once(PhiRecoder, self.context.curve, self.narrow.endomorphism.lattice, *sizes)
