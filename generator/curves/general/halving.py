"""The width-w NAF by doubling, by halving (Knudsen; Schroeppel), or by both.

With d the NAF of 2^n k modulo the order, kP is the sum of d_i 2^(i - n) P. The digits from n up
take doublings, and those below take halvings (Ahmadi, Hankerson and Rodriguez-Henriquez).
"""

from ...choices import Choice
from ...fields.binary.elements import BinaryElements
from ...ir.builder import Builder
from ...ir.nodes import Ref
from ...ir.routine import Routines, family, routine
from ..context import Context
from ..integers import Integer, combine
from ..points import NAF_WINDOW, can_halve
from .public import AFFINE, LAMBDA, Public, digit_of, link

SPLIT = Choice(
    "split",
    "the percentage of the digits that a two-sided loop gives to halving",
    dict.fromkeys(("30", "40", "50", "60", "70"), can_halve),
    lambda site: "40",
    needs=(("vartime", "two-sided"),),
)
RADIX = 48  # leaves room above a limb for the next digit's bits


class Naf(Routines):
    def __init__(
        self, context: Context, public: Public, elements: BinaryElements, share: int
    ) -> None:
        """`share` is the percentage of the digits that halving takes."""
        super().__init__(f"ec_{{}}_{share}_vartime")
        self.context, self.public, self.elements = context, public, elements
        self.group, self.field = context.narrow, elements.field
        self.width, curve = int(context.decisions[NAF_WINDOW]), context.curve
        self.bound = 2 * curve.order if share else (1 << 8 * curve.scalar_bytes) - 1
        self.length = self.bound.bit_length() + 1
        self.halvings = self.length * share // 100
        # Scaling k for the halvings takes products, whose limbs must fit the multiplier.
        self.radix = min(RADIX, self.field.layout.target.limb_bits) if self.halvings else RADIX
        self.sides = [side for side, used in enumerate((share < 100, self.halvings)) if used]

    @routine
    def naf(self, b: Builder) -> None:
        """r = kP, with {self.halvings} of the {self.length} digits done by halving."""
        r, links, p = self._operands(b)
        halves = [self.group.new(b, "half") for _ in self.sides]
        for side, half in zip(self.sides, halves, strict=True):
            self.side(side)(half, links, p)
        (self.group.add if len(halves) == 2 else self.group.copy)(r, *halves)

    @routine
    def half(self, b: Builder) -> None:
        """r = the part of kP that doubling gives, or with `side` the part that halving gives."""
        r, links, p = self._operands(b)
        chosen = b.argument("side", secret=False)
        for side, condition in enumerate((chosen.equals(0), chosen)):
            with b.when(condition):
                self.side(side)(r, links, p)

    def _operands(self, b: Builder) -> tuple[Ref, Ref, Ref]:
        r, k = b.output("r", self.group.size), self.context.scalar(b, "k")
        links = b.local("links", self.length + -self.length % self.radix)
        self.recode(links, k)
        return r, links, b.input("p", self.group.size)

    @routine
    def recode(self, b: Builder) -> None:
        """Writes the NAF of a number that is 2^{self.halvings} k modulo the order, as a chain."""
        links, radix = b.output("links"), self.radix
        k = Integer.read(b, self.context.scalar(b, "k"), radix)
        if self.halvings:
            order = self.context.curve.order
            factor, above = pow(2, self.halvings, order), len(k.limbs)
            quotient = combine([(k, (factor << radix * above) // order)], 1 << 2 * radix * above)
            k = combine([(k, factor), (quotient.above(above), -order)], self.bound)
        count = -(-self.length // radix)
        limbs, rest = b.local("limbs", count + 1), b.variable("rest", b.const(0))
        for place, limb in enumerate([*k.limbs, *[b.const(0)] * (count + 1)][: count + 1]):
            b.store(limbs + place, limb)
        with b.loop(count) as j:
            ahead = b.load(limbs + j + 1) & (1 << self.width) - 1
            rest.set(rest.get() + b.load(limbs + j) + (ahead << radix))
            with b.loop(radix) as i:
                n = rest.get()
                digit = (n << 64 - self.width).sar(64 - self.width) * (n & 1)
                b.store(links + (j * radix + i), link(2, digit))
                rest.set((n - digit).sar(1))
            rest.set(rest.get() - ahead)

    @family
    def side(self, b: Builder, side: int) -> None:
        """r = the sum that side {0} of the digits stands for."""
        group, public, count = self.group, self.public, 1 << self.width - 2
        r, links, p = b.output("r", group.size), b.input("links"), b.input("p", group.size)
        total = public.new(b, "total")
        if side == 0:
            group.law("lambda_from_complete")(total, p)
            run = public.run(LAMBDA, 2 * count, 2)
            run(r, total, links + self.halvings, self.length - self.halvings)
            return
        b.step("Halving needs an affine point, so P is halved and each digit has a bucket.")
        point, negated = public.affine(b, r, p), group.new(b, "negated", 1, AFFINE)
        buckets, root = public.new(b, "buckets", count), self.field.new(b, "root")
        self._solve(root, point)
        with b.loop(self.halvings) as i:
            self.halve(point, root)
            digit = digit_of(b.load(links + (self.halvings - 1 - i)))
            with b.when(digit):
                negative = digit.sar(63)
                group.law("lambda_affine_negate")(negated, point)
                bucket = buckets + ((digit ^ negative) >> 1) * public.size
                for condition, addend in ((negative, negated), (negative ^ -1, point)):
                    with b.when(condition):
                        public.accumulate(AFFINE)(bucket, addend)
        b.step("The sum of (2j + 1) bucket[j], from running sums.")
        with b.loop(count, 1) as i:
            bucket = buckets + (count - i) * public.size
            public.accumulate(LAMBDA)(total, bucket)
            public.accumulate(LAMBDA)(buckets + (count - 1 - i) * public.size, bucket)
        group.law("lambda_double")(total, total)
        public.accumulate(LAMBDA)(total, buckets)
        public.to_complete(r, total)

    @routine
    def halve(self, b: Builder) -> None:
        """p = p/2 in the subgroup (Knudsen; Schroeppel). It keeps root^2 + root = x + a."""
        field, trace = self.field, self.elements.trace
        x, slope = self.group.parts(b.output("p", 2 * field.size), AFFINE)
        root, t, u = b.output("root", field.size), field.new(b, "t"), field.new(b, "u")
        b.step("One half is (sqrt(t + x), root), and the other (sqrt(t), root + 1).")
        field.add(t, x, slope)
        field.add(t, t, root)
        field.mul(t, t, x)
        field.copy(slope, root)
        field.add(u, t, x)
        if self.context.curve.cofactor == 2:
            with b.when(trace(t)):
                field.copy(u, t)
                field.add(slope, slope, field.fixed(1))
        field.sqrt(x, u)
        self._solve(root, x)
        if self.context.curve.cofactor == 4:
            b.step("Both can be halved again. The right one can be halved twice.")
            field.add(u, x, slope)
            field.add(u, u, root)
            field.mul(u, u, x)
            with b.when(trace(u)):
                field.sqrt(x, t)
                field.add(slope, slope, field.fixed(1))
                self._solve(root, x)

    def _solve(self, root: Ref, x: Ref) -> None:
        self.field.add(root, x, self.field.fixed(self.group.a))
        self.field.solve_vartime(root, root)
