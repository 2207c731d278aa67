"""Point compression and validation on binary curves. SEC 1 compresses y to the last bit of y/x."""

from collections.abc import Sequence

from ..fields.binary.elements import BinaryElements
from ..ir.elements import Element, Point, choose
from ..ir.nodes import Value
from .encoding import Encoding


class BinaryEncoding(Encoding[BinaryElements]):
    affine_values = "X3_Y3_slope"

    def tag_bit(self, values: Sequence[Element]) -> Value:
        bit: Value = self.elements.constant_term(values[-1])
        return bit

    def given_bit(self, x: Element, y: Element) -> Value:
        return self.tag_bit([y * self.field.inverse()(x)])

    def decompress(self, x: Element, bit: Value) -> tuple[Element, Value]:
        field, curve = self.elements.field, self.context.curve
        x.builder.step("y = x t, where t^2 + t = x + a + b/x^2 and the prefix gives t's last bit.")
        y = x * field.solve(field.inverse()(x) ** 2 * curve.b + x + curve.a)
        return choose(bit.equals(1), y + x, y), x.builder.const(1)

    def is_on_curve(self, affine: Point) -> Value:
        excess: Element = self.group.law("affine_equation", "excess")(affine)
        affine.builder.step("The point of order 2, where x = 0, is no key and clears to nothing.")
        return excess.vanishes() & (affine[0].vanishes() ^ 1)

    def has_prime_order(self, affine: Point, point: Point) -> Value:
        field, cofactor = self.elements.field, self.context.curve.cofactor
        if cofactor not in (2, 4):
            inside: Value = self.in_subgroup()(point)
            return inside
        affine.builder.step("The subgroup is the doubles, or with cofactor 4 the quadruples.")
        x, y = affine
        is_double: Value = self.elements.trace(x).equals(cofactor // 2 % 2)
        if cofactor == 2:
            return is_double
        halves_again: Value = self.elements.trace(field.solve(x + self.group.a) * x + y).equals(0)
        return is_double & halves_again
