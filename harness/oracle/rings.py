"""Checks the maps between a binary field and the larger polynomial ring that holds it.

`BinaryField` serves as the ring too, since its product needs no irreducible modulus.
"""

from itertools import accumulate

from fieldsmith.harness.oracle.binary import BinaryField, combination, field_of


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
        and combination(inward, f.modulus) == 0
        and combination(outward, modulus) == 0
        and [combination(outward, a) for a in inward[:2]] == [1, 2]
    )


def _powers(ring: BinaryField, first: int, ratio: int, count: int) -> list[int]:
    return list(accumulate([ratio] * (count - 1), ring.mul, initial=first))
