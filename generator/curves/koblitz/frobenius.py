"""A group with the Frobenius map tau, which squares each coordinate."""

from ...choices import AUTO, Choice, on_koblitz
from ...formulas import coordinates
from ...ir.builder import Builder
from ...ir.nodes import Function, Ref
from ...ir.routine import family, routine
from ..group import COMPLETE, Group

INTERLEAVE = Choice(
    "interleave",
    "how many tables, related by multi-squaring, share each Frobenius map of a loop",
    dict.fromkeys((AUTO, "1", "2", "3", "4"), on_koblitz),
)


class FrobeniusGroup(Group):
    before_shift = "X3_S3_Z3"

    @routine
    def tau(self, b: Builder) -> None:
        """r = tau(p)."""
        self.each_coordinate(b, self.field.sqr)

    @property
    def shift(self) -> Function:
        return self.run("sqr", COMPLETE)

    @family
    def run(self, b: Builder, kernel: str, system: str) -> None:
        """Applies {0} to p's coordinates n times. Squaring is tau, and the root its inverse."""
        p, n = b.output("p", self.size_in(system)), b.argument("n", secret=False)
        with b.loop(n):
            for part in self._independent(p, system):
                getattr(self.field, kernel)(part, part)
        self._restore(p, system)

    @family
    def jump(self, b: Builder, system: str, power: int, timing: str) -> None:
        """r[i] = tau^{1}(p[i]) for i < n, by multi-squaring."""
        r, p, n = b.output("r"), b.input("p"), b.argument("n", secret=False)
        size = self.size_in(system)
        with b.loop(n * size, step=size) as at:
            places = (self._independent(point + at, system) for point in (r, p))
            for to, origin in zip(*places, strict=True):
                self.field.frobenius(power, bool(timing))(to, origin)
            self._restore(r + at, system)

    def interleaving_cycles(self, system: str, entries: int, ways: int, span: int) -> float:
        """Roughly, the Frobenius maps of a loop over `span` powers of tau, cut `ways` ways."""
        field, mapped = self.field, len(coordinates(system).names) - (system == COMPLETE)
        tables = (ways - 1) * entries * mapped * field.frobenius_cycles(span // ways)
        return tables + 3 * -(-span // ways) * field.cycles(field.sqr)

    def _independent(self, p: Ref, system: str) -> list[Ref]:
        """T is left out: one product restores it for less than mapping it costs."""
        return self.parts(p, system)[: -1 if system == COMPLETE else None]

    def _restore(self, p: Ref, system: str) -> None:
        if system == COMPLETE:
            self.law("complete_restore", "T3")(self.parts(p)[-1], p)
