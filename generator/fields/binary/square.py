"""Squaring, which puts a zero between coefficients, and the even-odd split for square roots."""

from ...algebra import gf2
from ...choices import AUTO, Choice, always
from ...ir.nodes import Value
from .bytewise import LOW_HALVES_FIRST, map_bytes, runs, shuffle
from .multiply import multiply_words
from .poly import Poly, ones

SQUARE = Choice(
    "square",
    "how a zero is put between the coefficients",
    {
        AUTO: always,
        "masks": lambda site: site.target.lanes == 1,
        "shuffle": lambda site: site.has("shuffle_bytes"),
        "clmul": lambda site: site.target.has_clmul,
        "mixed": lambda site: site.has("shuffle_bytes") and site.has("clmul"),
        "gfni": lambda site: site.has("affine"),
    },
)


def square(a: Poly, method: str) -> Poly:
    """a^2, unreduced."""
    support = gf2.square(a.support)
    if method == "mixed":
        # The two ways need different ports, so each takes every other limb.
        limbs = a.all_limbs()
        odd = sum(ones(a.limb_bits) << j * a.limb_bits for j in range(1, len(limbs), 2))
        by_shuffles, by_products = (a.with_limbs(a.support & part, limbs) for part in (~odd, odd))
        return square(by_shuffles, "shuffle") ^ square(by_products, "clmul")
    if method == "clmul":
        pairs = {2 * i: multiply_words(a.layout, word, word) for i, word in enumerate(a.words())}
        return a.with_pairs(support, pairs)
    spread: list[Value] = []
    for limb in a.all_limbs():
        if method == "masks":
            spread += _spread_by_masks(limb & ones(32)), _spread_by_masks(limb >> 32)
            continue
        if a.layout.limb_words == 1:
            # The low halves of both lanes first, so that each result stays in its lane.
            limb = shuffle(limb, LOW_HALVES_FIRST)
        low = map_bytes(limb, lambda byte: gf2.square(byte & 15), method == "gfni")
        high = map_bytes(limb, lambda byte: gf2.square(byte >> 4), method == "gfni")
        spread += low.apply("interleave_low", high), low.apply("interleave_high", high)
    return a.with_limbs(support, spread)


def split_by_parity(a: Poly) -> tuple[Poly, Poly]:
    """The polynomials with a = even^2 + z odd^2."""
    limbs = [*(_unzip(limb, a) for limb in a.all_limbs()), a.zero]
    even, odd = [], []
    for x, y in zip(limbs[::2], limbs[1::2], strict=False):
        if a.layout.limb_words == 2:
            x, y = x.apply("unpack_low", y), x.apply("unpack_high", y)
        even.append(x & ones(32) ^ y << 32)
        odd.append(x >> 32 ^ y & ones(32) << 32)
    return a.with_limbs(ones(a.degree // 2 + 1), even), a.with_limbs(ones((a.degree + 1) // 2), odd)


def _spread_by_masks(x: Value) -> Value:
    for distance in (16, 8, 4, 2, 1):
        x = (x ^ x << distance) & runs(distance, 2 * distance)
    return x


def _unzip(x: Value, a: Poly) -> Value:
    """Each word's even bits, then its odd bits."""
    if not a.layout.has("shuffle_bytes"):
        return _swap_middles(x, (1, 2, 4, 8, 16))
    x = map_bytes(x, _unzip_byte, a.layout.has("affine"))
    return shuffle(_swap_middles(x, (4,)), [0, 2, 4, 6, 1, 3, 5, 7, 8, 10, 12, 14, 9, 11, 13, 15])


def _unzip_byte(byte: int) -> int:
    return sum((byte >> i & 1) << i // 2 + i % 2 * 4 for i in range(8))


def _swap_middles(x: Value, quarters: tuple[int, ...]) -> Value:
    for quarter in quarters:
        moved = (x ^ x >> quarter) & runs(quarter, 4 * quarter) << quarter
        x = x ^ moved ^ moved << quarter
    return x
