"""What each pure operation computes. A register is a tuple of unsigned integers, low word first."""

from collections.abc import Callable, Iterable
from itertools import pairwise
from operator import add, sub
from typing import Any

from ..algebra import gf2
from .nodes import Shape

Words = tuple[int, ...]


def signed(word: int, bits: int = 64) -> int:
    return word - (word >> bits - 1 << bits)


def to_bytes(words: Iterable[int]) -> bytes:
    return b"".join(word.to_bytes(8, "little") for word in words)


def from_bytes(data: Iterable[int]) -> Words:
    raw = bytes(data)
    return tuple(int.from_bytes(raw[i : i + 8], "little") for i in range(0, len(raw), 8))


def _affine(word: int, matrix: int) -> int:
    rows = matrix.to_bytes(8, "big")
    image = (
        sum((row & x).bit_count() % 2 << i for i, row in enumerate(rows)) for x in to_bytes([word])
    )
    return from_bytes(image)[0]


def _clmul(halves: int, a: Words, b: Words) -> Words:
    high, low = divmod(gf2.multiply(a[halves & 1], b[halves >> 4]), 1 << 64)
    return low, high


def _interleave(a: int, b: int) -> Words:
    return from_bytes(x for pair in zip(to_bytes([a]), to_bytes([b]), strict=True) for x in pair)


def _shuffle(source: Words, indexes: Words) -> Words:
    data = to_bytes(source)
    return from_bytes(data[i % len(data)] if i < 128 else 0 for i in to_bytes(indexes))


def _by_halves(rule: Callable[[int, int], int]) -> Callable[..., int]:
    return lambda n, bits, a, b: rule(a >> 32, b >> 32) << 32 | rule(a % 2**32, b % 2**32) % 2**32


def _rotate(half: int, count: int) -> int:
    return (half >> count | half << 32 - count) % 2**32


def _halves(block: Words) -> list[int]:
    return [half for word in block for half in (word % 2**32, word >> 32)]


def _block(*halves: int) -> Words:
    return from_bytes(b"".join((half % 2**32).to_bytes(4, "little") for half in halves))


def _sha256_rounds(cdgh: Words, abef: Words, message: Words) -> Words:
    """Two rounds. Each block's name lists its halves from the top."""
    (h, g, d, c), (f, e, b, a) = _halves(cdgh), _halves(abef)
    for word in _halves(message)[:2]:
        t = h + word + (e & f ^ ~e & g) + (_rotate(e, 6) ^ _rotate(e, 11) ^ _rotate(e, 25))
        u = (a & b ^ a & c ^ b & c) + (_rotate(a, 2) ^ _rotate(a, 13) ^ _rotate(a, 22))
        a, b, c, d, e, f, g, h = (t + u) % 2**32, a, b, c, (t + d) % 2**32, e, f, g
    return _block(f, e, b, a)


def _sha256_early(a: Words, b: Words) -> Words:
    """The two terms of the message schedule that lie 16 and 15 words back."""
    w = _halves(a + b)[:5]
    return _block(*(x + (_rotate(y, 7) ^ _rotate(y, 18) ^ y >> 3) for x, y in pairwise(w)))


def _sha256_late(sums: Words, before: Words) -> Words:
    """Adds the term that lies 2 words back."""
    w = _halves(before)
    for total in _halves(sums):
        w.append((total + (_rotate(w[-2], 17) ^ _rotate(w[-2], 19) ^ w[-2] >> 10)) % 2**32)
    return _block(*w[4:])


# Each takes the attribute, the word size, and a word of each operand.
BY_WORD: dict[str, Callable[..., int]] = {
    "xor": lambda n, bits, a, b: a ^ b,
    "and": lambda n, bits, a, b: a & b,
    "or": lambda n, bits, a, b: a | b,
    "add": lambda n, bits, a, b: a + b,
    "sub": lambda n, bits, a, b: a - b,
    "mul": lambda n, bits, a, b: a * b,
    "mul32": lambda n, bits, a, b: a % 2**32 * (b % 2**32),
    "mul52_low": lambda n, bits, total, a, b: total + a % 2**52 * (b % 2**52) % 2**52,
    "mul52_high": lambda n, bits, total, a, b: total + (a % 2**52 * (b % 2**52) >> 52),
    "add_halves": _by_halves(add),
    "sub_halves": _by_halves(sub),
    "min_halves": _by_halves(min),
    "join_highs": lambda n, bits, a, b: a >> 32 | b >> 32 << 32,
    "mul_wide": lambda n, bits, a, b: a * b,
    "mul_signed": lambda n, bits, a, b: signed(a) * signed(b),
    "shl": lambda n, bits, a: a << n,
    "shr": lambda n, bits, a: a >> n,
    "sar": lambda n, bits, a: signed(a, bits) >> n,
    "div": lambda n, bits, a, b: a // b,
    "length": lambda n, bits, a: max(1, a.bit_length()),
    "shl_by": lambda n, bits, a, count: a << count % bits,
    "shr_by": lambda n, bits, a, count: a >> count % bits,
    "rotate": lambda n, bits, a: a >> n | a << bits - n,
    "funnel": lambda n, bits, high, low: high << n | low >> bits - n,
    "sign": lambda n, bits, a: -(a >> bits - 1),
    "equal": lambda n, bits, a, b: -(a == b),
    "less": lambda n, bits, a, b: int(a < b),
    "affine": lambda n, bits, a, matrix: _affine(a, matrix),
    "widen": lambda n, bits, a: signed(a),
    "extend": lambda n, bits, a: a,
    "narrow": lambda n, bits, a: a,
    "reveal": lambda n, bits, a: a,
}

# Each takes the attribute and a two-word block of each operand.
BY_BLOCK: dict[str, Callable[..., Words]] = {
    "clmul": _clmul,
    "unpack_low": lambda n, a, b: (a[0], b[0]),
    "unpack_high": lambda n, a, b: (a[1], b[1]),
    "align": lambda n, high, low: from_bytes(to_bytes(low + high)[n : n + 16]),
    "interleave_low": lambda n, a, b: _interleave(a[0], b[0]),
    "interleave_high": lambda n, a, b: _interleave(a[1], b[1]),
    "shuffle_bytes": lambda n, source, indexes: _shuffle(source, indexes),
    "sha256_rounds": lambda n, *blocks: _sha256_rounds(*blocks),
    "sha256_early": lambda n, a, b: _sha256_early(a, b),
    "sha256_late": lambda n, a, b: _sha256_late(a, b),
}

BY_REGISTER: dict[str, Callable[..., Words]] = {
    "splat": lambda shape, a: a * shape.words,
    "splat_block": lambda shape, a: a * (shape.words // 2),
    "nonzero_bytes": lambda shape, a: (sum(bool(x) << i for i, x in enumerate(to_bytes(a))),),
    "pick": lambda shape, a, lanes: tuple(a[i] if i < shape.words else 0 for i in lanes),
    "permute_bytes": lambda shape, source, indexes: _shuffle(source, indexes),
}


def evaluate(op: str, attr: Any, shape: Shape, args: list[Words]) -> Words:
    if op in BY_WORD:
        rule = BY_WORD[op]
        return tuple(
            rule(attr, shape.bits, *words) & shape.ones for words in zip(*args, strict=True)
        )
    if op in BY_BLOCK:
        blocks = ([arg[i : i + 2] for arg in args] for i in range(0, shape.words, 2))
        return tuple(word for block in blocks for word in BY_BLOCK[op](attr, *block))
    return BY_REGISTER[op](shape, *args)
