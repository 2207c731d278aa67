"""Constant-time kP by the Montgomery ladder of Lopez and Dahab (1999)."""

from ...fields.field import Field
from ...ir.builder import Builder
from ...ir.bytes import read_big_endian
from ...ir.elements import Element, Place, Point, choose, swap
from ...ir.nodes import Ref, Value
from ...passes.routine import Routines, routine
from ...spec.model import Curve
from ..group import Group
from ..packed import Packed


class Ladder(Routines):
    system, difference = "kummer", "affine"  # the coordinates of the pair, and of P
    lanes: Field | None = None  # to deal the products to

    def __init__(self, group: Group, curve: Curve) -> None:
        super().__init__(group.pattern)
        self.group, self.field, self.length = group, group.field, curve.scalar_bytes

    @routine
    def ladder(self, b: Builder) -> None:
        """r = kP in each lane, by the Montgomery ladder of Lopez and Dahab (1999)."""
        group = self.group
        r, ks, p = group.public_operands(b)
        affine = group.law("complete_to_affine")(p, self.field.inverse()(p[-1])).named("affine")
        low, high = self._climb(b, ks, affine)
        b.step("Recover y, which fails where P, kP or (k + 1)P is the identity.")
        usual = group.law("lopez_dahab_to_complete")(group.law("kummer_recover")(low, high, affine))
        total = choose(high[1].vanishes(), group.negate(p), usual)
        group.give(r, choose(low[1].vanishes() | affine[0].vanishes(), group.identity(b), total))

    @routine
    def steps(self, b: Builder) -> None:
        """Takes the pair jP and (j + 1)P from j = 0 to j = k."""
        pair, ks = self.group.points(self.system).output(b, "pair", 2), b.input("k", 0, 8)
        p, low, high = self.group.points(self.difference).inputs(b, "p", 1), *map(pair.item, (0, 1))
        b.function.side_by_side = self.lanes
        count, spare = -(-self.length // 8), -self.length % 8 * 8
        changes = self._changes(b, ks, count, spare)
        with b.loop(count) as j:
            bits = b.variable("bits", self._word(b, changes, j))
            with b.loop(64 - j.below(1) * spare):
                swap(bits.get().apply("sign"), low, high)
                bits.set(bits.get() << 1)
                high.value = self.group.law(f"{self.system}_add")(low.value, high.value, p.value)
                low.value = self._double(low.value)
        swap(self._word(b, changes, count).apply("sign"), low, high)

    def _climb(self, b: Builder, ks: Ref, affine: Point) -> list[Point]:
        """kP and (k + 1)P, without their y."""
        pair = self._start(b, affine[0])
        self.steps(pair, ks, affine)
        return [pair[0], pair[1]]

    def _start(self, b: Builder, x: Element) -> Place:
        kind = self.group.points(self.system)
        pair = kind.array(b, "pair", 2)
        pair[0], pair[1] = kind.constant(b, 1, 0), kind.pack(x, self.field.element.constant(b, 1))
        return pair

    def _changes(self, b: Builder, ks: Ref, count: int, spare: int) -> Ref:
        """The swap bits of each scalar, which are its Gray code.

        A swap is due wherever a bit differs from the one before, and after a last bit of 1.
        """
        lanes = self.field.lanes
        changes = b.local("changes", (count + 1) * lanes)
        with b.loop(lanes) as lane:
            words = [b.const(0), *read_big_endian(b, ks + lane * self.length, self.length)[::-1]]
            for i, (above, word) in enumerate(zip(words, [*words[1:], b.const(0)], strict=True)):
                gray = word ^ word >> 1 ^ above << 63
                b.store(changes + lane + i * lanes, gray << (0 if i else spare))
        return changes

    def _word(self, b: Builder, changes: Ref, i: Value | int) -> Value:
        return self.field.layout.load_each(b, changes + i * self.field.lanes)

    def _double(self, p: Point) -> Point:
        is_cheap = {name: self.field.scale(self.group.constants[name]) for name in "bc"}
        by_b = is_cheap["b"] and not is_cheap["c"]
        twice: Point = self.group.law("kummer_double_by_b" if by_b else "kummer_double")(p)
        return twice


class DealtLadder(Ladder):
    """The ladder for a single point, with the products of each step side by side in lanes."""

    system, difference = "scaled", "scaled_x"
    lanes: Field

    def __init__(self, group: Group, curve: Curve, lanes: Field, packed: Packed) -> None:
        """If `lanes` computes in a ring, `packed` converts into it and back."""
        super().__init__(group, curve)
        self.lanes, self.packed, self.c = lanes, packed, group.constants["c"]
        self.over_c = self.field.combine("/", 1, self.c)

    def _climb(self, b: Builder, ks: Ref, affine: Point) -> list[Point]:
        pair, points = self._start(b, affine[0] * self.over_c), self.group.points
        self._convert(pair, "inward")
        self.steps(pair, ks, points(self.difference).pack(pair[1][0]))
        self._convert(pair, "outward")
        return [points("kummer").pack(pair[i][0] * self.c, pair[i][1]) for i in (0, 1)]

    def _convert(self, pair: Place, way: str) -> None:
        if self.lanes.plain is not self.lanes:
            self.packed.convert(way)(Ref(pair.buffer))

    def _word(self, b: Builder, changes: Ref, i: Value | int) -> Value:
        return self.lanes.layout.splat(b.load(changes + i))

    def _double(self, p: Point) -> Point:
        over_c = p.type.element.constant(p.builder, self.over_c)
        twice: Point = self.group.law("scaled_double")(p, over_c)
        return twice
