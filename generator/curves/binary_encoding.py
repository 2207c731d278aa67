"""What SEC 1 leaves to the field, in characteristic 2: the last bit of y/x stands for y."""

from ..fields.binary.elements import BinaryElements
from ..ir.builder import Builder
from ..ir.nodes import Ref, Value
from .encoding import Encoding


class BinaryEncoding(Encoding[BinaryElements]):
    affine_values = "X3_Y3_slope"

    def tag_bit(self, values: list[Ref]) -> Value:
        bit: Value = self.elements.constant_term(values[-1])
        return bit

    def given_bit(self, x: Ref, y: Ref, spare: Ref) -> Value:
        self.field.inverse()(spare, x)
        self.field.mul(spare, spare, y)
        return self.tag_bit([spare])

    def decompress(self, b: Builder, x: Ref, y: Ref, spare: Ref, bit: Value) -> Value:
        field, curve, t = self.elements.field, self.context.curve, spare
        b.step("y = x t, where t^2 + t = x + a + b/x^2 and the prefix gives t's last bit.")
        field.inverse()(t, x)
        field.sqr(t, t)
        if curve.b != 1:
            field.mul(t, t, field.fixed(curve.b))
        field.add(t, t, x)
        field.add(t, t, field.fixed(curve.a))
        field.solve(t, t)
        field.mul(y, t, x)
        field.add(t, y, x)
        field.select(b, y, field.layout.splat(bit.equals(1)), t, y)
        return b.const(1)

    def is_on_curve(self, b: Builder, affine: Ref, spare: Ref) -> Value:
        self.group.law("affine_equation", "excess")(spare, affine)
        b.step("The point of order 2, where x = 0, is never a key and clears to the identity.")
        return self.field.is_zero(b, spare) & (self.field.is_zero(b, affine) ^ 1)

    def has_prime_order(self, b: Builder, affine: Ref, point: Ref, spare: Ref) -> Value:
        field, cofactor = self.elements.field, self.context.curve.cofactor
        if cofactor not in (2, 4):
            inside: Value = self.in_subgroup()(point)
            return inside
        b.step("The subgroup is the doubles, or with cofactor 4 the quadruples: traces tell.")
        x, y = self.group.parts(affine, "affine")
        is_double: Value = self.elements.trace(x).equals(cofactor // 2 % 2)
        if cofactor == 2:
            return is_double
        field.add(spare, x, field.fixed(self.group.a))
        field.solve(spare, spare)
        field.mul_add(spare, spare, x, y)
        halves_again: Value = self.elements.trace(spare).equals(0)
        return is_double & halves_again
