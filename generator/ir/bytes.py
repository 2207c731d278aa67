"""Records loads and stores of big-endian byte strings, for a machine of either byte order."""

from functools import reduce
from operator import or_

from .builder import Builder
from .nodes import Ref, Value


def read_big_endian(b: Builder, data: Ref, length: int) -> list[Value]:
    """The number's words, low word first."""
    words = [b.load(data + at, op="load_big") for at in range(length - 8, -1, -8)]
    if left := length % 8:
        words.append(reduce(or_, (b.load(data + (left - 1 - i)) << 8 * i for i in range(left))))
    return words


def write_big_endian(b: Builder, out: Ref, length: int, words: list[Value]) -> None:
    for at, word in zip(range(length - 8, -1, -8), words, strict=False):
        b.store(out + at, word, "store_big")
    for i in range(left := length % 8):
        b.store(out + (left - 1 - i), words[length // 8] >> 8 * i)
