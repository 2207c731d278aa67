"""What SEC 1 leaves to the field, in odd characteristic: the sign of y stands for y."""

from collections.abc import Callable

from ...fields.extension.elements import ExtensionElements
from ...ir.builder import Builder
from ...ir.nodes import Ref, Value
from ..encoding import Encoding


class OddEncoding(Encoding[ExtensionElements]):
    affine_values = "X3_Y3"

    def tag_bit(self, values: list[Ref]) -> Value:
        sign: Value = self.elements.sign(values[1])
        return sign

    def given_bit(self, x: Ref, y: Ref, spare: Ref) -> Value:
        return self.tag_bit([x, y])

    def decompress(self, b: Builder, x: Ref, y: Ref, spare: Ref, bit: Value) -> Value:
        field = self.elements.field
        self._cubic(spare, x)
        exists: Value = self.elements.sqrt(y, spare)
        field.neg(spare, y)
        field.select(b, y, field.layout.splat(bit.equals(1)), spare, y)
        return exists

    def is_on_curve(self, b: Builder, affine: Ref, spare: Ref) -> Value:
        (x, y), field = self.group.parts(affine, "affine"), self.elements.field
        square = field.new(b, "square")
        self._cubic(spare, x)
        field.sqr(square, y)
        field.sub(spare, spare, square)
        return field.is_zero(b, spare)

    def has_prime_order(self, b: Builder, affine: Ref, point: Ref, spare: Ref) -> Value:
        test: Callable[[Ref], Value] = self.in_subgroup()
        return test(point) if self.context.curve.cofactor > 1 else b.const(1)

    def _cubic(self, r: Ref, x: Ref) -> None:
        field, curve = self.field, self.context.curve
        field.sqr(r, x)
        field.add(r, r, field.fixed(curve.a))
        field.mul_add(r, r, x, field.fixed(curve.b))
