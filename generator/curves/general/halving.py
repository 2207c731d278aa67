"""Variable-time kP from a width-w NAF, by doubling, halving (Knudsen; Schroeppel) or both.

With d the NAF of 2^n k modulo the order, kP is the sum of d_i 2^(i - n) P. The digits from n up
take doublings, and those below take halvings (Ahmadi, Hankerson and Rodriguez-Henriquez).
"""

from functools import reduce

from ...choices import Choice
from ...fields.binary.elements import BinaryElements
from ...ir.builder import Builder
from ...ir.elements import Element, Place, Point
from ...ir.nodes import Ref
from ...passes.routine import Routines, family, routine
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
    vartime = True

    def __init__(
        self, context: Context, public: Public, elements: BinaryElements, share: int
    ) -> None:
        """`share` is the percentage of the digits that halving takes."""
        super().__init__(f"ec_{{}}_{share}")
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
        r.value = reduce(self.group.add, (self.side(side)(links, p) for side in self.sides))

    @routine
    def half(self, b: Builder) -> None:
        """r = the part of kP that doubling gives, or with `side` the part that halving gives."""
        r, links, p = self._operands(b)
        chosen = b.argument("side", secret=False)
        for side, condition in enumerate((chosen.equals(0), chosen)):
            with b.when(condition):
                r.value = self.side(side)(links, p)
                b.returns()

    def _operands(self, b: Builder) -> tuple[Place, Ref, Point]:
        r, k = self.group.point.output(b), self.context.scalar(b, "k")
        links = b.local("links", self.length + -self.length % self.radix)
        self.recode(links, k)
        return r, links, self.group.point.input(b, "p")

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
        r, links, p = group.point.output(b), b.input("links"), group.point.input(b, "p")
        if side == 0:
            run, start = public.run(LAMBDA, 2 * count, 2), group.law("lambda_from_complete")(p)
            r.value = run(start, links + self.halvings, self.length - self.halvings)
            return
        b.step("Halving needs an affine point, so P is halved and each digit has a bucket.")
        point, root = group.points(AFFINE).array(b, "point"), self.field.element.array(b, "root")
        point.value = public.affine(r, p)
        total, buckets = public.identities(b, "total"), public.identities(b, "buckets", count)
        root.value = self._solve(point.value[0])
        with b.loop(self.halvings) as i:
            self.halve(point, root)
            digit = digit_of(b.load(links + (self.halvings - 1 - i)))
            with b.when(digit):
                negative = digit.sar(63)
                bucket = buckets.item((digit ^ negative) >> 1)
                with b.when(negative):
                    public.accumulate(AFFINE)(bucket, group.negate(point.value))
                with b.when(negative ^ -1):
                    public.accumulate(AFFINE)(bucket, point.value)
        b.step("The sum of (2j + 1) bucket[j], from running sums.")
        with b.loop(count, 1) as i:
            public.accumulate(LAMBDA)(total, buckets[count - i])
            public.accumulate(LAMBDA)(buckets.item(count - 1 - i), buckets[count - i])
        total.value = group.law("lambda_double")(total.value)
        public.accumulate(LAMBDA)(total, buckets[0])
        r.value = public.to_complete(total.value)

    @routine
    def halve(self, b: Builder) -> None:
        """p = p/2 in the subgroup (Knudsen; Schroeppel). It keeps root^2 + root = x + a."""
        field, trace = self.field, self.elements.trace
        x, slope = self.group.points(AFFINE).output(b, "p").parts
        root, u = field.element.output(b, "root"), field.element.array(b, "u")
        b.step("One half is (sqrt(t + x), root), and the other (sqrt(t), root + 1).")
        t = ((x.value + slope.value + root.value) * x.value).named("t")
        slope.value, u.value = root.value, t + x.value
        if self.context.curve.cofactor == 2:
            with b.when(trace(t)):
                slope.value, u.value = slope.value + 1, t
        x.value = field.sqrt(u.value)
        root.value = self._solve(x.value)
        if self.context.curve.cofactor == 4:
            b.step("Both can be halved again. The right one can be halved twice.")
            with b.when(trace((x.value + slope.value + root.value) * x.value)):
                x.value, slope.value = field.sqrt(t), slope.value + 1
                root.value = self._solve(x.value)

    def _solve(self, x: Element) -> Element:
        root: Element = self.field.solve_vartime(x + self.group.a)
        return root
