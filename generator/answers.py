"""The known answers that the self-test carries."""

from functools import cache
from hashlib import shake_128

from .algebra.affine import AffineCurve, Point
from .algebra.gf2 import Residues
from .spec.model import BinaryField, Curve


@cache
def known_answers(field: BinaryField, curve: Curve | None) -> dict[str, bytes]:
    def arbitrary(name: str, length: int) -> int:
        return int.from_bytes(shake_128(name.encode()).digest(length))

    def encode(point: Point) -> bytes:
        return b"\4" + b"".join(c.to_bytes(field.byte_length) for c in point) if point else b"\0"

    f = Residues(field.modulus)
    a, b = (arbitrary(name, field.byte_length) % (1 << field.degree) | 2 for name in "ab")
    elements = {"a": a, "b": b, "product": f.multiply(a, b), "square": f.square(a)}
    elements |= {"inverse": f.invert(a), "root": a & ~1}
    answers = {name: value.to_bytes(field.byte_length) for name, value in elements.items()}
    if curve:
        affine, g = AffineCurve(field.modulus, curve.a, curve.b), (curve.gx, curve.gy)
        k = arbitrary("k", curve.scalar_bytes)
        kg = affine.multiply(k, g)
        answers |= {"k": k.to_bytes(curve.scalar_bytes), "g": encode(g), "kg": encode(kg)}
        answers["twice_kg"] = encode(affine.add(kg, kg))
    return answers
