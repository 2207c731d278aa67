"""The compression function of SHA-256 (FIPS 180-4).

A state, a digest and half of a block are each a *piece*: 32 bytes, held as four big-endian words.
In a vector, four of SHA-256's own 32-bit words lie in order from the low end.
"""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import count, islice, pairwise

from ..ir.builder import Builder
from ..ir.interpret import Interpreter
from ..ir.nodes import BLOCK, HALF, WORD, Function, Ref, Value, table
from ..ir.words import from_bytes
from ..passes.routine import Routines, routine
from ..targets.target import Target

PIECE_BYTES, PIECE_WORDS = 32, 4
ROUNDS, MESSAGE_WORDS = 64, 16
# The two rotations and the shift that the schedule applies to an early word, and to a late one.
EARLY, LATE = (7, 18, 3), (17, 19, 10)
# Gives the next words with their constants added, from a round on, and may extend the schedule.
Schedule = Callable[[Value, bool], Iterator[Value]]


def _root_fractions(root: int, length: int) -> tuple[int, ...]:
    """The first 32 bits after the point, in that root of each of the first primes."""
    primes = (n for n in count(2) if all(n % factor for factor in range(2, n)))
    return tuple(int(p ** (1 / root) % 1 * 2**32) for p in islice(primes, length))


