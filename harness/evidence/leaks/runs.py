"""The types of a job for the emulator, kept apart so that its process starts quickly."""

from typing import NamedTuple


class Decoded(NamedTuple):
    """An array of elements or points, which only the library can make.

    Each is added to itself by `doubler`, if there is one, so that a point's Z varies too.
    """

    decoder: str
    doubler: str
    size: int  # of each
    encodings: tuple[bytes, ...]


class Rows(NamedTuple):
    """An array of `pointers` pointers, all to the same row."""

    row: bytes | Decoded
    pointers: int


Argument = int | bytes | Decoded | Rows  # all but a number are passed by address


class Experiment(NamedTuple):
    """Runs of a function that differ only in secrets, the most telling first."""

    function: str
    runs: list[tuple[Argument, ...]]
