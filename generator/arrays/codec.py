"""Converts single elements between the caller's memory layout and the field's own."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property, reduce
from operator import or_

from ..algebra import linear
from ..algebra.extension import folds_quickly, nearest_power
from ..fields.binary.basis import Basis
from ..fields.binary.field import BinaryField
from ..fields.binary.numbers import from_number, to_number
from ..fields.extension.field import ExtensionField
from ..fields.field import Field
from ..ir.builder import Builder
from ..ir.nodes import BLOCK, Buffer, Function, Operand, Ref, Value, by_words, table
from ..passes import finish
from ..passes.routine import Routines, routine, short_name
from ..spec.storage import MONTGOMERY, REFLECTED, Storage


def read_words(b: Builder, ref: Ref, items: int) -> list[Value]:
    """Loads items into 64-bit words one at a time, so that byte order does not matter."""
    bits = ref.buffer.bits
    words = (range(at, min(items, at + 64 // bits)) for at in range(0, items, 64 // bits))
    return [reduce(or_, (b.load(ref + i) << i * bits % 64 for i in word)) for word in words]


def write_words(b: Builder, ref: Ref, items: int, words: Sequence[Value]) -> None:
    for i in range(items):
        word, shift = divmod(i * ref.buffer.bits, 64)
        b.store(ref + i, words[word] >> shift)


class Codec(Routines, ABC):
    """The routines that decode, encode and copy elements in one `Storage` layout."""

    is_plain: bool  # whether there is nothing to convert

    def __init__(self, field: Field, storage: Storage, pattern: str = "stored_{}") -> None:
        super().__init__(pattern)
        self.field, self.storage, self.target = field, storage, field.layout.target
        self.size, self.bits = storage.size, storage.bits

    @abstractmethod
    def held(self, value: int) -> int:
        """How a constant in the polynomial basis is stored: its items, as one integer."""

    @abstractmethod
    def _decode(self, b: Builder, r: Ref, a: Ref) -> None: ...

    @abstractmethod
    def _encode(self, b: Builder, r: Ref, a: Ref) -> None: ...

    @abstractmethod
    def _embed(self, b: Builder, r: Ref, base: Value) -> None: ...

    def input(self, b: Builder, name: str) -> Ref:
        return b.input(name, bits=self.bits)

    def output(self, b: Builder, name: str = "r") -> Ref:
        return b.output(name, bits=self.bits)

    def array(self, b: Builder, name: str, count: int = 1) -> Ref:
        return b.local(name, count * self.size, self.bits)

    def constant(self, value: int) -> Ref:
        held, ones = self.held(value), (1 << self.bits) - 1
        items = tuple(held >> self.bits * i & ones for i in range(self.size))
        name = f"stored_{short_name(held)}"
        return table(name, items, f"The element {value:#x}, as it is stored.", self.bits)

    @routine
    def decode(self, b: Builder) -> None:
        """From an element as it is stored."""
        self._decode(b, self.field.element.output(b), self.input(b, "a"))

    @routine
    def encode(self, b: Builder) -> None:
        """To an element as it is stored."""
        self._encode(b, self.output(b), self.field.element.inputs(b, "a", 1))

    @routine
    def embed(self, b: Builder) -> None:
        """r = a, which lies in the field below."""
        r, a = self.output(b), b.input("a", 1, self.storage.base_bits)
        self._embed(b, r, b.load(a))

    @routine
    def copy(self, b: Builder) -> None:
        """r = a."""
        r, a = self.output(b), self.input(b, "a")
        whole = self.size & -128 // self.bits if self.target.lanes > 1 else 0
        with b.loop(whole, step=128 // self.bits) as i:
            b.store(r + i, b.load(a + i, BLOCK))
        with b.loop(self.size, whole) as i:
            b.store(r + i, b.load(a + i))

    @routine
    def fill(self, b: Builder) -> None:
        """Copies n elements, and adds zeros up to `room`."""
        r, a = self.output(b), self.input(b, "a")
        n, room = (b.argument(name, secret=False) * self.size for name in ("n", "room"))
        whole, step = b.const(0), 128 // self.bits
        if self.target.lanes > 1:
            with b.loop(room & -step, step=step) as i:
                b.store(r + i, b.const(0, BLOCK))
            with b.loop(whole := n & -step, step=step) as i:
                b.store(r + i, b.load(a + i, BLOCK))
        with b.loop(room, room & -step if self.target.lanes > 1 else n) as i:
            b.store(r + i, b.const(0))
        with b.loop(n, whole) as i:
            b.store(r + i, b.load(a + i))

    add = cached_property(lambda self: self.wrapped(self.field.add))
    mul = cached_property(lambda self: self.wrapped(self.field.mul))
    inv = cached_property(lambda self: self.wrapped(self.field.inverse()))

    def wrapped(self, inner: Function) -> Function:
        """The same function on stored elements."""
        if self.is_plain:
            return inner
        if (inner,) not in self.built:
            self.built[inner,] = self._wrap(inner)
        return self.built[inner,]

    def _wrap(self, inner: Function) -> Function:
        b = Builder(self.pattern.format(inner.name))
        if inner.vartime:
            b.variable_time()
        args, results = list[Operand](), []
        for param in inner.params:
            assert isinstance(param, Buffer)
            declare = b.input if param.role == "input" else b.output
            if not param.type:
                args.append(declare(param.name, param.size, param.bits))
                continue
            stored = declare(param.name, self.size, self.bits)
            args.append(own := b.local(f"own_{param.name}", self.field.words))
            if param.role == "input":
                self.decode(own, stored)
            else:
                results.append((stored, own))
        returned = b.call(inner, *args)
        for stored, own in results:
            self.encode(stored, own)
        if returned is not None:
            b.returns(returned)
        return finish(b, inner.doc)


class BinaryCodec(Codec):
    def __init__(self, field: Field, storage: Storage, basis: Basis) -> None:
        super().__init__(field, storage)
        self.basis, self.is_plain = basis, storage.bits == 64 and not storage.shift
        self.factor = field.combine("^", 2, storage.shift) if storage.shift else 1

    def held(self, value: int) -> int:
        if self.storage.layout == REFLECTED:
            bits = f"{value:0{8 * self.size}b}"[::-1]
            return int.from_bytes(int(bits, 2).to_bytes(self.size, "big"), "little")
        if self.storage.shift:
            return self.field.combine("*", value, self.factor)
        return linear.apply(self.basis.from_standard, value)

    def _decode(self, b: Builder, r: Ref, a: Ref) -> None:
        if self.storage.shift:
            return self._scale(b, r, a, self.field.combine("/", 1, self.factor))
        self.field.write_words(b, r, list(map(self._reflected, read_words(b, a, self.size))))

    def _encode(self, b: Builder, r: Ref, a: Ref) -> None:
        if self.storage.shift:
            return self._scale(b, r, a, self.factor)
        words = read_words(b, a, self.field.words)
        write_words(b, r, self.size, list(map(self._reflected, words)))

    def _embed(self, b: Builder, r: Ref, base: Value) -> None:
        mask, one = base.bit_mask(), self.held(1)
        words = [mask & (one >> at) % (1 << 64) for at in range(0, self.size * self.bits, 64)]
        write_words(b, r, self.size, words)

    def _scale(self, b: Builder, r: Ref, a: Ref, factor: int) -> None:
        self.field.mul(r, a, self.field.fixed(factor))

    def _reflected(self, word: Value) -> Value:
        """Reverses the bits of each byte, if the layout is reflected as GHASH's is."""
        if self.storage.layout == REFLECTED:
            for distance, byte in ((4, 0x0F), (2, 0x33), (1, 0x55)):
                mask = byte * 0x0101010101010101
                word = word >> distance & mask | (word & mask) << distance
        return word


