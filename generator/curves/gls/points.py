"""Scalar multiplication on a GLS curve, where k = k0 + k1 psi halves the doublings."""

from functools import cached_property

from ...algebra.gls import Endomorphism, endomorphism
from ...choices import on_gls
from ...ir.builder import Builder
from ...ir.nodes import Function
from ...passes.routine import routine
from ..general.points import METHOD, General
from ..group import COMPLETE, Group
from ..horner import Horner, Stream
from ..phi_digits import PhiRecoder
from ..window import Window

FEWEST_LANES = 4  # for which a scalar is worth cutting into segments


class GlsGroup(Group):
    hot = "complete_add", "complete_add_affine"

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

    @routine
    def doublings(self, b: Builder) -> None:
        """p = 2^n p."""
        p, n = self.point.output(b, "p"), b.argument("n", secret=False)
        run, b.function.flat = self.points("extended").array(b, "run"), True
        run.value = run.type.pack(*self.computed(b, "extended_from_complete", [p.value]))
        with b.loop(n):
            run.value = run.type.pack(*self.computed(b, "extended_double", [run.value]))
        p.value = p.type.pack(*self.computed(b, "extended_to_complete", [run.value]))


class Gls(General):
    group_type = GlsGroup
    narrow: GlsGroup
    wide: GlsGroup

    def mul_lanes(self) -> Function:
        return self._window(self.wide) if self._splits else super().mul_lanes()

    @routine
    def mul_by_segments(self, b: Builder) -> None:
        """r = kP. Each lane sums a segment of k0 and of k1, which leaves few additions to make."""
        narrow, wide, lanes = self.narrow, self.wide, self.wide.lanes
        r, k, p = narrow.point.output(b), self.context.scalar(b, "k"), narrow.point.input(b, "p")
        horner = Horner(self.context, wide, self._recoder)
        steps, count = -(-self._recoder.rows // lanes), max(1 << horner.width - 2, lanes)
        digits, registers = horner.digits(b, k, steps, 2 * lanes), count // lanes
        odd, twice = narrow.point.array(b, "odd", count), narrow.law("complete_double")(p)
        odd[0] = p
        with b.loop(count - 1) as i:
            odd[i + 1] = narrow.add(odd[i], twice)
        entries = wide.point.array(b, "entries", 2 * registers)
        with b.loop(registers) as i:
            entries[i] = wide.point.made_by(wide.layout.gather(wide.words), odd.item(i * lanes))
            entries[i + registers] = wide.psi(entries[i])
        streams = [
            Stream(COMPLETE, entries.item(j * registers), digits + j * steps * lanes, steps, 0)
            for j in range(2)
        ]
        horner.sum(b, segments := wide.point.array(b, "segments"), streams)
        sums, total = narrow.point.array(b, "sums", lanes), narrow.point.array(b, "total")
        wide.layout.scatter(wide.words)(sums, segments.value)
        total.value = sums[lanes - 1]
        with b.loop(lanes - 1) as i:
            narrow.shift(total, steps * (horner.width - 1))
            total.value = narrow.add(total.value, sums[lanes - 2 - i])
        r.value = total.value

    @cached_property
    def _single(self) -> Function:
        if not self._splits:
            return super()._single
        return (
            self.mul_by_segments if self.wide.lanes >= FEWEST_LANES else self._window(self.narrow)
        )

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
