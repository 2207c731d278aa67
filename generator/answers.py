"""The known answers that the self-test carries."""

from functools import cache
from hashlib import shake_128

from .algebra.affine import AffineCurve, Point
from .algebra.extension import Weierstrass
from .algebra.gf2 import Residues
from .spec.model import BinaryField, Curve, ExtensionField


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
        d = k % (n - 1) + 1  # the key, the nonce and the digest at once
        dg, e = encode(affine.multiply(d, g)), d >> -n.bit_length() % 8
        r = int.from_bytes(dg[1 : 1 + field.byte_length]) % n
        s = r and (e + r * d) * pow(d, -1, n) % n
        answers |= {"d": d.to_bytes(size), "dg": dg}
        answers["signature"] = (r if s else 0).to_bytes(size) + s.to_bytes(size)
    return answers
