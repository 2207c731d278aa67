"""Masks, shuffles and linear maps that work on the bytes of a register."""

from collections.abc import Callable, Sequence

from ...ir.nodes import Value
from ...ir.words import from_bytes
from .poly import ones

ByteMap = Callable[[int], int]  # linear over GF(2)
EVERY_BYTE = 0x0101010101010101
LOW_HALVES_FIRST = [0, 1, 2, 3, 8, 9, 10, 11, 4, 5, 6, 7, 12, 13, 14, 15]  # its own inverse


def map_bytes(x: Value, image: ByteMap, gfni: bool) -> Value:
    if gfni:
        return x.apply("affine", bit_block([image(1 << i) for i in range(8)]))
    total = x.builder.const(0, x.shape)
    for shift in (0, 4):
        table = x.builder.const(from_bytes(image(n << shift) for n in range(16)), x.shape)
        if not table.is_zero:
            total ^= table.apply("shuffle_bytes", x >> shift & 15 * EVERY_BYTE)
    return total


def bit_block(images: list[int] | bytes) -> int:
    """The 8 by 8 matrix with these columns, as GFNI takes it: one row a byte, the first on top."""
    block = int.from_bytes(images, "little")
    for distance, mask in ((7, 0x00AA00AA00AA00AA), (14, 0x0000CCCC0000CCCC), (28, 0xF0F0F0F0)):
        moved = (block ^ block >> distance) & mask
        block ^= moved ^ moved << distance
    return int.from_bytes(block.to_bytes(8, "little"), "big")


def runs(length: int, period: int) -> int:
    """A word with `length` ones at the start of each period."""
    return ones(64) // ones(period) * ones(length)


def shuffle(x: Value, order: list[int]) -> Value:
    return x.apply("shuffle_bytes", x.builder.const(from_bytes(order), x.shape))


def perfect_shuffle(rows: Sequence[Value]) -> list[Value]:
    """Interleaves the bytes of the first half of the rows with those of the second half."""
    pairs = zip(rows, rows[len(rows) // 2 :], strict=False)
    return [x.apply(op, y) for x, y in pairs for op in ("interleave_low", "interleave_high")]


def transposed(x: Value) -> Value:
    """Byte i of word j changes places with byte j of word i, in a register of eight words."""
    order = from_bytes(8 * (i % 8) + i // 8 for i in range(64))
    return x.apply("permute_bytes", x.builder.const(order, x.shape))
