"""The contents of a register in Python: a tuple of unsigned integers, low word first."""

from collections.abc import Iterable

Words = tuple[int, ...]


def signed(word: int, bits: int = 64) -> int:
    return word - (word >> bits - 1 << bits)


def to_bytes(words: Iterable[int]) -> bytes:
    return b"".join(word.to_bytes(8, "little") for word in words)


def from_bytes(data: Iterable[int]) -> Words:
    raw = bytes(data)
    return tuple(int.from_bytes(raw[i : i + 8], "little") for i in range(0, len(raw), 8))
