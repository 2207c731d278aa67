"""Lambda-projective arithmetic that branches on its exceptions, and chains run on it.

The identity is any tuple with Z = 0. A chain is an array of links, the last applied first; a link
is 256 digit + base, and makes the total base*total + digit*P. A base of 0 leaves the total alone.
"""

from ...ir.builder import Builder
from ...ir.nodes import Ref, Value
from ...ir.routine import Routines, family, routine
from ..fixed_scalars import MULTIPLES
from ..group import Group

LAMBDA, AFFINE = "lambda", "lambda_affine"


def link(base: Value | int, digit: Value) -> Value:
    return (digit << 8) + base


def digit_of(link: Value) -> Value:
    return link.sar(8)


class Public(Routines):
    def __init__(self, group: Group) -> None:
        super().__init__("ec_{}_vartime")
        self.group, self.field, self.size = group, group.field, group.size_in(LAMBDA)

    def new(self, b: Builder, name: str, count: int = 1) -> Ref:
        """So many identities."""
        points = self.group.new(b, name, count, LAMBDA)
        with b.loop(count * self.size, step=self.field.size) as at:
            self.field.constant(0)(points + at)
        return points

    def is_identity(self, b: Builder, p: Ref) -> Value:
        return self.field.is_zero(b, self.group.parts(p, LAMBDA)[-1])

    def affine(self, b: Builder, r: Ref, p: Ref) -> Ref:
        """P in affine form. For the identity, the function being built gives that and returns."""
        group, t = self.group, self.group.parts(p)[-1]
        with b.when(self.field.is_zero(b, t)):
            group.identity(r)
            b.returns()
        point, inverse = group.new(b, "affine", 1, AFFINE), self.field.new(b, "inverse")
        self.field.inverse(public=True)(inverse, t)
        group.law("lambda_normalise")(point, p, inverse)
        return point

    @family
    def accumulate(self, b: Builder, system: str) -> None:
        """p += q, for any two points."""
        group, mixed = self.group, system == AFFINE
        p, q = b.output("p", self.size), b.input("q", group.size_in(system))
        take = group.law("lambda_lift") if mixed else group.copy_in(LAMBDA)
        with b.when(self.is_identity(b, p)):
            take(p, q)
            b.returns()
        if not mixed:
            with b.when(self.is_identity(b, q)):
                b.returns()
        group.law("lambda_add_affine" if mixed else "lambda_add")(p, p, q)
        b.step("Opposite points leave Z = 0, rightly. Equal ones leave L = 0 too.")
        with b.when(self.is_identity(b, p) & self.field.is_zero(b, group.parts(p, LAMBDA)[1])):
            take(p, q)
            group.law("lambda_double")(p, p)

    @routine
    def to_complete(self, b: Builder) -> None:
        """r = p."""
        r, p = b.output("r", self.group.size), b.input("p", self.size)
        self.group.law("lambda_to_complete")(r, p)
        with b.when(self.is_identity(b, p)):
            self.group.identity(r)

    @family
    def run(self, b: Builder, system: str, count: int, most: int) -> None:
        """r = a chain's multiple of p. Digits are odd and below {1} in size; bases go to {2}."""
        group, size = self.group, self.group.size_in(system)
        r, p = b.output("r", group.size), b.input("p", size)
        links, n = b.input("links"), b.argument("n", secret=False)
        entries, total = group.new(b, "entries", count, system), self.new(b, "total")
        middle = entries + count // 2 * size
        group.copy_in(system)(middle, p)
        if count > 2:
            twice = group.new(b, "twice", 1, LAMBDA)
            group.law("lambda_double")(twice, p)
            with b.loop(count // 2 - 1) as i:
                group.copy_in(LAMBDA)(middle + (i + 1) * size, middle + i * size)
                self.accumulate(LAMBDA)(middle + (i + 1) * size, twice)
        with b.loop(count // 2) as i:
            group.law(f"{system}_negate")(entries + (count // 2 - 1 - i) * size, middle + i * size)
        with b.loop(n) as i:
            current = b.load(links + (n - 1 - i))
            for base in (base for base in MULTIPLES if base <= most):
                with b.when((current & 255).equals(base)):
                    group.law(f"lambda_{MULTIPLES[base]}")(total, total)
            with b.when(digit := digit_of(current)):
                self.accumulate(system)(total, entries + ((digit + count) >> 1) * size)
        self.to_complete(r, total)
