"""Derives random binary curves from a seed, for `find`.

docs/explore.md publishes the derivation, so it must not change.
"""

import json
from hashlib import shake_256
from math import isqrt
from typing import NamedTuple

from ..algebra import gf2, linear
from ..algebra.affine import AffineCurve
from ..spec.counting import point_counts, trace
from ..spec.curve import STRONG_ORDER_BITS, has_small_embedding_degree
from ..spec.model import BinaryField, Curve
from ..spec.primes import is_prime

_TINY = 4  # up to this degree the order may be 3, so small torsion rules nothing out


class Search(NamedTuple):
    field: BinaryField
    seed: str
    cofactor: int  # 2 or 4

    @property
    def a(self) -> int:
        """4 divides the number of points if the trace of a is 0, and only then."""
        if self.cofactor == 4:
            return 0
        basis = (self.field.of_coordinates(1 << i) for i in range(self.field.degree))
        return next(a for group in ([1], basis) for a in group if trace(self.field.modulus, a))

    def b(self, counter: int) -> int:
        m = self.field.degree
        digest = shake_256(f"{self.seed}:{counter}".encode()).digest((m + 7) // 8)
        return self.field.of_coordinates(int.from_bytes(digest) % 2**m)


def prime_order(modulus: int, a: int, b: int, cofactor: int) -> int | None:
    """The curve's prime order, or None if it has none or is weaker than its field allows."""
    curve, size = AffineCurve(modulus, a, b), 2 ** gf2.degree(modulus)
    if b == 0 or (curve.field.degree > _TINY and has_small_torsion(curve)):
        return None
    order = point_counts(curve)[-1] // cofactor
    if order == 2 or not is_prime(order):
        return None
    if ((size + 1 + isqrt(4 * size)) // cofactor).bit_length() < STRONG_ORDER_BITS:
        return order  # every curve over this field is weak
    is_weak = order.bit_length() < STRONG_ORDER_BITS or has_small_embedding_degree(size, order)
    return None if is_weak else order


def has_small_torsion(curve: AffineCurve) -> bool:
    """Whether 8 or 3 divides the number of points. A test for 5 would cost more than it saves."""
    f, b = curve.field, curve.b
    if not trace(f.modulus, curve.a) and not trace(f.modulus, b):
        return True
    # A point of order 3 has x^4 + x^3 + b = 0. For u = 1/x that is b u^4 + u = 1, which is linear.
    images, term = [], b
    for i in range(f.degree):
        images.append(term ^ 1 << i)
        term = f.reduce(term << 4)
    u = linear.apply(linear.inverse(tuple(images)), 1)
    if f.multiply(b, f.square(u, 2)) ^ u != 1:
        return False
    # That x is the curve's or its twist's. In an odd degree, each has such a point if one has.
    lifts = not trace(f.modulus, f.invert(u) ^ curve.a ^ f.multiply(b, f.square(u)))
    return lifts or f.degree % 2 == 1


def as_toml(search: Search, counter: int, curve: Curve) -> str:
    field = search.field

    def element(value: int) -> str:  # with every digit, as a normal basis needs
        return f'"0x{field.written(value):0{2 * field.byte_length}x}"'

    lines = [
        f"# From `fieldsmith find`, with the seed {json.dumps(search.seed)} and counter {counter}.",
        "format = 1",
        "",
        "[field]",
        f'polynomial = "{field.text if field.tower else gf2.to_text(field.modulus)}"',
    ]
    if basis := field.normal:
        lines += ['basis = "normal"', f"type = {basis.type}", f'beta = "{basis.beta:#x}"']
    lines += [
        "",
        "[curve]",
        f"a = {curve.a if curve.a < 2 else element(curve.a)}",
        f"b = {element(curve.b)}",
        f'order = "{curve.order:#x}"',
        f"cofactor = {curve.cofactor}",
        f"gx = {element(curve.gx)}",
        f"gy = {element(curve.gy)}",
    ]
    return "\n".join(lines) + "\n"
