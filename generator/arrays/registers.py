"""The base of the array forms that keep a group in registers and inline their products."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import or_
from typing import NamedTuple

from ..fields.layout import Layout
from ..ir.builder import Builder
from ..ir.nodes import WORD, Ref, Value, by_words, walk
from ..passes import finish
from .codec import Codec, read_words, write_words
from .form import Factor, Form

Registers = Sequence[Value]
UNROLLED_NODES = 1000  # of the products in one pass of a loop


def item_at(b: Builder, ref: Ref) -> Value:
    """Loads an item. One from a constant table becomes a constant, so that its uses fold."""
    return b.const(ref.buffer.data[ref.offset]) if ref.buffer.data else b.load(ref)


def in_each(width: int, value: int) -> int:
    """A word with the value in every `width` bits."""
    return sum(value << at for at in range(0, 64, width))


@dataclass(frozen=True, eq=False)
class Group:
    """Elements in registers, in two arrangements. The unused one is dropped as dead code."""

    flat: Registers  # as in memory
    spread: Registers  # as a product wants it
    was_spread: bool  # which of them came first
    is_loose: bool = False  # whether it may be unreduced
    in_base: bool = False
    scalars: Registers = ()  # if it is in the base field, one for each word of `flat`


class Prepared(NamedTuple):
    registers: Registers


class RegisterForm(Form[Group]):
    size: int  # the registers of a group
    width: int  # the bits that an element has of each register, or of each word
    most_unrolled = 8

    def __init__(self, codec: Codec, layout: Layout) -> None:
        super().__init__(codec)
        self.layout, self.shape = layout, layout.shape

    @abstractmethod
    def dot(self, products: Sequence[tuple[Group, Factor]]) -> Group: ...

    def add(self, x: Value, y: Value, subtract: bool) -> Value:
        return x ^ y

    def spread(self, flat: Registers) -> Registers:
        return flat

    def flattened(self, spread: Registers) -> Registers:
        return self.spread(spread)

    def of_flat(self, flat: Registers) -> Group:
        return Group(flat, self.spread(flat), False)

    def of_spread(self, spread: Registers) -> Group:
        return Group(self.flattened(spread), spread, True)

    def tight(self, x: Group) -> Group:
        return x

    def load(self, b: Builder, ref: Ref) -> Group:
        if self.shape == WORD:
            return self.of_flat(read_words(b, ref, self.count * self.codec.size))
        return self.of_flat(self.layout.load(b, by_words(ref), self._lane_words))

    def store(self, b: Builder, ref: Ref, x: Group) -> None:
        if self.shape == WORD:
            return write_words(b, ref, self.count * self.codec.size, self.tight(x).flat)
        self.layout.store(b, by_words(ref), self._lane_words, self.tight(x).flat)

    def factor(self, x: Group) -> Prepared:
        return Prepared(self.tight(x).spread)

    def combine(
        self,
        products: Sequence[tuple[Group, Factor]],
        added: Sequence[Group] = (),
        taken: Sequence[Group] = (),
    ) -> Group:
        terms = [*([self.dot(products)] if products else []), *added]
        total, *rest = terms or [self.zero(taken[0].flat[0].builder)]
        for y, subtract in (*((y, False) for y in rest), *((y, True) for y in taken)):
            x, y = self.tight(total), self.tight(y)
            both = x.was_spread and y.was_spread
            pairs = zip(*((x.spread, y.spread) if both else (x.flat, y.flat)), strict=True)
            sums = [self.add(u, v, subtract) for u, v in pairs]
            total = self.of_spread(sums) if both else self.of_flat(sums)
        return total

    def zero(self, b: Builder) -> Group:
        return self.of_spread([b.const(0, self.shape)] * self.size)

    def constant(self, b: Builder, value: int) -> Group:
        return super().constant(b, value) if value else self.zero(b)

    def carry(self, b: Builder, name: str, x: Group) -> "_Carry":
        return _Carry(self, b, name, x)

    def shelf(self, b: Builder, name: str, slots: int, of_factors: bool = False) -> "_Shelf":
        words = self.factor_words if of_factors else self.words
        return _Shelf(self, b, b.local(name, slots * words), words, of_factors)

    def without_zeros(self, b: Builder, x: Group) -> tuple[Group, Callable[[Group], Group]]:
        spread = self.tight(x).spread
        kept, one = self.nonzero(spread), self.tight(self.constant(b, 1)).spread
        pairs = zip(spread, kept, one, strict=True)

        def restore(y: Group) -> Group:
            return self.of_spread([u & k for u, k in zip(y.spread, kept, strict=True)])

        return self.of_spread([u | c & (k ^ -1) for u, k, c in pairs]), restore

    def nonzero(self, spread: Registers) -> Registers:
        """A mask for each register: which of its bits belong to an element other than 0."""
        return [self.mask(reduce(or_, spread))] * self.size

    def mask(self, x: Value) -> Value:
        """All ones in each field of `width` bits that is nonzero."""
        if self.width == 64:
            return x.equals(0) ^ -1
        low = in_each(self.width, (1 << self.width - 1) - 1)
        return self.filled((x & low) + low | x)

    def filled(self, x: Value) -> Value:
        """Fills each field of `width` bits with copies of its top bit."""
        if self.width == 8 and self.layout.has("sign_bytes"):
            return x.apply("sign_bytes")
        top = x & in_each(self.width, 1 << self.width - 1)
        return top - (top >> self.width - 1) | top

    def inverses(self, b: Builder, x: Group) -> Group:
        """The elements share one inversion, by Montgomery's trick."""
        codec, rounds = self.codec, self.count.bit_length() - 1
        twice, others = codec.array(b, "twice", 2 * self.count), self.shelf(b, "others", rounds)
        total = self.carry(b, "product", x)
        with b.loop(rounds) as i:
            for at in (0, self.count * codec.size):
                self.store(b, twice + at, total.value)
            others[i] = other = self.load(b, twice + (b.const(codec.size) << i))
            total.value = self.times(total.value, other)
        b.step("Each is now the product of them all.")
        self.store(b, twice, total.value)
        codec.inv(twice, twice)
        total.value = self.splat(b, twice)
        with b.loop(rounds) as i:
            total.value = self.times(total.value, others[i])
        return total.value

    # What it costs, found by trial

    @property
    def words(self) -> int:  # type: ignore[override]
        return self.size * self.shape.words

    @cached_property
    def factor_words(self) -> int:  # type: ignore[override]
        b = Builder("trial")
        factor = self.factor(self.splat(b, self.codec.input(b, "a")))
        return len(factor.registers) * self.shape.words

    @cached_property
    def nodes(self) -> int:
        """The number of IR operations in one product, with its loads and its store."""
        b = Builder("trial")
        x, y = (self.load(b, self.codec.input(b, name)) for name in "ab")
        self.store(b, self.codec.output(b), self.times(x, y))
        return sum(node.op != "const" for node in walk(finish(b).body))

    @cached_property
    def unroll(self) -> int:  # type: ignore[override]
        most = self.most_unrolled if self.shape != WORD else min(4, self.most_unrolled)
        return 1 << max(1, min(most, UNROLLED_NODES // self.nodes)).bit_length() - 1

    @property
    def _lane_words(self) -> int:
        return self.count * self.codec.storage.bytes // 8 // self.layout.lanes


class _Carry:
    def __init__(self, form: RegisterForm, b: Builder, name: str, x: Group) -> None:
        self.form = form
        self.variables = [b.variable(name, register) for register in form.tight(x).spread]

    @property
    def value(self) -> Group:
        return self.form.of_spread([variable.get() for variable in self.variables])

    @value.setter
    def value(self, x: Group) -> None:
        for variable, register in zip(self.variables, self.form.tight(x).spread, strict=True):
            variable.set(register)


@dataclass(frozen=True)
class _Shelf:
    form: RegisterForm
    b: Builder
    start: Ref
    words: int  # of a slot
    of_factors: bool

    def __getitem__(self, i: Value | int) -> Group | Prepared:
        registers = [self.b.load(ref, self.form.shape) for ref in self._places(i)]
        return Prepared(registers) if self.of_factors else self.form.of_spread(registers)

    def __setitem__(self, i: Value | int, x: Group | Prepared) -> None:
        registers = x.registers if isinstance(x, Prepared) else self.form.tight(x).spread
        for ref, register in zip(self._places(i), registers, strict=True):
            self.b.store(ref, register)

    def _places(self, i: Value | int) -> list[Ref]:
        slot = self.start + i * self.words
        return [slot + at for at in range(0, self.words, self.form.shape.words)]
