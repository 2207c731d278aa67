"""A binary field inside a ring of polynomials. `BinaryField` multiplies in any such ring."""

from functools import reduce
from itertools import accumulate
from operator import xor

from fieldsmith.harness.oracle.binary import BinaryField, field_of


def maps_of(f: BinaryField, modulus: int, one: int, z: int, root: int) -> list[list[int]]:
    """The image of each coefficient, going in and coming out.

    Going in, 1 and z become `one` and `z`. Coming out, the ring's z becomes `root`.
    """
    ring = field_of(modulus)
    return [_powers(ring, one, z, f.m), _powers(f, 1, root, ring.m)]


def holds_field(f: BinaryField, modulus: int, one: int, z: int, root: int) -> bool:
    """Whether both maps keep sums and products, and coming out undoes going in."""
    ring = field_of(modulus)
    inward, outward = _powers(ring, one, z, f.m + 1), _powers(f, 1, root, ring.m + 1)
    return (
        ring.mul(one, one) == one
        and _image(inward, f.modulus) == 0
        and _image(outward, modulus) == 0
        and [_image(outward, a) for a in inward[:2]] == [1, 2]
    )


def _powers(ring: BinaryField, first: int, ratio: int, count: int) -> list[int]:
    return list(accumulate([ratio] * (count - 1), ring.mul, initial=first))


def _image(images: list[int], a: int) -> int:
    return reduce(xor, (image for i, image in enumerate(images) if a >> i & 1), 0)
