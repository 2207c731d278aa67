"""Fixed bit permutations for normal-basis products: any selection of bits, and reversal."""

from collections.abc import Sequence
from functools import reduce
from operator import xor

from ...ir.builder import Builder
from ...ir.nodes import BLOCK, WORD, Ref, Value, table
from ...ir.words import from_bytes
from ..binary.bytewise import map_bytes, runs, shuffle
from ..binary.poly import Poly, ones
from ..layout import Layout

UNROLLED_WORDS = 10


def select_bits(b: Builder, name: str, a: Poly, sources: Sequence[int | None]) -> Poly:
    """Coefficient i of the result is coefficient sources[i] of a, or 0."""
    wide, count = Layout.wide(a.layout.target), -(-len(sources) // 64)
    padded = [*sources, *[None] * (-len(sources) % 64)]
    size = a.degree // 64 + 1
    given, result = b.local("given", size + -size % wide.lanes), b.local("selected", count + 1)
    a.store(given, given.buffer.size)
    if wide.lanes == 1:
        _by_bits(b, name, result, given, padded)
    else:
        _by_bytes(b, name, result, given, size, padded, wide)
    if a.layout.shape == WORD:
        return Poly.load(b, a.layout, result, len(sources))
    # Each word was stored alone, and a wider load of it would stall.
    words = [b.load(result + i, BLOCK, "load_word") for i in range(count)] + [a.zero]
    blocks = (words[i].apply("unpack_low", words[i + 1]) for i in range(0, count, 2))
    return a.with_limbs(ones(len(sources)), blocks)


def reverse(a: Poly, length: int) -> Poly:
    """The first `length` coefficients of a, in reverse order."""
    limbs = [a.limb(j) for j in range(-(-length // a.limb_bits))]
    whole = len(limbs) * a.limb_bits
    return (
        a.with_limbs(ones(length) << whole - length, (_reversed(x, a) for x in limbs[::-1]))
        >> whole - length
    )


def _reversed(limb: Value, a: Poly) -> Value:
    if limb.shape == BLOCK:
        flipped = map_bytes(limb, lambda byte: int(f"{byte:08b}"[::-1], 2), a.layout.has("affine"))
        return shuffle(flipped, list(range(15, -1, -1)))
    for distance in (1, 2, 4, 8, 16, 32):
        mask = runs(distance, 2 * distance)
        limb = (limb & mask) << distance ^ limb >> distance & mask
    return limb


def _by_bits(b: Builder, name: str, r: Ref, a: Ref, sources: list[int | None]) -> None:
    places = table(f"{name}_places", tuple(s or 0 for s in sources), "Where each bit comes from.")
    kept = sum(1 << i for i, source in enumerate(sources) if source is not None)
    masks = table(
        f"{name}_kept",
        from_bytes(kept.to_bytes(len(sources) // 8, "little")),
        "The bits that have a source.",
    )
    with b.loop(len(sources) // 64) as i:
        word = b.variable("word", b.const(0))
        with b.loop(64) as j:
            place = b.load(places + (i * 64 + 63 - j))
            word.set(word.get() << 1 ^ b.load(a + (place >> 6)) >> place & 1)
        b.store(r + i, word.get() & b.load(masks + i))


def _by_bytes(
    b: Builder, name: str, r: Ref, a: Ref, size: int, sources: list[int | None], wide: Layout
) -> None:
    """Shuffles bring a byte for each bit, and a mask leaves the one bit of it that is wanted."""
    across = wide.has("permute_bytes")
    reach, width = wide.lanes if across else 2, 8 * wide.lanes  # in words; in bits
    chunks = [
        b.load(a + at, wide.shape) if across else _in_every_block(b.load(a + at, BLOCK), wide)
        for at in range(0, size, reach)
    ]
    data: list[int] = []
    for start in range(0, len(sources), width):
        for chunk in range(len(chunks)):
            own = [
                s if s is not None and s // (64 * reach) == chunk else None
                for s in sources[start : start + width]
            ]
            data += from_bytes((s or 0) // 8 % (8 * reach) for s in own)
            data += from_bytes(0 if s is None else 1 << s % 8 for s in own)
    steps = table(
        f"{name}_x{wide.lanes}",
        tuple(data),
        "A shuffle and a mask, for each register of the source.",
    )

    def word(i: Value | int) -> None:
        total = b.const(0)
        for part in range(64 // width):
            first = steps + i * (16 * len(chunks)) + part * 2 * wide.lanes * len(chunks)
            pairs = (wide.load(b, first + 2 * wide.lanes * k, 2) for k in range(len(chunks)))
            op = "permute_bytes" if across else "shuffle_bytes"
            moved = (
                x.apply(op, order) & mask for x, (order, mask) in zip(chunks, pairs, strict=True)
            )
            total ^= reduce(xor, moved).convert("nonzero_bytes", WORD) << part * width
        b.store(r + i, total)

    if len(sources) // 64 <= UNROLLED_WORDS:
        for i in range(len(sources) // 64):
            word(i)
    else:
        with b.loop(len(sources) // 64) as counter:
            word(counter)


def _in_every_block(block: Value, wide: Layout) -> Value:
    return block if wide.shape == BLOCK else block.convert("splat_block", wide.shape)
