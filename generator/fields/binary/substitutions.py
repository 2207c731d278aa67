"""Applies a map that keeps products, such as a run of squarings, with a fraction of its matrix.

Such a map substitutes some w for z. If a is the sum of z^(k j) A_j for short pieces A_j, its image
is the sum of w^(k j) A_j(w), as in Brent and Kung's composition (1978). Every piece takes the same
small matrix, so the pieces can lie side by side: in the lanes, or in the bytes of a shuffle.
"""

from functools import cache
from itertools import chain, product

from ...algebra.linear import Matrix, apply
from ...ir.builder import Builder
from ...ir.elements import Place
from ...ir.nodes import BLOCK, Ref, Value, Variable, table, xor_into
from ...ir.words import from_bytes
from ...passes.routine import Routines, routine
from ..field import Field
from .bytewise import EVERY_BYTE, bit_block, shuffle, transposed
from .matrices import UNROLL


class ByLanes(Routines):
    """For one element. Piece j has the j-th part of every word, and goes to lane j."""

    def __init__(self, narrow: Field, wide: Field, by_blocks: bool) -> None:
        super().__init__("gf_{}")
        self.narrow, self.wide, self.layout, self.by_blocks = narrow, wide, wide.layout, by_blocks
        self.width, self.words = 64 // wide.lanes, wide.words
        self.table_words = self.width * self.words**2

    def encode(self, name: str, matrix: Matrix, doc: str) -> tuple[Ref, Ref]:
        """The tables that `substitute` takes."""
        padded, name = matrix + (0,) * 64, f"{name}_by_{self.width}"
        weights = self.wide.words_of([[padded[at]] for at in range(0, 64, self.width)])
        parts = [padded[64 * i : 64 * i + self.width] for i in range(self.words)]
        if self.by_blocks:
            rows = ([image.to_bytes(8 * self.words, "little") for image in part] for part in parts)
            data = tuple(bit_block(bytes(column)) for r in rows for column in zip(*r, strict=True))
        else:
            data = self.narrow.words_of([[image for part in parts for image in part[::-1]]])
        return (
            table(f"{name}_piece", data, f"{doc}: the image of a piece."),
            table(f"{name}_weights", weights, f"{doc}: each piece's weight."),
        )

    @routine
    def substitute(self, b: Builder) -> None:
        """r = the sum of the images of a's {self.wide.lanes} pieces, each times its weight."""
        wide, layout = self.wide, self.layout
        r, a = b.output("r", self.narrow.size), b.input("a", self.narrow.size)
        matrix, weights = b.input("matrix"), b.input("weights", wide.size)
        totals = [b.variable("total", zero) for zero in layout.constant(b, 0, self.words)]
        with b.loop(self.words) as i:
            add_images = self._add_blocks if self.by_blocks else self._add_rows
            add_images(totals, layout.splat(b.load(a + i)), matrix + i * self.width * self.words)
        images = [total.get() for total in totals]
        if self.by_blocks:
            images = [transposed(x) for x in images]
        limbs, pairs = wide.product(images, wide.read(b, weights)), b.local("pairs", wide.size)
        b.step("Add up the lanes.")
        sums = []
        for j in range(0, self.words, 2):
            x, y, place = limbs[j], limbs[min(j + 1, self.words - 1)], pairs + j * wide.lanes
            b.store(place, x.apply("unpack_low", y) ^ x.apply("unpack_high", y))
            sums.append(_sum([b.load(place + at, BLOCK) for at in range(0, wide.lanes, 2)]))
        self.narrow.write(b, r, sums)

    def _add_blocks(self, totals: list[Variable], word: Value, blocks: Ref) -> None:
        found = self.layout.load(word.builder, blocks, self.words)
        xor_into(totals, [word.apply("affine", block) for block in found])

    def _add_rows(self, totals: list[Variable], word: Value, rows: Ref) -> None:
        b, size = word.builder, self.width // 8
        on_top = (size * (j + 1) + i - 8 & 7 for j in range(self.wide.lanes) for i in range(8))
        bits = b.variable("bits", shuffle(word, list(on_top)))
        with b.loop(self.width, step=UNROLL) as i:
            for j in range(UNROLL):
                row = self.layout.load_shared(b, rows + i * self.words + j * self.words, self.words)
                mask = (bits.get() << j).apply("sign")
                xor_into(totals, [limb & mask for limb in row])
            bits.set(bits.get() << UNROLL)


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
        rows = _shuffled(rows)
        rows = [_sum(rows[i : i + self.bytes]) for i in range(0, 8, self.bytes)]
        for piece, row in enumerate(_shuffled(_shuffled(rows))):
            word.builder.store(r + word + piece * self.field.size, row)

    def _across(self, x: Value) -> Value:
        return self.layout.pick(x, (0, 2, 1, 3)) if self.bytes > 1 else x


def _sum(terms: list[Value]) -> Value:
    half = len(terms) // 2
    return _sum(terms[:half]) ^ _sum(terms[half:]) if half else terms[0]


def _shuffled(rows: list[Value]) -> list[Value]:
    pairs = zip(rows, rows[len(rows) // 2 :], strict=False)
    return [x.apply(op, y) for x, y in pairs for op in ("interleave_low", "interleave_high")]


@cache
def _nibble_images(matrix: Matrix, words: int, piece_bytes: int) -> tuple[int, ...]:
    """By word of the image, nibble of the piece, byte of that word, and half of the register."""

    def tables(start: int) -> list[bytes]:
        images = (apply(matrix[start : start + 4], value) for value in range(16))
        data = b"".join(image.to_bytes(8 * words, "little") for image in images)
        return [data[i :: 8 * words] for i in range(8 * words)]

    starts = (64 * word + shift for word in range(words) for shift in (0, 4))
    nibbles = [[tables(start + 8 * half) for half in range(piece_bytes)] for start in starts]
    places = product(range(words), nibbles, range(8))
    return from_bytes(b"".join(t[8 * word + i] for word, halves, i in places for t in halves))
