"""Point compression and validation in odd characteristic, where y is compressed to its sign."""

from collections.abc import Callable, Sequence

from ...fields.extension.elements import ExtensionElements
from ...ir.elements import Element, Point, choose
from ...ir.nodes import Value
from ..encoding import Encoding


class OddEncoding(Encoding[ExtensionElements]):
    affine_values = "X3_Y3"

    def tag_bit(self, values: Sequence[Element]) -> Value:
        sign: Value = self.elements.sign(values[1])
        return sign

    def given_bit(self, x: Element, y: Element) -> Value:
        return self.tag_bit([x, y])

    def decompress(self, x: Element, bit: Value) -> tuple[Element, Value]:
        root = x.type.array(x.builder, "root")
        exists = self.elements.sqrt(root, self._cubic(x))
        return choose(bit.equals(1), -root.value, root.value), exists

    def is_on_curve(self, affine: Point) -> Value:
        x, y = affine
        return (self._cubic(x) - y**2).vanishes()

    def has_prime_order(self, affine: Point, point: Point) -> Value:
        test: Callable[[Point], Value] = self.in_subgroup()
        return test(point) if self.context.curve.cofactor > 1 else point.builder.const(1)

    def _cubic(self, x: Element) -> Element:
        return (x**2 + self.context.curve.a) * x + self.context.curve.b
