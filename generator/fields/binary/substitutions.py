"""Applies a ring homomorphism, such as a multi-squaring, with a fraction of its matrix.

Such a map substitutes some w for z. If a is the sum of z^(k j) A_j for short pieces A_j, its image
is the sum of w^(k j) A_j(w), as in Brent and Kung's composition (1978). Every piece takes the same
small matrix, so the pieces can lie side by side: in the lanes, or in the bytes of a shuffle.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cache
from itertools import chain, product

from ...algebra.linear import Matrix, apply
from ...ir.builder import Builder
from ...ir.elements import Place
from ...ir.nodes import BLOCK, Ref, Value, table, xor_into
from ...ir.words import from_bytes
from ...passes.routine import Routines, routine
from ..field import Field
from .bytewise import EVERY_BYTE, LOW_HALVES_FIRST, bit_block, perfect_shuffle, shuffle, transposed


class ByLanes(Routines, ABC):
    """For one element. Piece j has the j-th part of every word, and goes to lane j."""

    step: int  # the bits of a piece that one register of the table serves

    def __init__(self, narrow: Field, wide: Field) -> None:
        super().__init__(narrow.pattern)
        self.narrow, self.wide, self.layout = narrow, wide, wide.layout
        self.width, self.words = 64 // wide.lanes, wide.words
        self.table_words = self.words * self.width // self.step * wide.size

    @abstractmethod
    def entries(self, images: Matrix) -> Iterable[int]:
        """The table for `step` bits."""

    @abstractmethod
    def indexes(self, word: Value) -> list[Value]:
        """The table index for each `step` bits of the pieces in a word."""

    @abstractmethod
    def look_up(self, entries: Value, index: Value) -> Value: ...

    @abstractmethod
    def in_lanes(self, total: Value) -> Value:
        """One word of each piece's image, from the order that `look_up` leaves them in."""

    def encode(self, name: str, matrix: Matrix, doc: str) -> tuple[Ref, Ref]:
        """The tables that `substitute` takes."""
        padded, name = matrix + (0,) * 64, f"{name}_by_{self.width}"
        weights = self.wide.words_of([[padded[at]] for at in range(0, 64, self.width)])
        starts = (64 * i + at for i in range(self.words) for at in range(0, self.width, self.step))
        data = chain.from_iterable(self.entries(padded[at : at + self.step]) for at in starts)
        return (
            table(f"{name}_piece", tuple(data), f"{doc}: the image of a piece."),
            table(f"{name}_weights", weights, f"{doc}: each piece's weight."),
        )

    @routine
    def substitute(self, b: Builder) -> None:
        """r = the sum of the images of a's {self.wide.lanes} pieces, each times its weight."""
        wide, layout = self.wide, self.layout
        r, a = b.output("r", self.narrow.size), b.input("a", self.narrow.size)
        entries, weights = b.input("entries"), b.input("weights", wide.size)
        totals = [b.variable("total", zero) for zero in layout.constant(b, 0, self.words)]
        with b.loop(self.words) as i:
            own = entries + i * (self.table_words // self.words)
            for j, index in enumerate(self.indexes(layout.splat(b.load(a + i)))):
                found = wide.read(b, own + j * wide.size)
                xor_into(totals, [self.look_up(each, index) for each in found])
        images = [self.in_lanes(total.get()) for total in totals]
        limbs, pairs = wide.product(images, wide.read(b, weights)), b.local("pairs", wide.size)
        b.step("Add up the lanes.")
        sums = []
        for j in range(0, self.words, 2):
            x, y, place = limbs[j], limbs[min(j + 1, self.words - 1)], pairs + j * wide.lanes
            b.store(place, x.apply("unpack_low", y) ^ x.apply("unpack_high", y))
            sums.append(_sum([b.load(place + at, BLOCK) for at in range(0, wide.lanes, 2)]))
        self.narrow.write(b, r, sums)


class ByBlocks(ByLanes):
    """For eight lanes with GFNI. A piece has one byte of a word."""

    step = 8

    def entries(self, images: Matrix) -> Iterable[int]:
        rows = (image.to_bytes(8 * self.words, "little") for image in images)
        return (bit_block(bytes(column)) for column in zip(*rows, strict=True))

    def indexes(self, word: Value) -> list[Value]:
        return [word]

    def look_up(self, entries: Value, index: Value) -> Value:
        return index.apply("affine", entries)

    def in_lanes(self, total: Value) -> Value:
        return transposed(total)


class ByPairs(ByLanes):
    """For four lanes. Two bits choose 32 bits of an image, in each block of the register."""

    step = 2

    def entries(self, images: Matrix) -> Iterable[int]:
        sums = [apply(images, value).to_bytes(8 * self.words, "little") for value in range(4)]
        return from_bytes(b"".join(s[i : i + 4] for i in range(0, 8 * self.words, 4) for s in sums))

    def indexes(self, word: Value) -> list[Value]:
        pieces = shuffle(word, [2 * (i // 4) + i % 2 for i in range(16)])
        return [pieces >> at for at in range(0, self.width, self.step)]

    def look_up(self, entries: Value, index: Value) -> Value:
        return entries.apply("shuffle_halves", index)

    def in_lanes(self, total: Value) -> Value:
        return shuffle(self.layout.pick(total, (0, 2, 1, 3)), LOW_HALVES_FIRST)


class ByShuffles(Routines):
    """For two or four lanes. A byte shuffle looks up four bits of each of 16 pieces at once.

    A piece has the same one or two bytes of every word. With two, each has half of the register.
    """

    def __init__(self, field: Field) -> None:
        super().__init__(field.pattern)
        self.field, self.layout = field, field.layout
        self.bytes, self.pieces = field.lanes // 2, 16 // field.lanes
        self.table_words = 16 * field.words * field.size

    def encode(self, name: str, matrix: Matrix, doc: str) -> tuple[Ref, Ref]:
        """The tables that `substitute` takes."""
        field, padded = self.field, matrix + (0,) * 64
        starts = range(8 * self.bytes, 64, 8 * self.bytes)
        weights = chain.from_iterable(field.words_of([[padded[i]]] * field.lanes) for i in starts)
        entries, name = _nibble_images(padded, field.words, self.bytes), name + self.layout.tag
        return (
            table(f"{name}_nibbles", entries, f"{doc}: the bytes of each nibble's images."),
            table(f"{name}_weights", tuple(weights), f"{doc}: each piece's weight."),
        )

    @routine
    def substitute(self, b: Builder) -> None:
        """r = the sum of the images of a's {self.pieces} pieces, each times its weight."""
        element = self.field.element
        r, a, entries = element.output(b), b.input("a", element.size), b.input("entries")
        weights = element.inputs(b, "weights", self.pieces - 1)
        images = element.array(b, "images", self.pieces)
        self.map_pieces(images, a, entries)
        r.value = sum((images[j] * weights[j - 1] for j in range(1, self.pieces)), images[0])

    @routine
    def map_pieces(self, b: Builder) -> None:
        """r[j] = the image of piece j of a."""
        field, layout, lanes = self.field, self.layout, self.field.lanes
        r, a = field.element.output(b, count=self.pieces), b.input("a", field.size)
        entries, nibbles = b.input("entries"), b.local("nibbles", 2 * field.size)
        b.step("Each block gets one byte of every piece.")
        places = product(range(self.bytes), range(self.pieces), range(2))
        order = [8 * lane + self.bytes * piece + byte for byte, piece, lane in places]
        with b.loop(field.size, step=lanes) as at:
            limb = self._across(shuffle(b.load(a + at, layout.shape), order))
            layout.store(b, nibbles + at * 2, 2, [limb >> n & 15 * EVERY_BYTE for n in (0, 4)])
        with b.loop(field.size, step=lanes) as word:
            totals = [b.variable("total", b.const(0, layout.shape)) for _ in range(8)]
            with b.loop(2 * field.size, step=lanes) as at:
                index = b.load(nibbles + at, layout.shape)
                found = layout.load(b, entries + (word * (2 * field.words) + at) * 8, 8)
                xor_into(totals, [row.apply("shuffle_bytes", index) for row in found])
            self._store_words(r, word, [self._across(total.get()) for total in totals])

    def _store_words(self, r: Place, word: Value, rows: list[Value]) -> None:
        """Row i has byte i of that word, for every piece."""
        word.builder.step("Three perfect shuffles bring each word's bytes together.")
        rows = perfect_shuffle(rows)
        rows = [_sum(rows[i : i + self.bytes]) for i in range(0, 8, self.bytes)]
        for piece, row in enumerate(perfect_shuffle(perfect_shuffle(rows))):
            word.builder.store(r + word + piece * self.field.size, row)

    def _across(self, x: Value) -> Value:
        return self.layout.pick(x, (0, 2, 1, 3)) if self.bytes > 1 else x


def _sum(terms: list[Value]) -> Value:
    half = len(terms) // 2
    return _sum(terms[:half]) ^ _sum(terms[half:]) if half else terms[0]


@cache
def _nibble_images(matrix: Matrix, words: int, piece_bytes: int) -> tuple[int, ...]:
    """The shuffle tables for `ByShuffles`.

    They are ordered by word of the image, nibble of the piece, byte of that word, and half of the
    register.
    """

    def tables(start: int) -> list[bytes]:
        images = (apply(matrix[start : start + 4], value) for value in range(16))
        data = b"".join(image.to_bytes(8 * words, "little") for image in images)
        return [data[i :: 8 * words] for i in range(8 * words)]

    starts = (64 * word + shift for word in range(words) for shift in (0, 4))
    nibbles = [[tables(start + 8 * half) for half in range(piece_bytes)] for start in starts]
    places = product(range(words), nibbles, range(8))
    return from_bytes(b"".join(t[8 * word + i] for word, halves, i in places for t in halves))
