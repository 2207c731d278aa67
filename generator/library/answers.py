"""Computes the known answers for the generated self-test, in plain integer arithmetic."""

import hmac
from collections.abc import Iterator
from functools import cache
from hashlib import shake_128

from ..algebra.affine import AffineCurve, Point
from ..algebra.extension import Weierstrass
from ..algebra.gf2 import Residues
from ..protocols.keys import MOST_CANDIDATES
from ..spec.model import BinaryField, Curve, ExtensionField


@cache
def known_answers(field: BinaryField | ExtensionField, curve: Curve | None) -> dict[str, bytes]:
    def arbitrary(name: str, length: int) -> int:
        return int.from_bytes(shake_128(name.encode()).digest(length))

    def encode(point: Point) -> bytes:
        return (
            b"\4" + b"".join(field.written(c).to_bytes(field.byte_length) for c in point)
            if point
            else b"\0"
        )

    f = Residues(field.modulus) if isinstance(field, BinaryField) else field.ring
    a, b = (arbitrary(name, field.byte_length) for name in "ab")
    if isinstance(f, Residues):
        a, b = (x % (1 << field.degree) | 2 for x in (a, b))
        root = a ^ field.written(a) & 1  # of r^2 + r = a^2 + a
    else:
        a, b = (f.numbered(x % (f.size - 1) + 1) for x in (a, b))
        root = f.subtract(0, a) if f.sign(a) else a  # of r^2 = a^2
    elements = {"a": a, "b": b, "product": f.multiply(a, b), "square": f.multiply(a, a)}
    elements |= {"inverse": f.invert(a), "root": root}
    answers = {
        name: field.written(value).to_bytes(field.byte_length) for name, value in elements.items()
    }
    if curve:
        coefficients, g = (curve.a, curve.b), (curve.gx, curve.gy)
        affine = (
            AffineCurve(f.modulus, *coefficients)
            if isinstance(f, Residues)
            else Weierstrass(f, *coefficients)
        )
        k = arbitrary("k", curve.scalar_bytes)
        kg = affine.multiply(k, g)
        answers |= {"k": k.to_bytes(curve.scalar_bytes), "g": encode(g), "kg": encode(kg)}
        answers["twice_kg"] = encode(affine.add(kg, kg))
        n, size = curve.order, curve.scalar_bytes
        d = k % n or 1  # the key and the digest at once
        e = d >> -n.bit_length() % 8
        answers |= {"d": d.to_bytes(size), "dg": encode(kg if k % n else g)}
        answers["signature"] = bytes(2 * size)
        for nonce in _nonces(n, d.to_bytes(size) + e.to_bytes(size)):
            r = int.from_bytes(encode(affine.multiply(nonce, g))[1 : 1 + field.byte_length]) % n
            if s := r and (e + r * d) * pow(nonce, -1, n) % n:
                answers["signature"] = r.to_bytes(size) + s.to_bytes(size)
                break
    return answers


def _nonces(order: int, seed: bytes) -> Iterator[int]:
    """The candidates for RFC 6979's nonce that are in range, in order."""
    key, value, bits = bytes(32), b"\1" * 32, order.bit_length()
    for attempt, data in enumerate([b"\0" + seed, b"\1" + seed, *[b"\0"] * (MOST_CANDIDATES - 1)]):
        key = hmac.digest(key, value + data, "sha256")
        value, stream = hmac.digest(key, value, "sha256"), b""
        while attempt and 8 * len(stream) < bits:
            stream += (value := hmac.digest(key, value, "sha256"))
        if attempt and 0 < (nonce := int.from_bytes(stream) >> 8 * len(stream) - bits) < order:
            yield nonce
