"""SEC 1 encodings of points, and the checks that decoding makes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from ..arrays.inversion import Inversion
from ..fields.field import Elements
from ..ir.builder import Builder
from ..ir.elements import Element, Point, choose
from ..ir.nodes import Function, Value
from ..passes.routine import Routines, family, routine
from .context import Context
from .fixed_scalars import FixedScalars

COMPRESSED, UNCOMPRESSED, HYBRID = 2, 4, 6
E = TypeVar("E", bound=Elements)


class Encoding(Routines, ABC, Generic[E]):
    """Encodes and decodes points. A subclass's checks give their answer in the low bit."""

    affine_values: str  # x, y and what else `tag_bit` needs, as the formula names them

    def __init__(
        self,
        context: Context,
        elements: E,
        batches: Inversion,
        fixed: FixedScalars,
        in_subgroup: Callable[[], Function],
    ) -> None:
        super().__init__("ec_{}")
        self.context, self.elements, self.batches = context, elements, batches
        self.fixed, self.in_subgroup = fixed, in_subgroup
        self.group, self.field, self.length = context.narrow, batches.narrow, elements.byte_length

    @abstractmethod
    def tag_bit(self, values: Sequence[Element]) -> Value:
        """The bit that compression keeps of y, from the values that `affine_values` names."""

    @abstractmethod
    def given_bit(self, x: Element, y: Element) -> Value:
        """The same, from x and y alone."""

    @abstractmethod
    def decompress(self, x: Element, bit: Value) -> tuple[Element, Value]:
        """y, and a validity bit. If no point has this x, that bit or `is_on_curve` is 0."""

    @abstractmethod
    def is_on_curve(self, affine: Point) -> Value: ...

    @abstractmethod
    def has_prime_order(self, affine: Point, point: Point) -> Value: ...

    @routine
    def to_bytes(self, b: Builder) -> None:
        """Encodes p and returns the length."""
        out, p = b.output("out", 0, 8), self.group.point.input(b, "p")
        compressed = b.argument("compressed", secret=False)
        with b.when(b.reveal(p[-1].vanishes(), "whether the point is the identity")):
            b.store(out, b.const(0))
            b.returns(b.const(1))
        x, y, *_ = values = self._affine(p, self.field.inverse()(p[-1]))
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
        out, ps = b.output("out", 0, 8), self.group.point.inputs(b, "ps")
        n, most = b.argument("n", secret=False), self.batches.length
        inverses = self.field.element.array(b, "inverses", most)
        with b.loop(n, step=most) as start:
            count = (n - start).at_most(most)
            with b.loop(count) as i:
                inverses[i] = ps[start + i][-1]
            self.batches.inv(inverses, inverses, count)
            with b.loop(count) as i:
                place = out + (start + i) * (1 + 2 * self.length)
                b.step("The identity's inverse is 0, and so are its x and y.")
                x, y, *_ = self._affine(ps[start + i], inverses[i])
                b.store(place, (inverses[i].vanishes() ^ -1) & UNCOMPRESSED)
                self.elements.to_bytes(place + 1, x)
                self.elements.to_bytes(place + (1 + self.length), y)

    @routine
    def x_to_bytes(self, b: Builder) -> None:
        """Writes the x of p, or 0 for the identity."""
        out, p = b.output("out", self.length, 8), self.group.point.input(b, "p")
        x = self.group.law("complete_to_affine", "X3")(p, self.field.inverse()(p[-1]))
        self.elements.to_bytes(out, x.named("x"))

    def _affine(self, p: Point, inverse: Element) -> list[Element]:
        x, y, *rest = self.group.law("complete_to_affine", self.affine_values)(p, inverse)
        return [x.named("x"), y.named("y"), *rest]

    @family
    def from_bytes(self, b: Builder, cleared: str) -> None:
        """Decodes r, and in the `_cleared` form multiplies it by the cofactor.

        Returns 1 if r has prime order; else 0, and r is the identity.
        """
        group = self.group
        r, data = group.point.output(b), b.input("in", 0, 8)
        length = b.argument("len", secret=False)
        short, full = (length.equals(1 + n * self.length) for n in (1, 2))
        with b.when((short | full).equals(0)):
            r.value = group.identity(b)
            b.returns(b.const(0))
        affine, point = group.points("affine").array(b, "affine"), group.point.array(b, "point")
        valid = self.decode(affine, data, short)
        point.value = group.law("complete_from_affine")(affine.value)
        if cleared:
            self.fixed.clear_cofactor(point)
            valid &= point.value[-1].vanishes() ^ 1
        else:
            valid &= self.has_prime_order(affine.value, point.value)
        r.value = choose(valid.equals(1), point.value, group.identity(b))
        b.returns(valid)

    @routine
    def decode(self, b: Builder) -> None:
        """r = the x and y of an encoding. Returns 1 if they are of a point of the curve, or 0."""
        elements = self.elements
        affine, data = self.group.points("affine").output(b), b.input("in", 0, 8)
        short = b.argument("compressed", secret=False)
        (x, y), prefix = affine.parts, b.load(data)
        form, parity = b.reveal(prefix & ~1, "the form of the encoding"), prefix & 1
        valid = b.variable("valid", elements.from_bytes(x, data + 1))

        def require(condition: Value) -> None:
            valid.set(valid.get() & condition)

        with b.when(short):
            y.value, exists = self.decompress(x.value, parity)
            require(form.equals(COMPRESSED) & exists)
        with b.when(short.equals(0)):
            require(elements.from_bytes(y, data + (1 + self.length)))
            require(prefix.equals(UNCOMPRESSED) | form.equals(HYBRID))
            with b.when(form.equals(HYBRID)):
                require(self.given_bit(x.value, y.value).equals(parity))
        b.returns(valid.get() & self.is_on_curve(affine.value))