def _pairs(lows: tuple[int, ...], highs: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(high << 32 | low for low, high in zip(lows, highs, strict=True))


_SQUARE_ROOTS, CONSTANTS = _root_fractions(2, 8), _root_fractions(3, ROUNDS)
FIRST_STATE = _pairs(_SQUARE_ROOTS[1::2], _SQUARE_ROOTS[::2])
CONSTANT_PAIRS = _pairs(CONSTANTS[::2], CONSTANTS[1::2])


class Sha256(Routines):
    def __init__(self, target: Target, compact: bool) -> None:
        super().__init__("sha256_{}")
        self.target, self.unroll = target, 1 if compact else 8

    @property
    def compress(self) -> Function:
        return self.by_instructions if self.target.has("sha256_rounds", BLOCK) else self.by_words

    @routine
    def by_instructions(self, b: Builder) -> None:
        """r = the state of SHA-256 after one more block, which comes in two halves."""
        r, state, *halves = _parameters(b)
        schedule = _load_vectors(b, halves)
        abcd, efgh = b.load(state, BLOCK), b.load(state + 2, BLOCK)
        before = abef, cdgh = efgh.apply("unpack_low", abcd), efgh.apply("unpack_high", abcd)
        for i in range(ROUNDS // 4):
            if i == len(schedule):
                schedule.append(self._next_vector(*schedule[-4:]))
            constants = b.const(CONSTANT_PAIRS[2 * i : 2 * i + 2], BLOCK)
            four = schedule[i].apply("add_halves", constants)
            for two in (four, four.apply("unpack_high", four)):
                abef, cdgh = cdgh.apply("sha256_rounds", abef, two), abef
        abef, cdgh = abef.apply("add_halves", before[0]), cdgh.apply("add_halves", before[1])
        b.store(r, abef.apply("unpack_high", cdgh))
        b.store(r + 2, abef.apply("unpack_low", cdgh))

    @routine
    def by_words(self, b: Builder) -> None:
        """r = the state of SHA-256 after one more block, which comes in two halves."""
        r, state, *halves = _parameters(b)
        in_vectors = self.unroll > 1 and self.target.has("add_halves", BLOCK)
        schedule = (self._in_vectors if in_vectors else self._in_memory)(b, halves)
        working = [b.variable(*pair) for pair in zip("ABCDEFGH", _split(b, state), strict=True)]
        for start, stop in pairwise((0, ROUNDS - MESSAGE_WORDS, ROUNDS)):
            with b.loop(stop, start, self.unroll) as first:
                words = [variable.get() for variable in working]
                for word in schedule(first, stop < ROUNDS):
                    words = _round(words, word)
                for variable, word in zip(working, words, strict=True):
                    variable.set(word)
        sums = [old + new.get() for old, new in zip(_split(b, state), working, strict=True)]
        for i in range(PIECE_WORDS):
            high, low = (word.convert("extend", WORD) for word in sums[2 * i : 2 * i + 2])
            b.store(r + i, high << 32 | low)

    def _in_memory(self, b: Builder, halves: list[Ref]) -> Schedule:
        constants = table("sha256_constants", CONSTANTS, "SHA-256's round constants.", 32)
        words = b.local("schedule", ROUNDS, 32)
        for i, word in enumerate(word for half in halves for word in _split(b, half)):
            b.store(words + i, word)

        def schedule(first: Value, extend: bool) -> Iterator[Value]:
            for j in range(self.unroll):
                oldest, early, middle, late = (
                    b.load(words + first + (j + k), HALF) for k in (0, 1, 9, 14)
                )
                yield oldest + b.load(constants + first + j, HALF)
                if extend:
                    total = oldest + _mix(early, *EARLY) + middle + _mix(late, *LATE)
                    b.store(words + first + (j + MESSAGE_WORDS), total)

        return schedule

    def _in_vectors(self, b: Builder, halves: list[Ref]) -> Schedule:
        constants = table("sha256_pairs", CONSTANT_PAIRS, "SHA-256's round constants, in pairs.")
        window = [b.variable("four", vector) for vector in _load_vectors(b, halves)]
        sums = b.local("sums", self.unroll // 2)

        def schedule(first: Value, extend: bool) -> Iterator[Value]:
            vectors = [variable.get() for variable in window]
            for at in range(0, self.unroll // 2, 2):
                constant = b.load(constants + (first >> 1) + at, BLOCK)
                b.store(sums + at, vectors[0].apply("add_halves", constant))
                b.effect("keep", sums)  # a load is cheaper than a move out of the vector
                vectors = [*vectors[1:], self._next_vector(*vectors) if extend else vectors[0]]
                for pair in (b.load(sums + at), b.load(sums + (at + 1))):
                    yield from (half.convert("narrow", HALF) for half in (pair, pair >> 32))
            for variable, vector in zip(window, vectors, strict=True):
                variable.set(vector)

        return schedule

    def _next_vector(self, oldest: Value, older: Value, newer: Value, newest: Value) -> Value:
        middle = newest.apply("align", newer, attr=4)
        if self.target.has("sha256_late", BLOCK):
            begun = oldest.apply("sha256_early", older).apply("add_halves", middle)
            return begun.apply("sha256_late", newest)
        early = older.apply("align", oldest, attr=4)
        evens, odds = (_mix_two(early, i, i + 2, *EARLY) for i in (0, 1))
        total = oldest.apply("add_halves", middle)
        total = total.apply("add_halves", evens.apply("join_highs", odds))
        # The last two words need the first two.
        total = total.apply("add_halves", _pick(_mix_two(newest, 2, 3, *LATE), 1, 3, None, None))
        return total.apply("add_halves", _pick(_mix_two(total, 0, 1, *LATE), None, None, 1, 3))


@cache
def first_block(word: int) -> tuple[int, ...]:
    """The state after a first block that repeats `word`, worked out at generation time."""
    state, half = list(FIRST_STATE), [word] * PIECE_WORDS
    Interpreter().run(Sha256(Target(), compact=True).compress, state, state, half, half)
    return tuple(state)


def _parameters(b: Builder) -> list[Ref]:
    inputs = ("state", "first", "second")
    return [b.output("r", PIECE_WORDS), *(b.input(name, PIECE_WORDS) for name in inputs)]


def _split(b: Builder, piece: Ref) -> list[Value]:
    words = (b.load(piece + i) for i in range(PIECE_WORDS))
    return [half.convert("narrow", HALF) for word in words for half in (word >> 32, word)]


def _load_vectors(b: Builder, halves: list[Ref]) -> list[Value]:
    return [_pick(b.load(half + at, BLOCK), 1, 0, 3, 2) for half in halves for at in (0, 2)]


def _round(words: list[Value], message: Value) -> list[Value]:
    a, b, c, d, e, f, g, h = words
    first = h + message + e.choose(f, g) + _rotations(e, 6, 11, 25)
    second = _rotations(a, 2, 13, 22) + (b ^ (a ^ b) & (b ^ c))
    return [first + second, a, b, c, d + first, e, f, g]


def _rotations(word: Value, *places: int) -> Value:
    """The XOR of a word's rotations. Nesting them saves copies on two-operand machines."""
    total = word
    for higher, lower in pairwise(reversed(places)):
        total = total.apply("rotate", attr=higher - lower) ^ word
    return total.apply("rotate", attr=places[0])


def _mix(word: Value, first: int, second: int, shift: int) -> Value:
    return _rotations(word, first, second) ^ word >> shift


def _mix_two(vector: Value, i: int, j: int, first: int, second: int, shift: int) -> Value:
    """Words i and j, mixed, as words 1 and 3. Shifting a word beside its copy rotates it."""
    twins = _pick(vector, i, i, j, j)
    return twins << 32 - first ^ twins << 32 - second ^ twins >> shift


def _pick(vector: Value, *words: int | None) -> Value:
    """Shuffles a vector's 32-bit words. None gives a zero word."""
    places = (128 if word is None else 4 * word + i for word in words for i in range(4))
    return vector.apply("shuffle_bytes", vector.builder.const(from_bytes(places), BLOCK))
