"""The GF(2)-linear maps of a binary field. A matrix is the images of 1, z, z^2 and so on."""

from functools import cache, reduce
from operator import xor

from . import gf2

Matrix = tuple[int, ...]


def apply(matrix: Matrix, a: int) -> int:
    return reduce(xor, (matrix[e] for e in gf2.exponents(a)), 0)


@cache
def frobenius(modulus: int, times: int) -> Matrix:
    """a -> a^(2^times). It is a ring map, so the image of z settles it."""
    field = gf2.Residues(modulus)
    image = field.square(2, times % field.degree)
    images = [1]
    while len(images) < field.degree:
        i = len(images)
        images.append(field.multiply(images[-1], image) if i % 2 else field.square(images[i // 2]))
    return tuple(images)


@cache
def trace_mask(modulus: int) -> int:
    """The trace of a is the parity of a & mask. Newton's identities give it from the modulus."""
    m = gf2.degree(modulus)
    gaps = [m - e for e in gf2.exponents(modulus)[1:]]
    sums = [m % 2]
    for k in range(1, m):
        sums.append(sum(sums[k - gap] if gap < k else k for gap in gaps if gap <= k) % 2)
    return sum(bit << i for i, bit in enumerate(sums))


@cache
def quadratic_solver(modulus: int) -> Matrix:
    """Maps each c of trace 0 to the root of x^2 + x = c whose constant term is 0."""
    pivots: dict[int, tuple[int, int]] = {}

    def eliminate(image: int, root: int) -> tuple[int, int]:
        while pivot := pivots.get(image.bit_length()):
            image, root = image ^ pivot[0], root ^ pivot[1]
        return image, root

    squares = frobenius(modulus, 1)
    for i in range(1, len(squares)):
        image, root = eliminate(squares[i] ^ 1 << i, 1 << i)
        pivots[image.bit_length()] = image, root
    # One direction has no root; sending it to 0 makes the map total.
    for length in range(1, len(squares) + 1):
        pivots.setdefault(length, (1 << length - 1, 0))
    return tuple(eliminate(1 << i, 0)[1] for i in range(len(squares)))