class TowerCodec(BinaryCodec):
    """For a binary tower whose elements are stored as their coordinates in the tower's basis."""

    field: BinaryField

    def __init__(self, field: BinaryField, storage: Storage) -> None:
        super().__init__(field, storage, field.basis)
        self.is_plain = False

    def held(self, value: int) -> int:
        return self.basis.field.written(value)

    @routine
    def add(self, b: Builder) -> None:
        """r = a + b, in any basis."""
        r, x, y = self.output(b), self.input(b, "a"), self.input(b, "b")
        with b.loop(self.size) as i:
            b.store(r + i, b.load(x + i) ^ b.load(y + i))

    def _decode(self, b: Builder, r: Ref, a: Ref) -> None:
        from_number(b, self.field, r, read_words(b, a, self.size))

    def _encode(self, b: Builder, r: Ref, a: Ref) -> None:
        write_words(b, r, self.size, to_number(b, self.field, a))


class OddCodec(Codec):
    field: ExtensionField

    def __init__(self, field: ExtensionField, storage: Storage, lenient: bool = False) -> None:
        """If `lenient`, it reduces the coefficients that it reads."""
        super().__init__(field, storage, "lenient_{}" if lenient else "stored_{}")
        self.prime, self.degree = field.scalar.prime, field.degree
        self.most = (1 << self.prime.p.bit_length() if lenient else self.prime.p) - 1
        self.is_plain = storage.bits == 64 and not lenient
        # A host may fold by 2^n and stop there, as Plonky3 and stwo do.
        p, spec = self.prime.p, field.decisions.site.spec
        self.may_be_unreduced = (
            not self.prime.shift and folds_quickly(p) and nearest_power(p)[1] > 0
        ) and bool(spec.layout or not spec.curve)

    def held(self, value: int) -> int:
        coefficients = map(self.prime.held, self.field.ring.coefficients(value))
        return sum(c << self.storage.base_bits * i for i, c in enumerate(coefficients))

    def _decode(self, b: Builder, r: Ref, a: Ref) -> None:
        if self.most < self.prime.p and self._is_alike:
            return self.field.write(b, r, self.field.read(b, by_words(a)))
        items = [b.load(a + i) for i in range(self.size)]
        if self.bits == 64:
            numbers = self.prime.unpack(items, self.degree, self.most)
        else:
            numbers = [self.prime.zero(b).of(item, self.most) for item in items]
        write_words(b, r, self.field.words, self.prime.pack(numbers))

    def _encode(self, b: Builder, r: Ref, a: Ref) -> None:
        if self._is_alike:
            return self.field.write(b, by_words(r), self.field.read(b, a))
        numbers = self.prime.unpack(read_words(b, a, self.field.words), self.degree)
        for i, number in enumerate(numbers):
            b.store(r + i, number.value)

    def _embed(self, b: Builder, r: Ref, base: Value) -> None:
        if self.prime.shift and self.storage.layout != MONTGOMERY:
            number = self.prime.zero(b).of(base, self.most)
            [base] = self.prime.pack([self.prime.by_constant(number, self.prime.held(1))])
        for i in range(self.size):
            b.store(r + i, b.const(0) if i else base)

    @property
    def _is_alike(self) -> bool:
        """Whether the two layouts match, so that the field's own loads and stores can copy."""
        same = self.storage.base_bits == self.prime.width and self.degree % 2 == 0
        return self.bits == 64 or (same and self.field.layout.limb_words > 1)
