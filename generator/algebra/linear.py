"""GF(2)-linear maps of a binary field, as matrices: the images of 1, z, z^2 and so on."""

from functools import cache, reduce
from operator import xor

from . import gf2

Matrix = tuple[int, ...]


def apply(matrix: Matrix, a: int) -> int:
    return reduce(xor, (matrix[e] for e in gf2.exponents(a)), 0)


@cache
def substitution(modulus: int, image: int, length: int) -> Matrix:
    """The ring homomorphism z -> `image`, on polynomials of `length` coefficients."""
    ring, images = gf2.Residues(modulus), [1]
    for i in range(1, length):
        images.append(ring.multiply(images[-1], image) if i % 2 else ring.square(images[i // 2]))
    return tuple(images)


@cache
def frobenius(modulus: int, times: int) -> Matrix:
    """a -> a^(2^times)."""
    ring = gf2.Residues(modulus)
    return substitution(modulus, ring.square(2, times % ring.degree), ring.degree)


@cache
def trace_mask(modulus: int) -> int:
    """The trace of a is the parity of a & mask. Newton's identities give it from the modulus."""
    m = gf2.degree(modulus)
    gaps = [m - e for e in gf2.exponents(modulus)[1:]]
    sums = [m % 2]
    for k in range(1, m):
        sums.append(sum(sums[k - gap] if gap < k else k for gap in gaps if gap <= k) % 2)
    return sum(bit << i for i, bit in enumerate(sums))


def inverse(matrix: Matrix) -> Matrix:
    """A right inverse: it maps each vector in the matrix's image to one of its preimages."""
    pivots: dict[int, tuple[int, int]] = {}

    def eliminate(image: int, source: int) -> tuple[int, int]:
        while pivot := pivots.get(image.bit_length()):
            image, source = image ^ pivot[0], source ^ pivot[1]
        return image, source

    for i, column in enumerate(matrix):
        image, source = eliminate(column, 1 << i)
        if image:
            pivots[image.bit_length()] = image, source
    # Directions outside the image go to 0, which makes the map total.
    for length in range(1, len(matrix) + 1):
        pivots.setdefault(length, (1 << length - 1, 0))
    return tuple(eliminate(1 << i, 0)[1] for i in range(len(matrix)))


@cache
def quadratic_solver(modulus: int, parity_mask: int = 1) -> Matrix:
    """Maps each c of trace 0 to the root x of x^2 + x = c for which x & mask has even parity."""
    roots = inverse(tuple(square ^ 1 << i for i, square in enumerate(frobenius(modulus, 1))))
    return tuple(root ^ (root & parity_mask).bit_count() % 2 for root in roots)
