"""SEC 1 encodings of points, and the checks that decoding makes."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Generic, TypeVar

from ..fields.batch import Batches
from ..fields.field import Elements
from ..ir.builder import Builder
from ..ir.nodes import Function, Ref, Value
from ..ir.routine import Routines, family, routine
from .context import Context
from .fixed_scalars import FixedScalars

COMPRESSED, UNCOMPRESSED, HYBRID = 2, 4, 6
E = TypeVar("E", bound=Elements)


class Encoding(Routines, ABC, Generic[E]):
    """The tests give a value whose low bit is the answer."""

    affine_values: str  # x, y and what else `tag_bit` needs, as the formula names them

    def __init__(
        self,
        context: Context,
        elements: E,
        batches: Batches,
        fixed: FixedScalars,
        in_subgroup: Callable[[], Function],
    ) -> None:
        super().__init__("ec_{}")
        self.context, self.elements, self.batches = context, elements, batches
        self.fixed, self.in_subgroup = fixed, in_subgroup
        self.group, self.field, self.length = context.narrow, batches.narrow, elements.byte_length

    @abstractmethod
    def tag_bit(self, values: list[Ref]) -> Value:
        """The bit that stands for y."""

    @abstractmethod
    def given_bit(self, x: Ref, y: Ref, spare: Ref) -> Value:
        """The same, from x and y alone."""

    @abstractmethod
    def decompress(self, b: Builder, x: Ref, y: Ref, spare: Ref, bit: Value) -> Value:
        """Finds y. Where x has no point, either this test fails or `is_on_curve` will."""

    @abstractmethod
    def is_on_curve(self, b: Builder, affine: Ref, spare: Ref) -> Value: ...

    @abstractmethod
    def has_prime_order(self, b: Builder, affine: Ref, point: Ref, spare: Ref) -> Value: ...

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
        x, y, *_ = values = self._affine(b, p, inverse)
        self.elements.to_bytes(out + 1, x)
        with b.when(compressed):
            b.store(out, self.tag_bit(values) | COMPRESSED)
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
                x, y, *_ = self._affine(b, ps + (start + i) * size, inverse)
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
        count = len(self.affine_values.split("_"))
        values = self.field.new(b, "affine", count)
        self.group.law("complete_to_affine", self.affine_values)(values, p, inverse)
        return [values + i * self.field.size for i in range(count)]

    @family
    def from_bytes(self, b: Builder, cleared: str) -> None:
        """Decodes r, and in the `_cleared` form multiplies it by the cofactor.

        Returns 1 if r has prime order; else 0, and r is the identity.
        """
        group, field, elements = self.group, self.field, self.elements
        r, data = b.output("r", group.size), b.input("in", 0, 8)
        length = b.argument("len", secret=False)
        short, full = (length.equals(1 + n * self.length) for n in (1, 2))
        with b.when((short | full).equals(0)):
            group.identity(r)
            b.returns(b.const(0))
        affine, t = group.new(b, "affine", 1, "affine"), field.new(b, "t")
        x, y = group.parts(affine, "affine")
        prefix = b.load(data)
        form, parity = b.reveal(prefix & ~1, "the form of the encoding"), prefix & 1
        valid = b.variable("valid", elements.from_bytes(x, data + 1))

        def require(condition: Value) -> None:
            valid.set(valid.get() & condition)

        with b.when(short):
            require(form.equals(COMPRESSED))
            require(self.decompress(b, x, y, t, parity))
        with b.when(full):
            require(elements.from_bytes(y, data + (1 + self.length)))
            require(prefix.equals(UNCOMPRESSED) | form.equals(HYBRID))
            with b.when(form.equals(HYBRID)):
                require(self.given_bit(x, y, t).equals(parity))
        require(self.is_on_curve(b, affine, t))
        point, identity = group.new(b, "point"), group.new(b, "identity")
        group.law("complete_from_affine")(point, affine)
        if cleared:
            self.fixed.clear_cofactor(point)
            require(field.is_zero(b, group.parts(point)[-1]) ^ 1)
        else:
            require(self.has_prime_order(b, affine, point, t))
        group.identity(identity)
        group.select(b, r, field.layout.splat(valid.get().equals(1)), point, identity)
        b.returns(valid.get())
