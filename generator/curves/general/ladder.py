"""Constant-time kP by the Montgomery ladder of Lopez and Dahab (1999)."""

from ...fields.field import Field
from ...ir.builder import Builder
from ...ir.bytes import read_big_endian
from ...ir.elements import choose, swap
from ...ir.nodes import Function, Ref, Value
from ...passes.routine import Routines, routine
from ...spec.model import Curve
from ..group import Group
from ..packed import Packed


class Ladder(Routines):
    """With `packed`, a field of several lanes makes the products of one step together."""

    def __init__(
        self, group: Group, curve: Curve, packed: Field | None = None, maps: Packed | None = None
    ) -> None:
        """`maps` leads into the ring and out again, if `packed` is one."""
        super().__init__(group.pattern)
        self.group, self.field, self.packed, self.maps = group, group.field, packed, maps
        self.kummer, self.length = group.points("kummer"), curve.scalar_bytes

    @routine
    def ladder(self, b: Builder) -> None:
        """r = kP in each lane, by the Montgomery ladder of Lopez and Dahab (1999)."""
        group, kummer = self.group, self.kummer
        r, ks, p = group.public_operands(b)
        affine = group.law("complete_to_affine")(p, self.field.inverse()(p[-1])).named("affine")
        pair, one = kummer.array(b, "pair", 2), self.field.element.constant(b, 1)
        pair[0], pair[1] = kummer.constant(b, 1, 0), kummer.pack(affine[0], one)
        if self.maps:
            self.maps.convert("inward")(Ref(pair.buffer))
            self.steps(pair, ks, affine.type.pack(pair[1][0], affine[1]))
            self.maps.convert("outward")(Ref(pair.buffer))
        else:
            self.steps(pair, ks, affine)
        b.step("Recover y, which fails where P, kP or (k + 1)P is the identity.")
        low, high = pair[0], pair[1]
        usual = group.law("lopez_dahab_to_complete")(group.law("kummer_recover")(low, high, affine))
        total = choose(high[1].vanishes(), group.negate(p), usual)
        group.give(r, choose(low[1].vanishes() | affine[0].vanishes(), group.identity(b), total))

    @routine
    def steps(self, b: Builder) -> None:
        """Takes the pair jP and (j + 1)P from j = 0 to j = k."""
        pair, ks = self.kummer.output(b, "pair", 2), b.input("k", 0, 8)
        p, low, high = self.group.points("affine").inputs(b, "p", 1), pair.item(0), pair.item(1)
        b.function.side_by_side = self.packed
        count, spare = -(-self.length // 8), -self.length % 8 * 8
        changes = self._changes(b, ks, count, spare)
        with b.loop(count) as j:
            bits = b.variable("bits", self._word(b, changes, j))
            with b.loop(64 - j.below(1) * spare):
                swap(bits.get().apply("sign"), low, high)
                bits.set(bits.get() << 1)
                high.value = self.group.law("kummer_add")(low.value, high.value, p.value)
                low.value = self._double(low.value)
        swap(self._word(b, changes, count).apply("sign"), low, high)

    def _changes(self, b: Builder, ks: Ref, count: int, spare: int) -> Ref:
        """A swap is due wherever a bit differs from the one before, and after a last bit of 1."""
        lanes = self.field.lanes
        changes = b.local("changes", (count + 1) * lanes)
        with b.loop(lanes) as lane:
            words = [b.const(0), *read_big_endian(b, ks + lane * self.length, self.length)[::-1]]
            for i, (above, word) in enumerate(zip(words, [*words[1:], b.const(0)], strict=True)):
                gray = word ^ word >> 1 ^ above << 63
                b.store(changes + lane + i * lanes, gray << (0 if i else spare))
        return changes

    def _word(self, b: Builder, changes: Ref, i: Value | int) -> Value:
        if self.packed:
            return self.packed.layout.splat(b.load(changes + i))
        return self.field.layout.load_each(b, changes + i * self.field.lanes)

    @property
    def _double(self) -> Function:
        is_cheap = {name: self.field.scale(self.group.constants[name]) for name in "bc"}
        by_b = not self.packed and is_cheap["b"] and not is_cheap["c"]
        return self.group.law("kummer_double_by_b" if by_b else "kummer_double")
