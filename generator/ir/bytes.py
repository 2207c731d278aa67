"""Big-endian byte strings as words, on a machine of either byte order."""

from functools import reduce
from itertools import islice
from operator import or_

from .builder import Builder
from .nodes import Ref, Value


def read_big_endian(b: Builder, data: Ref, length: int) -> list[Value]:
    """Low word first."""
    octets = (b.load(data + (length - 1 - i)) << 8 * (i % 8) for i in range(length))
    return [reduce(or_, islice(octets, 8)) for _ in range(0, length, 8)]


def write_big_endian(b: Builder, out: Ref, length: int, words: list[Value]) -> None:
    for i in range(length):
        b.store(out + (length - 1 - i), words[i // 8] >> 8 * (i % 8))
