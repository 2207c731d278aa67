"""How elements sit in registers and memory, and the moves between the two arrangements.

A *limb* is part of one element and a *lane* is an independent element. The narrow layout holds one
element in the public word order. The wide layout puts word i of each of several elements in
register i, so that one kernel makes as many products as there are lanes.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, reduce
from operator import xor

from ..ir.builder import Builder
from ..ir.nodes import BLOCK, WORD, Ref, Shape, Value
from ..passes.routine import Routines, family
from ..targets.target import Target

Source = tuple[Ref, int]  # a wide value and one of its lanes
Lanes = Sequence[int | None]
LONGEST_UNROLLED = 40  # words; only a scalar's digits are longer


class Layout(Routines):
    """Sizes given to these routines count the words of one lane."""

    def __init__(self, target: Target, lanes: int, limb_words: int) -> None:
        self.target, self.lanes, self.limb_words = target, lanes, limb_words
        self.shape = Shape(lanes * limb_words)
        self.tag = f"_x{lanes}" if lanes > 1 else ""
        super().__init__("{}" + self.tag)

    @staticmethod
    def narrow(target: Target) -> Layout:
        return Layout(target, 1, min(target.lanes, 2))

    @staticmethod
    def wide(target: Target) -> Layout:
        return Layout(target, target.lanes, 1)

    def has(self, op: str) -> bool:
        return self.target.has(op, self.shape)

    def load(self, b: Builder, ref: Ref, size: int) -> list[Value]:
        return [b.load(ref + at, self.shape, f"load{part}") for at, part in self._limbs(size)]

    def load_each(self, b: Builder, ref: Ref) -> Value:
        """One word for each lane, filling its limb."""
        return self.splat(b.load(ref)) if self.lanes == 1 else b.load(ref, self.shape)

    def store(self, b: Builder, ref: Ref, size: int, limbs: Sequence[Value]) -> None:
        for (at, part), limb in zip(self._limbs(size), limbs, strict=True):
            b.store(ref + at, limb, f"store{part}")

    def load_shared(self, b: Builder, ref: Ref, size: int) -> list[Value]:
        """One narrow value, in every lane."""
        if self.lanes == 1:
            return self.load(b, ref, size)
        if self.limb_words > 1:
            blocks = Layout.narrow(self.target).load(b, ref, size)
            return [block.convert("splat_block", self.shape) for block in blocks]
        return [self.splat(b.load(ref + i)) for i in range(size)]

    def splat(self, word: Value) -> Value:
        return word if self.shape == WORD else word.convert("splat", self.shape)

    def constant(self, b: Builder, value: int, size: int) -> list[Value]:
        words = [value >> 64 * i & WORD.ones for i in range(size + 1)]
        step = self.limb_words
        return [b.const(tuple(words[i : i + step]), self.shape) for i in range(0, size, step)]

    def pick(self, limb: Value, lanes: Lanes) -> Value:
        """Lane j of the result is lane lanes[j] of the limb, or zero."""
        return limb.apply("pick", self.indexes(limb.builder, lanes))

    def indexes(self, b: Builder, lanes: Lanes) -> Value:
        padded = [*lanes, *[None] * (self.lanes - len(lanes))]
        starts = (self.limb_words * (self.lanes if lane is None else lane) for lane in padded)
        return b.const(tuple(at + i for at in starts for i in range(self.limb_words)), self.shape)

    def store_lanes(self, b: Builder, refs: Sequence[Ref], size: int, limbs: list[Value]) -> None:
        """Stores the first lanes, each as a narrow value."""
        step, narrow = self.shape.words, Layout(self.target, 1, self.limb_words)
        held = b.local("held", step * len(limbs))
        for i, limb in enumerate(limbs):
            b.store(held + step * i, limb)
        for lane, ref in enumerate(refs):
            starts = range(lane * self.limb_words, step * len(limbs), step)
            narrow.store(b, ref, size, [b.load(held + at, narrow.shape) for at in starts])

    def route(self, b: Builder, r: Ref, size: int, sums: Sequence[Sequence[Source]]) -> None:
        """Fills each lane of r with the sum of the lanes that it names, and the rest with zero."""
        assert all(ref.index is None for each in sums for ref, _ in each)
        with b.loop(size * self.lanes, step=self.lanes) as at:
            load = cache(lambda buffer, offset: b.load(Ref(buffer, offset) + at, self.shape))
            limbs = [[(load(ref.buffer, ref.offset), j) for ref, j in each] for each in sums]
            b.store(r + at, self.routed(limbs, self.pick))

    def routed(
        self,
        sums: Sequence[Sequence[tuple[Value, int]] | None],
        pick: Callable[[Value, Lanes], Value],
    ) -> Value:
        """A register whose lane j is the sum of the (limb, lane) pairs in sums[j].

        A lane whose entry is None may hold anything.
        """
        picks: list[tuple[Value, list[int | None]]] = []
        for lane, terms in enumerate(sums):
            for limb, source in terms or ():
                free = (lanes for own, lanes in picks if own is limb and lanes[lane] is None)
                if (lanes := next(free, None)) is None:
                    lanes = [j if each is None else None for j, each in enumerate(sums)]
                    picks.append((limb, lanes))
                lanes[lane] = source
        return reduce(xor, (pick(limb, lanes) for limb, lanes in picks))

    @family
    def broadcast(self, b: Builder, size: int) -> None:
        """Copies {0} words into every lane."""
        r, a = b.output("r", size * self.lanes), b.input("a", size)
        self.store(b, r, size, self.load_shared(b, a, size))

    @family
    def extract(self, b: Builder, size: int, lane: int) -> None:
        """Copies out the {0} words of lane {1}."""
        r, a = b.output("r", size), b.input("a", size * self.lanes)
        if self.lanes == 1:
            return self.store(b, r, size, self.load(b, a, size))
        unpack = "unpack_high" if lane % 2 else "unpack_low"
        blocks = [b.load(a + (i * self.lanes + lane - lane % 2), BLOCK) for i in range(size)]
        for i in range(0, size, 2):
            last = min(i + 1, size - 1)
            op = "store_word" if last == i else "store"
            b.store(r + i, blocks[i].apply(unpack, blocks[last]), op)

    @family
    def gather(self, b: Builder, size: int) -> None:
        """Puts consecutive values of {0} words in the lanes."""
        r, a = b.output("r", size * self.lanes), b.input("a", size * self.lanes)
        if 1 in (size, self.lanes):
            return self.store(b, r, size, self.load(b, a, size))
        looped = size // 2 * 2 if size > LONGEST_UNROLLED else 0
        with b.loop(looped, step=2) as at:
            self.store(b, r + at * self.lanes, 2, self._read_pair(b, a + at, size))
        for i in _pair_starts(size)[looped // 2 :]:
            self.store(b, r + i * self.lanes, 2, self._read_pair(b, a + i, size))

    @family
    def scatter(self, b: Builder, size: int) -> None:
        """Writes out the lanes as consecutive values of {0} words."""
        r, a = b.output("r", size * self.lanes), b.input("a", size * self.lanes)
        if 1 in (size, self.lanes):
            return self.store(b, r, size, self.load(b, a, size))
        for i in _pair_starts(size):
            self._write_pair(b, r + i, size, self.load(b, a + i * self.lanes, 2))

    def read_across(self, b: Builder, a: Ref, size: int) -> list[Value]:
        """Loads consecutive values of `size` words (two or more), one into each lane."""
        pairs = ((i, self._read_pair(b, a + i, size)) for i in _pair_starts(size))
        return list({i + j: pair[j] for i, pair in pairs for j in (0, 1)}.values())

    def write_across(self, b: Builder, r: Ref, words: Sequence[Value]) -> None:
        for i in _pair_starts(len(words)):
            self._write_pair(b, r + i, len(words), words[i : i + 2])

    def _read_pair(self, b: Builder, a: Ref, size: int) -> list[Value]:
        return transpose(*(b.load(a + j, self.shape, "load_blocks", 2 * size) for j in (0, size)))

    def _write_pair(self, b: Builder, r: Ref, size: int, words: Sequence[Value]) -> None:
        for j, pair in zip((0, size), transpose(*words), strict=True):
            b.store(r + j, pair, "store_blocks", 2 * size)

    def limb_count(self, words: int) -> int:
        return -(-words // self.limb_words)

    def _limbs(self, size: int) -> list[tuple[int, str]]:
        """Each limb's offset, and a suffix where a half-empty narrow one must not overrun."""
        starts = range(0, size, self.limb_words)
        return [(i * self.lanes, "_word" if i + self.limb_words > size else "") for i in starts]


def _pair_starts(size: int) -> list[int]:
    """The offsets at which to move two words at a time. An odd size overlaps its last pair."""
    return [min(i, size - 2) for i in range(0, size, 2)]


def transpose(a: Value, b: Value) -> list[Value]:
    return [a.apply("unpack_low", b), a.apply("unpack_high", b)]
