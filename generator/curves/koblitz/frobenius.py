"""The Frobenius map tau on the points of a Koblitz curve: it squares each coordinate."""

from ...choices import AUTO, Choice, on_koblitz
from ...formulas import coordinates
from ...ir.builder import Builder
from ...ir.elements import Place, Point
from ...ir.nodes import Function
from ...passes.routine import family, routine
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
        p, n = self.points(system).output(b, "p"), b.argument("n", secret=False)
        with b.loop(n):
            self._map(p, p.value, getattr(self.field, kernel))
        self._restore(p)

    @family
    def jump(self, b: Builder, system: str, power: int, timing: str) -> None:
        """r[i] = tau^{1}(p[i]) for i < n, by multi-squaring."""
        if timing:
            b.variable_time()
        r, p = self.points(system).output(b, count=0), self.points(system).inputs(b, "p")
        with b.loop(b.argument("n", secret=False)) as i:
            self._map(r.item(i), p[i], self.field.frobenius(power, bool(timing)))
            self._restore(r.item(i))

    def interleaving_cycles(self, system: str, entries: int, ways: int, span: int) -> float:
        """The rough cost of the Frobenius maps in a loop over `span` powers, with `ways` tables."""
        field, mapped = self.field, len(coordinates(system).names)
        if system == COMPLETE:
            mapped -= 1  # T is not mapped
        tables = field.run_cycles(span // ways, (ways - 1) * entries * mapped) if ways > 1 else 0
        return tables + 3 * -(-span // ways) * field.cycles(field.sqr)

    def _map(self, r: Place, p: Point, kernel: Function) -> None:
        """Maps each coordinate but T, which `_restore` recomputes more cheaply by one product."""
        for i, place in enumerate(r.parts[: -1 if p.type == self.point else None]):
            place.value = kernel(p[i])

    def _restore(self, p: Place) -> None:
        if p.type == self.point:
            p.parts[-1].value = self.law("complete_restore", "T3")(p.value)
