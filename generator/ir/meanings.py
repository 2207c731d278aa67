"""Reference semantics of the operations that take more than a line of `operations.py`."""

from collections.abc import Callable
from itertools import pairwise

from ..algebra import gf2
from .words import Words, from_bytes, to_bytes

AES = gf2.Residues(0x11B)  # the field that GFNI multiplies in


def affine(word: int, matrix: int) -> int:
    rows = matrix.to_bytes(8, "big")
    image = (
        sum((row & x).bit_count() % 2 << i for i, row in enumerate(rows)) for x in to_bytes([word])
    )
    return from_bytes(image)[0]


def clmul(halves: int, a: Words, b: Words) -> Words:
    high, low = divmod(gf2.multiply(a[halves & 1], b[halves >> 4]), 1 << 64)
    return low, high


def align(count: int, high: Words, low: Words) -> Words:
    return from_bytes(to_bytes(low + high)[count : count + 16])


def interleave(a: int, b: int) -> Words:
    return from_bytes(x for pair in zip(to_bytes([a]), to_bytes([b]), strict=True) for x in pair)


def shuffle(source: Words, indexes: Words) -> Words:
    data = to_bytes(source)
    return from_bytes(data[i % len(data)] if i < 128 else 0 for i in to_bytes(indexes))


def by_halves(rule: Callable[[int, int], int]) -> Callable[..., int]:
    return lambda n, bits, a, b: rule(a >> 32, b >> 32) << 32 | rule(a % 2**32, b % 2**32) % 2**32


def by_bytes(rule: Callable[..., int]) -> Callable[..., int]:
    def meaning(n: None, bits: int, *words: int) -> int:
        return from_bytes(x & 255 for x in map(rule, *(to_bytes([word]) for word in words)))[0]

    return meaning


def _rotate(half: int, count: int) -> int:
    return (half >> count | half << 32 - count) % 2**32


def _halves(block: Words) -> list[int]:
    return [half for word in block for half in (word % 2**32, word >> 32)]


def _block(*halves: int) -> Words:
    return from_bytes(b"".join((half % 2**32).to_bytes(4, "little") for half in halves))


def select(source: Words, indexes: Words) -> Words:
    """Each half of a word takes one of its block's four, by the last two bits of its index."""
    return _block(*(_halves(source)[i % 4] for i in _halves(indexes)))


def sha256_rounds(cdgh: Words, abef: Words, message: Words) -> Words:
    """Two rounds. Each block's name lists its halves from the top."""
    (h, g, d, c), (f, e, b, a) = _halves(cdgh), _halves(abef)
    for word in _halves(message)[:2]:
        t = h + word + (e & f ^ ~e & g) + (_rotate(e, 6) ^ _rotate(e, 11) ^ _rotate(e, 25))
        u = (a & b ^ a & c ^ b & c) + (_rotate(a, 2) ^ _rotate(a, 13) ^ _rotate(a, 22))
        a, b, c, d, e, f, g, h = (t + u) % 2**32, a, b, c, (t + d) % 2**32, e, f, g
    return _block(f, e, b, a)


def sha256_early(a: Words, b: Words) -> Words:
    """The two terms of the message schedule that lie 16 and 15 words back."""
    w = _halves(a + b)[:5]
    return _block(*(x + (_rotate(y, 7) ^ _rotate(y, 18) ^ y >> 3) for x, y in pairwise(w)))


def sha256_late(sums: Words, before: Words) -> Words:
    """Adds the term that lies 2 words back."""
    w = _halves(before)
    for total in _halves(sums):
        w.append((total + (_rotate(w[-2], 17) ^ _rotate(w[-2], 19) ^ w[-2] >> 10)) % 2**32)
    return _block(*w[4:])
