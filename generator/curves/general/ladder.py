"""Constant-time kP by the Montgomery ladder of Lopez and Dahab (1999)."""

from collections.abc import Callable

from ...fields.field import Field
from ...ir.builder import Builder
from ...ir.bytes import read_big_endian
from ...ir.nodes import Ref, Value
from ...ir.routine import Routines, routine
from ...spec.model import Curve
from ..group import Group
from ..laws import Term, in_order, record
from .packing import Element, Packing

STATE = "X1", "Z1", "X2", "Z2"  # jP and (j + 1)P, or the other way round
SWAPPED = "X2", "Z2", "X1", "Z1"


class Ladder(Routines):
    """With `packed`, a field of several lanes makes the products of one step together."""

    def __init__(self, group: Group, curve: Curve, packed: Field | None = None) -> None:
        super().__init__(group.pattern)
        self.group, self.field, self.packed = group, group.field, packed
        self.length = curve.scalar_bytes

    @routine
    def ladder(self, b: Builder) -> None:
        """r = kP in each lane, by the Montgomery ladder of Lopez and Dahab (1999)."""
        group, field, layout = self.group, self.field, self.group.layout
        r, ks = b.output("r", group.size), b.input("k", 0, 8)
        p, other, total = b.input("p", group.size), group.new(b, "other"), r
        affine, state = group.new(b, "affine", 1, "affine"), field.new(b, "state", len(STATE))
        if field.lanes > 1:
            layout.gather(group.words)(total := group.new(b, "total"), p)
            p = total
        field.inverse()(other, group.parts(p)[-1])
        group.law("complete_to_affine")(affine, p, other)
        x1, z1, x2, z2 = (state + i * field.size for i in range(len(STATE)))
        for place, value in (
            (x1, field.fixed(1)),
            (z1, field.fixed(0)),
            (x2, affine),
            (z2, field.fixed(1)),
        ):
            field.copy(place, value)
        (self.steps_packed if self.packed else self.steps)(state, ks, affine)
        b.step("Recover y, which fails where P, kP or (k + 1)P is the identity.")
        group.law("kummer_recover")(other, x1, x2, affine)
        group.law("lopez_dahab_to_complete")(other, other)
        group.law("complete_negate")(total, p)
        group.select(b, total, field.where_zero(b, z2), total, other)
        group.identity(other)
        vanishes = field.where_zero(b, z1) | field.where_zero(b, affine)
        group.select(b, total, vanishes, other, total)
        if field.lanes > 1:
            layout.scatter(group.words)(r, total)

    @routine
    def steps(self, b: Builder) -> None:
        """Takes the state from j = 0 to j = k."""
        field, size = self.field, self.field.size
        state, ks, x = b.output("state", 4 * size), b.input("k", 0, 8), b.input("x", size)
        places = {name: state + i * size for i, name in enumerate(STATE)}

        def swap(mask: Value) -> None:
            for low, high in ((places["X1"], places["X2"]), (places["Z1"], places["Z2"])):
                pairs = list(zip(field.read(b, low), field.read(b, high), strict=True))
                field.write(b, low, [u ^ (u ^ v) & mask for u, v in pairs])
                field.write(b, high, [v ^ (u ^ v) & mask for u, v in pairs])

        def step() -> None:
            record(b, field, self._terms(), places | {"X0": x}, places)

        self._each_bit(b, ks, lambda ref: field.layout.load_each(b, ref), swap, step)

    @routine
    def steps_packed(self, b: Builder) -> None:
        """Takes the state from j = 0 to j = k, with the products of a step side by side."""
        field, words = self.packed, self.field.words
        assert field
        state, ks, x = b.output("state", 4 * words), b.input("k", 0, 8), b.input("x", words)
        layout, lanes, terms = field.layout, field.lanes, self._terms()
        shared = Packing(field)
        for i, name in enumerate(STATE):
            shared.place(layout.load_shared(b, state + i * words, words), [name])
        shared.place(layout.load_shared(b, x, words), ["X0"])
        for value in self.group.constants.values():
            shared.place(layout.constant(b, field.held(value), words), [value])
        cuts = [slice(i, i + lanes) for i in range(0, len(STATE), lanes)]
        registers = [[b.variable("state", limb) for limb in shared.route(STATE[c])] for c in cuts]

        def update(change: Callable[[Packing], list[Element]]) -> None:
            packing = Packing(field)
            packing.homes |= shared.homes
            for cut, variables in zip(cuts, registers, strict=True):
                packing.place([variable.get() for variable in variables], STATE[cut])
            for variables, limbs in zip(registers, change(packing), strict=True):
                for variable, limb in zip(variables, limbs, strict=True):
                    variable.set(limb)

        def swapped(packing: Packing, mask: Value) -> list[Element]:
            pairs = (
                zip(packing.route(SWAPPED[c]), packing.route(STATE[c]), strict=True) for c in cuts
            )
            return [[mask.choose(u, v) for u, v in limbs] for limbs in pairs]

        def stepped(packing: Packing) -> list[Element]:
            packing.compute(in_order(terms, [terms[name] for name in STATE]))
            return [packing.route([terms[name] for name in STATE[c]]) for c in cuts]

        self._each_bit(
            b,
            ks,
            lambda ref: layout.splat(b.load(ref)),
            lambda mask: update(lambda packing: swapped(packing, mask)),
            lambda: update(stepped),
        )
        held = field.new(b, "held")
        for cut, variables in zip(cuts, registers, strict=True):
            field.write(b, held, [variable.get() for variable in variables])
            for lane, i in enumerate(range(len(STATE))[cut]):
                for word in range(words):
                    b.store(state + (i * words + word), b.load(held + layout.position(lane, word)))

    def _each_bit(
        self,
        b: Builder,
        ks: Ref,
        load: Callable[[Ref], Value],
        swap: Callable[[Value], None],
        step: Callable[[], None],
    ) -> None:
        """A swap is due wherever a bit differs from the one before, and after a last bit of 1."""
        lanes, count, spare = self.field.lanes, -(-self.length // 8), -self.length % 8 * 8
        changes = b.local("changes", (count + 1) * lanes)
        with b.loop(lanes) as lane:
            words = [b.const(0), *read_big_endian(b, ks + lane * self.length, self.length)[::-1]]
            for i, (above, word) in enumerate(zip(words, [*words[1:], b.const(0)], strict=True)):
                gray = word ^ word >> 1 ^ above << 63
                b.store(changes + lane + i * lanes, gray << (0 if i else spare))
        with b.loop(count) as j:
            bits = b.variable("bits", load(changes + j * lanes))
            with b.loop(64 - j.below(1) * spare):
                swap(bits.get().apply("sign"))
                bits.set(bits.get() << 1)
                step()
        swap(load(changes + count * lanes).apply("sign"))

    def _terms(self) -> dict[str, Term]:
        """The next state, by the names of the present one."""
        group = self.group
        by_b = not self.packed and self._is_cheap("b") and not self._is_cheap("c")
        names = "kummer_add", "kummer_double_by_b" if by_b else "kummer_double"
        added, doubled = (group.terms(name, lazy=not self.packed) for name in names)
        steps = {
            f"{j} {name}": term for j, f in enumerate((added, doubled)) for name, term in f.items()
        }
        results = doubled["X3"], doubled["Z3"], added["X3"], added["Z3"]
        return steps | dict(zip(STATE, results, strict=True))

    def _is_cheap(self, constant: str) -> bool:
        return self.field.scale(self.group.constants[constant]) is not None
