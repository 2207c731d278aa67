"""Applies any linear map of the field, given as a dense matrix."""

from collections.abc import Callable
from functools import cache
from itertools import chain

from ...algebra.linear import Matrix, apply
from ...ir.builder import Builder
from ...ir.nodes import BLOCK, Function, Ref, Value, Variable, table, xor_into
from ...ir.words import from_bytes
from ...passes.routine import Routines, routine
from ..field import Field
from ..layout import Layout
from .bytewise import bit_block, transposed

WINDOW = 4  # bits that index a table at once
UNROLL = 4


class Matrices(Routines):
    def __init__(self, field: Field, degree: int, wide: Layout) -> None:
        super().__init__(field.pattern)
        self.field, self.layout, self.degree, self.wide = field, field.layout, degree, wide
        self.words = field.words
        self.by_blocks = wide.has("affine") and wide.has("permute_bytes")

    @property
    def constant_time(self) -> Function:
        if not self.by_blocks:
            return self.map_rows
        return self.map_blocks if self.layout.lanes > 1 else self.map_blocks_alone

    def encode(self, name: str, matrix: Matrix, doc: str) -> Ref:
        """The table that `constant_time` takes."""
        if self.by_blocks:
            return table(f"{name}_blocks", _blocks(matrix, self.words), f"{doc}: 8 by 8 blocks.")
        return table(f"{name}_rows", _rows(matrix, self.words), f"{doc}: the image of each bit.")

    def apply(self, r: Ref, a: Ref, name: str, matrix: Matrix) -> None:
        self.constant_time(
            r, a, self.encode(name, matrix, f"The change of basis, {name.replace('_', ' ')}")
        )

    def encode_windows(self, name: str, matrix: Matrix, doc: str) -> Ref:
        """The table that `map_windows_vartime` takes."""
        parts = (matrix[i : i + WINDOW] + (0,) * WINDOW for i in range(0, self.degree, WINDOW))
        sums = tuple(apply(part, value) for part in parts for value in range(1 << WINDOW))
        return table(f"{name}_windows", _rows(sums, self.words), f"{doc}: each window's image.")

    @routine
    def map_rows(self, b: Builder) -> None:
        """r = the sum of the rows that the coefficients of a select."""
        (r, a), rows = self._operands(b), b.input("rows")
        totals = self._totals(b)

        def scan(word: Value, count: int) -> None:
            limb = self.layout.load_each(b, a + word * self.layout.lanes)
            padded = count + -count % UNROLL
            bits = b.variable("bits", limb << 64 - padded)
            with b.loop(padded, step=UNROLL) as i:
                top = rows + (word * 64 + (padded - UNROLL) - i) * self.words
                current = bits.get()
                for j in range(UNROLL):
                    mask = (current << j).apply("sign")
                    row = self.layout.load_shared(
                        b, top + (UNROLL - 1 - j) * self.words, self.words
                    )
                    xor_into(totals, [limb & mask for limb in row])
                bits.set(current << UNROLL)

        self._each_word(b, scan)
        self.field.write(b, r, [total.get() for total in totals])

    @routine
    def map_windows_vartime(self, b: Builder) -> None:
        """r = the sum of a table entry for each window of a."""
        b.variable_time()
        (r, a), entries = self._operands(b), b.input("entries")
        totals = self._totals(b)
        stride = self.words << WINDOW

        def scan(word: Value, count: int) -> None:
            bits, first = b.load(a + word), entries + word * (64 // WINDOW * stride)
            for j in range(-(-count // WINDOW)):
                value = bits >> WINDOW * j & (1 << WINDOW) - 1
                xor_into(totals, self.field.read(b, first + j * stride + value * self.words))

        self._each_word(b, scan)
        self.field.write(b, r, [total.get() for total in totals])

    @routine
    def map_blocks(self, b: Builder) -> None:
        """r = a matrix times a, in every lane."""
        (r, a), blocks = self._operands(b), b.input("blocks")
        self.field.write(b, r, self._by_blocks(b, self.field.read(b, a), blocks))

    @routine
    def map_blocks_alone(self, b: Builder) -> None:
        """r = a matrix times a."""
        (r, a), blocks = self._operands(b), b.input("blocks")
        lanes = b.local("lanes", self.words * self.wide.lanes)
        image = self._by_blocks(b, self.wide.load_shared(b, a, self.words), blocks)
        self.wide.store(b, lanes, self.words, image)
        self.wide.extract(self.words, 0)(r, lanes)

    def _by_blocks(self, b: Builder, limbs: list[Value], blocks: Ref) -> list[Value]:
        wide, size = self.wide, self.words * self.wide.lanes
        b.step("Transpose, so that a word holds one byte of every lane.")
        columns = b.local("columns", size)
        wide.store(b, columns, self.words, [transposed(x) for x in limbs])
        totals = [b.variable("total", b.const(0, wide.shape)) for _ in limbs]
        whole = _whole_words(self.degree)
        with b.loop(_byte_count(self.degree) // 2) as i:
            pair, row = columns + i * 2, blocks + i * ((self.words + whole) * wide.lanes)
            for j in range(2):
                column = wide.splat(b.load(pair + j))
                parts = wide.load(b, row + j * whole * wide.lanes, whole)
                xor_into(totals[:whole], [column.apply("affine", part) for part in parts])
            if whole < self.words:
                both = b.load(pair, BLOCK).convert("splat_block", wide.shape)
                part = b.load(row + 2 * whole * wide.lanes, wide.shape)
                xor_into(totals[whole:], [both.apply("affine", part)])
        sums = [total.get() for total in totals]
        sums[whole:] = [
            wide.pick(x, (0, 2, 4, 6)) ^ wide.pick(x, (1, 3, 5, 7)) for x in sums[whole:]
        ]
        return [transposed(x) for x in sums]

    def _operands(self, b: Builder) -> tuple[Ref, Ref]:
        """Declares r and a as plain words, not elements, as a matrix may change the basis."""
        return b.output("r", self.field.size), b.input("a", self.field.size)

    def _totals(self, b: Builder) -> list[Variable]:
        return [b.variable("total", zero) for zero in self.layout.constant(b, 0, self.words)]

    def _each_word(self, b: Builder, scan: Callable[[Value, int], None]) -> None:
        whole, rest = divmod(self.degree, 64)
        if whole:
            with b.loop(whole) as word:
                scan(word, 64)
        if rest:
            scan(b.const(whole), rest)


def _byte_count(degree: int) -> int:
    """An element's bytes, rounded up to even so that terms pair into three-input XORs."""
    return (degree + 15) // 16 * 2


def _whole_words(degree: int) -> int:
    """The words that get a register each. A last one that is half empty shares its register."""
    return (degree + 31) // 64


@cache
def _rows(matrix: Matrix, words: int) -> tuple[int, ...]:
    padded = matrix + (0,) * (-len(matrix) % UNROLL)
    return from_bytes(b"".join(row.to_bytes(8 * words, "little") for row in padded))


@cache
def _blocks(matrix: Matrix, words: int) -> tuple[int, ...]:
    padded = matrix + (0,) * (8 * _byte_count(len(matrix)) - len(matrix))
    rows = [row.to_bytes(8 * words, "little") for row in padded]
    bands = (zip(*rows[i : i + 8], strict=True) for i in range(0, len(rows), 8))
    columns = [[bit_block(bytes(images)) for images in band] for band in bands]
    blocks, cut = list[int](), 8 * _whole_words(len(matrix))
    for even, odd in zip(columns[::2], columns[1::2], strict=True):
        in_turns = chain.from_iterable(zip(even[cut : cut + 4], odd[cut : cut + 4], strict=True))
        blocks += [*even[:cut], *odd[:cut], *in_turns]
    return tuple(blocks)
