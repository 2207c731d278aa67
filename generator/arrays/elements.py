"""The fallback array form, for any field: elements stay in memory, and kernels are called."""

from collections.abc import Callable, Sequence
from functools import reduce
from operator import add, sub

from ..fields.field import Field
from ..ir.builder import Builder
from ..ir.elements import Element, Place, choose
from ..ir.nodes import Ref
from .codec import Codec
from .form import Factor, Form


class ElementForm(Form[Element]):
    def __init__(self, codec: Codec, field: Field) -> None:
        super().__init__(codec)
        self.field, self.element, self.layout = field, field.element, field.layout
        self.count, self.words, self.factor_words = field.lanes, field.size, field.size

    def load(self, b: Builder, ref: Ref) -> Element:
        return self._gathered(b, self._decoded(b, ref, self.count))

    def store(self, b: Builder, ref: Ref, x: Element) -> None:
        own = ref if self.codec.is_plain else b.local("own", self.words)
        if self.count > 1:
            self.layout.scatter(self.field.words)(own, x)
        else:
            self.element.at(own).value = x
        if not self.codec.is_plain:
            with b.loop(self.count) as i:
                self.codec.encode(ref + i * self.codec.size, own + i * self.field.words)

    def splat(self, b: Builder, ref: Ref, in_base: bool = False) -> Element:
        own = self._decoded(b, ref, 1)
        if self.count == 1:
            return self._gathered(b, own)
        broadcast = self.layout.broadcast(self.field.words)
        x: Element = self.element.record(b, "apply", own, attr=broadcast)
        return x

    def constant(self, b: Builder, value: int) -> Element:
        x: Element = self.element.constant(b, value) if value < 2 else super().constant(b, value)
        return x

    def combine(
        self,
        products: Sequence[tuple[Element, Factor]],
        added: Sequence[Element] = (),
        taken: Sequence[Element] = (),
    ) -> Element:
        terms = [*(x**2 if x is y else x * y for x, y in products), *added]
        total = reduce(add, terms) if terms else self.element.constant(taken[0].builder, 0)
        return reduce(sub, taken, total)

    def carry(self, b: Builder, name: str, x: Element) -> Place:
        place = self.element.array(b, name)
        place.value = x
        return place

    def shelf(self, b: Builder, name: str, slots: int, of_factors: bool = False) -> Place:
        return self.element.array(b, name, slots)

    def without_zeros(self, b: Builder, x: Element) -> tuple[Element, Callable[[Element], Element]]:
        was_zero, zero, one = x.vanishes(), *(self.element.constant(b, c) for c in (0, 1))
        return choose(was_zero, one, x), lambda y: choose(was_zero, zero, y)

    def inverses(self, b: Builder, x: Element) -> Element:
        inverse: Element = self.field.inverse()(x)
        return inverse

    def _decoded(self, b: Builder, ref: Ref, count: int) -> Ref:
        if self.codec.is_plain:
            return ref
        own = b.local("own", count * self.field.words)
        with b.loop(count) as i:
            b.call(self.codec.decode, own + i * self.field.words, ref + i * self.codec.size)
        return own

    def _gathered(self, b: Builder, own: Ref) -> Element:
        x: Element = (
            self.element.made_by(self.layout.gather(self.field.words), own)
            if self.count > 1
            else self.element.at(own).get(b)
        )
        return x
