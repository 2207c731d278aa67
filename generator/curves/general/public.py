"""Variable-time point arithmetic in lambda-projective coordinates, and the loop over a chain.

The identity is any tuple with Z = 0. A chain is an array of links, the last applied first; a link
is 256 digit + base, and makes the total base*total + digit*P. A base of 0 leaves the total alone.
"""

from ...ir.builder import Builder
from ...ir.elements import Place, Point
from ...ir.nodes import Value
from ...passes.routine import Routines, family, routine
from ..fixed_scalars import MULTIPLES
from ..group import Group

LAMBDA, AFFINE = "lambda", "lambda_affine"


def link(base: Value | int, digit: Value) -> Value:
    return (digit << 8) + base


def digit_of(link: Value) -> Value:
    return link.sar(8)


class Public(Routines):
    vartime = True

    def __init__(self, group: Group) -> None:
        super().__init__("ec_{}")
        self.group, self.point = group, group.points(LAMBDA)

    def identities(self, b: Builder, name: str, count: int = 1) -> Place:
        points = self.point.array(b, name, count)
        with b.loop(count) as i:
            points[i] = self.point.constant(b, 0, 0, 0)
        return points

    def affine(self, r: Place, p: Point) -> Point:
        """p in affine form. If p is the identity, the C function sets r to it and returns."""
        b, group = p.builder, self.group
        with b.when(p[-1].vanishes()):
            r.value = group.identity(b)
            b.returns()
        point: Point = group.law("lambda_normalise")(p, group.field.inverse(public=True)(p[-1]))
        return point.named("affine")

    @family
    def accumulate(self, b: Builder, system: str) -> None:
        """p += q, for any two points."""
        group, mixed = self.group, system == AFFINE
        p, given = self.point.output(b, "p"), group.points(system).inputs(b, "q", 1)

        def q() -> Point:
            point: Point = group.law("lambda_lift")(given.value) if mixed else given.value
            return point

        with b.when(p.value[-1].vanishes()):
            p.value = q()
            b.returns()
        if not mixed:
            with b.when(given.value[-1].vanishes()):
                b.returns()
        p.value = group.law("lambda_add_affine" if mixed else "lambda_add")(p.value, given.value)
        b.step("Opposite points leave Z = 0, rightly. Equal ones leave L = 0 too.")
        _, l, z = p.value
        with b.when(z.vanishes() & l.vanishes()):
            p.value = group.law("lambda_double")(q())

    @routine
    def to_complete(self, b: Builder) -> None:
        """r = p."""
        r, p = self.group.point.output(b), self.point.input(b, "p")
        is_identity = p[-1].vanishes()
        r.value = self.group.law("lambda_to_complete")(p)
        with b.when(is_identity):
            r.value = self.group.identity(b)

    @family
    def run(self, b: Builder, system: str, count: int, most: int) -> None:
        """r = a chain's multiple of p. Digits are odd and below {1} in size; bases go to {2}."""
        group, half = self.group, count // 2
        r, p = group.point.output(b), group.points(system).input(b, "p")
        links, n = b.input("links"), b.argument("n", secret=False)
        entries, total = p.type.array(b, "entries", count), self.identities(b, "total")
        entries[half] = p
        if count > 2:
            twice = group.law("lambda_double")(p).named("twice")
            with b.loop(count - 1, half) as i:
                entries[i + 1] = entries[i]
                self.accumulate(LAMBDA)(entries.item(i + 1), twice)
        with b.loop(half) as i:
            entries[half - 1 - i] = group.negate(entries[i + half])
        with b.loop(n) as i:
            current = b.load(links + (n - 1 - i))
            for base in (base for base in MULTIPLES if base <= most):
                with b.when((current & 255).equals(base)):
                    total.value = group.law(f"lambda_{MULTIPLES[base]}")(total.value)
            with b.when(digit := digit_of(current)):
                self.accumulate(system)(total, entries[(digit + count) >> 1])
        r.value = self.to_complete(total.value)
