"""SEC 1 encodings of points, and the checks that decoding makes."""

from collections.abc import Callable

from ..fields.batch import Batches
from ..fields.binary.elements import Elements
from ..ir.builder import Builder
from ..ir.nodes import Function, Ref, Value
from ..ir.routine import Routines, family, routine
from .context import Context
from .fixed_scalars import FixedScalars

COMPRESSED, UNCOMPRESSED, HYBRID = 2, 4, 6


class Encoding(Routines):
    def __init__(
        self,
        context: Context,
        elements: Elements,
        batches: Batches,
        fixed: FixedScalars,
        in_subgroup: Callable[[], Function],
    ) -> None:
        super().__init__("ec_{}")
        self.context, self.elements, self.batches = context, elements, batches
        self.fixed, self.in_subgroup = fixed, in_subgroup
        self.group, self.field, self.length = context.narrow, elements.field, elements.byte_length

    @routine
    def to_bytes(self, b: Builder) -> None:
        """Encodes p and returns the length."""
        out, p = b.output("out", 0, 8), b.input("p", self.group.size)
        compressed, t = b.argument("compressed", secret=False), self.group.parts(p)[-1]
        with b.when(b.reveal(self.field.is_zero(b, t), "whether the point is the identity")):
            b.store(out, b.const(0))
            b.returns(b.const(1))
        inverse = self.field.new(b, "inverse")
        self.field.inverse()(inverse, t)
        x, y, slope = self._affine(b, p, inverse)
        self.elements.to_bytes(out + 1, x)
        with b.when(compressed):
            b.store(out, self.elements.constant_term(slope) | COMPRESSED)
            b.returns(b.const(1 + self.length))
        b.store(out, b.const(UNCOMPRESSED))
        self.elements.to_bytes(out + (1 + self.length), y)
        b.returns(b.const(1 + 2 * self.length))

    @routine
    def to_bytes_batch(self, b: Builder) -> None:
        """Encodes n points uncompressed, sharing inversions. The identity is all zeros."""
        field, size, most = self.field, self.group.size, self.batches.length
        out, ps, n = b.output("out", 0, 8), b.input("ps"), b.argument("n", secret=False)
        inverses = field.new(b, "inverses", most)
        with b.loop(n, step=most) as start:
            count = (n - start).at_most(most)
            with b.loop(count) as i:
                field.copy(inverses + i * field.size, self.group.parts(ps + (start + i) * size)[-1])
            self.batches.inv(inverses, inverses, count)
            with b.loop(count) as i:
                place, inverse = (
                    out + (start + i) * (1 + 2 * self.length),
                    inverses + i * field.size,
                )
                b.step("The identity's inverse is 0, and so are its x and y.")
                x, y, _ = self._affine(b, ps + (start + i) * size, inverse)
                b.store(place, (field.is_zero(b, inverse) ^ -1) & UNCOMPRESSED)
                self.elements.to_bytes(place + 1, x)
                self.elements.to_bytes(place + (1 + self.length), y)

    @routine
    def x_to_bytes(self, b: Builder) -> None:
        """Writes the x of p, or 0 for the identity."""
        out, p = b.output("out", self.length, 8), b.input("p", self.group.size)
        x = self.field.new(b, "x")
        self.field.inverse()(x, self.group.parts(p)[-1])
        self.group.law("complete_to_affine", "X3")(x, p, x)
        self.elements.to_bytes(out, x)

    def _affine(self, b: Builder, p: Ref, inverse: Ref) -> list[Ref]:
        values = self.field.new(b, "affine", 3)
        self.group.law("complete_to_affine", "X3_Y3_slope")(values, p, inverse)
        return [values + i * self.field.size for i in range(3)]

    @family
    def from_bytes(self, b: Builder, cleared: str) -> None:
        """Returns 1 if r has prime order; else 0, and r is the identity."""
        group, field, elements = self.group, self.field, self.elements
        r, data = b.output("r", group.size), b.input("in", 0, 8)
        length = b.argument("len", secret=False)
        short, full = (length.equals(1 + n * self.length) for n in (1, 2))
        with b.when((short | full).equals(0)):
            group.identity(r)
            b.returns(b.const(0))
        affine, t, curve = (
            group.new(b, "affine", 1, "affine"),
            field.new(b, "t"),
            self.context.curve,
        )
        x, y = group.parts(affine, "affine")
        prefix = b.load(data)
        form, parity = b.reveal(prefix & ~1, "the form of the encoding"), prefix & 1
        valid = b.variable("valid", elements.from_bytes(x, data + 1))

        def require(condition: Value) -> None:
            valid.set(valid.get() & condition)

        with b.when(short):
            b.step("y = x t, where t^2 + t = x + a + b/x^2 and the prefix gives t's constant term.")
            require(form.equals(COMPRESSED))
            field.inverse()(t, x)
            field.sqr(t, t)
            if curve.b != 1:
                field.mul(t, t, field.fixed(curve.b))
            field.add(t, t, x)
            field.add(t, t, field.fixed(curve.a))
            field.solve(t, t)
            field.mul(y, t, x)
            field.add(t, y, x)
            field.select(b, y, field.layout.splat(parity.equals(1)), t, y)
        with b.when(full):
            require(elements.from_bytes(y, data + (1 + self.length)))
            require(prefix.equals(UNCOMPRESSED) | form.equals(HYBRID))
            with b.when(form.equals(HYBRID)):
                field.inverse()(t, x)
                field.mul(t, t, y)
                require(elements.constant_term(t).equals(parity))
        group.law("affine_equation", "excess")(t, affine)
        require(field.is_zero(b, t))
        b.step("The point of order 2, where x = 0, is never a key and clears to the identity.")
        require(field.is_zero(b, x) ^ 1)
        point, identity = group.new(b, "point"), group.new(b, "identity")
        group.law("complete_from_affine")(point, affine)
        if cleared:
            self.fixed.clear_cofactor(point)
            require(field.is_zero(b, group.parts(point)[-1]) ^ 1)
        elif curve.cofactor in (2, 4):
            require(self._halves_enough(b, x, y, t))
        else:
            require(self.in_subgroup()(point))
        group.identity(identity)
        group.select(b, r, field.layout.splat(valid.get().equals(1)), point, identity)
        b.returns(valid.get())

    def _halves_enough(self, b: Builder, x: Ref, y: Ref, spare: Ref) -> Value:
        b.step("The subgroup is the doubles, or with cofactor 4 the quadruples: traces tell.")
        is_double: Value = self.elements.trace(x).equals(self.context.curve.cofactor // 2 % 2)
        if self.context.curve.cofactor == 2:
            return is_double
        self.field.add(spare, x, self.field.fixed(self.group.a))
        self.field.solve(spare, spare)
        self.field.mul_add(spare, spare, x, y)
        halves_again: Value = self.elements.trace(spare).equals(0)
        return is_double & halves_again
