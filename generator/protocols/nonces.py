"""Deterministic ECDSA nonces by RFC 6979 (Pornin): HMAC_DRBG over SHA-256.

Its state is three pieces: HMAC's inner and outer states under the key K, and then the value V.
"""

from ..ir.builder import Builder
from ..ir.bytes import read_big_endian, write_big_endian
from ..ir.nodes import Ref, Value, table
from ..passes.routine import Routines, routine
from .sha256 import FIRST_STATE, PIECE_BYTES, PIECE_WORDS, Sha256, first_block

STATE_WORDS = 3 * PIECE_WORDS
EACH_BYTE = 0x0101010101010101
INNER_PAD, OUTER_PAD = 0x36 * EACH_BYTE, 0x5C * EACH_BYTE
BEFORE_SEED = 3 * PIECE_BYTES  # the bytes that HMAC has hashed by then: a block of key, and V


class Nonces(Routines):
    def __init__(self, sha: Sha256, length: int) -> None:
        """`length` is that of a scalar, in bytes."""
        super().__init__("nonce_{}")
        self.sha, self.length = sha, length
        self.candidate_bytes = length + -length % PIECE_BYTES

    @routine
    def start(self, b: Builder) -> None:
        """Seeds the generator with the key d, the reduced digest h, and any extra entropy."""
        state, length = b.output("state", STATE_WORDS), self.length
        d, h, extra = (b.input(name, length, 8) for name in ("d", "h", "extra"))
        most = _pieces(b.const(1 + 3 * length)).attr[0]
        text, seed = b.local("text", most * PIECE_BYTES, 8), b.local("seed", most * PIECE_WORDS)
        has_extra = b.is_given(extra)
        size = has_extra * length + (1 + 2 * length)
        pieces = _pieces(size)
        b.step("A zero byte, the scalars, and SHA-256's padding.")
        b.store(text, b.const(0))
        with b.loop(length) as i:
            b.store(text + 1 + i, b.load(d + i))
            b.store(text + (1 + length) + i, b.load(h + i))
        with b.loop(has_extra * length) as i:
            b.store(text + (1 + 2 * length) + i, b.load(extra + i))
        with b.loop(pieces * PIECE_BYTES, size) as i:
            b.store(text + i, b.const(0))
        b.store(text + size, b.const(0x80))
        with b.loop(pieces * PIECE_WORDS) as i:
            b.store(seed + i, read_big_endian(b, text + i * 8, 8)[0])
        b.store(seed + (pieces * PIECE_WORDS - 1), (size + BEFORE_SEED) * 8)
        b.step("K starts as zero bytes, and V as bytes of 1.")
        known = *first_block(INNER_PAD), *first_block(OUTER_PAD), *[EACH_BYTE] * PIECE_WORDS
        for at, word in enumerate(known):
            b.store(state + at, b.const(word))
        self.update(state, seed, pieces)
        b.step("The same again, with a first byte of 1.")
        b.store(seed, b.load(seed) | 1 << 56)
        self.update(state, seed, pieces)

    @routine
    def candidate(self, b: Builder) -> None:
        """Writes the next {self.candidate_bytes} bytes."""
        out, state = b.output("out", self.candidate_bytes, 8), b.output("state", STATE_WORDS)
        value = state + 2 * PIECE_WORDS
        with b.loop(self.candidate_bytes, step=PIECE_BYTES) as at:
            self.advance(state)
            with b.loop(PIECE_WORDS) as i:
                write_big_endian(b, out + at + i * 8, 8, [b.load(value + i)])

    @routine
    def reject(self, b: Builder) -> None:
        """Moves on from a candidate that did not serve."""
        zero_byte = _piece("zero_byte", 0x80 << 48, 8 * (BEFORE_SEED + 1))
        self.update(b.output("state", STATE_WORDS), zero_byte, 1)

    @routine
    def update(self, b: Builder) -> None:
        """K = HMAC(K, V and then the seed), and V = HMAC(K, V). The seed comes padded."""
        state, seed = b.output("state", STATE_WORDS), b.input("seed")
        pieces, key = b.argument("pieces", secret=False), b.local("key", PIECE_WORDS)
        inner, outer, value = _parts(state)
        self.sha.compress(key, inner, value, seed)
        with b.loop(pieces * PIECE_WORDS, PIECE_WORDS, 2 * PIECE_WORDS) as at:
            self.sha.compress(key, key, seed + at, seed + at + PIECE_WORDS)
        self.sha.compress(key, outer, key, _padding())
        start = table("sha256_start", FIRST_STATE, "The first state of SHA-256.")
        for place, pad in ((inner, INNER_PAD), (outer, OUTER_PAD)):
            for i in range(PIECE_WORDS):
                b.store(place + i, b.load(key + i) ^ pad)
            rest = table(f"hmac_pad_{pad & 255:x}", (pad,) * PIECE_WORDS, "Zeros of a key, padded.")
            self.sha.compress(place, start, place, rest)
        self.advance(state)

    @routine
    def advance(self, b: Builder) -> None:
        """V = HMAC(K, V)."""
        inner, outer, value = _parts(b.output("state", STATE_WORDS))
        self.sha.compress(value, inner, value, _padding())
        self.sha.compress(value, outer, value, _padding())


def _parts(state: Ref) -> list[Ref]:
    return [state + at for at in range(0, STATE_WORDS, PIECE_WORDS)]


def _pieces(size: Value) -> Value:
    """The pieces in a padded seed: padding adds 9 bytes or more, and with V they fill blocks."""
    return (size + (PIECE_BYTES + 9 + 63) >> 6) * 2 - 1


def _padding() -> Ref:
    """SHA-256's padding for a message of one piece, after HMAC's block of key."""
    return _piece("padding", 1 << 63, 8 * BEFORE_SEED)


def _piece(name: str, first: int, last: int) -> Ref:
    return table(f"hmac_{name}", (first, 0, 0, last), "Half of a block for SHA-256.")
