"""Converts elements of a binary tower to and from their byte encoding, read as a number."""

from collections.abc import Sequence
from itertools import groupby

from ...ir.builder import Builder
from ...ir.nodes import Ref, Value
from .field import BinaryField


def from_number(b: Builder, field: BinaryField, r: Ref, words: Sequence[Value]) -> None:
    """r = the element that these words encode. Padding bits are ignored."""
    assert field.basis.field.tower
    moved = _moved(words, field.basis.field.tower.places, field.tower_places, field.words)
    field.write_words(b, r, moved)
    field.converted(r, r, "inward")


def to_number(b: Builder, field: BinaryField, a: Ref) -> list[Value]:
    assert field.basis.field.tower
    field.converted(own := b.local("coordinates", field.words), a, "outward")
    words, places = [b.load(own + i) for i in range(field.words)], field.basis.field.tower.places
    return _moved(words, field.tower_places, places, places[-1] // 64 + 1)


def _moved(
    words: Sequence[Value], sources: Sequence[int], places: Sequence[int], count: int
) -> list[Value]:
    """Moves the bits at `sources` to `places`, with one shift for each run that stays together."""
    moved = [words[0].builder.const(0)] * count
    for (source, place, shift), bits in groupby(
        zip(sources, places, strict=True), lambda s: (s[0] // 64, s[1] // 64, s[1] % 64 - s[0] % 64)
    ):
        run = words[source] & sum(1 << bit % 64 for bit, _ in bits)
        moved[place] |= run << shift if shift > 0 else run >> -shift
    return moved
