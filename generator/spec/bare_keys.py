"""Recognises a key, certificate or parameters pasted as Base64 or hex, with no PEM header."""

import re
from base64 import b64decode
from contextlib import suppress

from ..algebra.affine import AffineCurve
from .catalogue import named_specs
from .draft import Draft

_SHORTEST = 7  # bytes, for the OID of a curve


def bare_bytes(text: str) -> bytes:
    """Decodes hex or Base64. Empty unless the result starts like DER or an uncompressed point."""
    packed, data = re.sub(r"\\[nr]|[\s'\"`]", "", text), b""
    with suppress(ValueError):
        digits = re.sub(r"(?i)[0\\]x|[:,{}\[\]]", "", packed)
        if re.fullmatch("(?i)[0-9a-f]+", digits):
            data = bytes.fromhex(digits)
        elif len(packed) > 11:
            data = b64decode(packed.rstrip("=") + "=" * (-len(packed.rstrip("=")) % 4), b"-_", True)
    return data if len(data) >= _SHORTEST and (data[0] == 4 or _is_one_value(data)) else b""


def curve_of_point(data: bytes) -> Draft | None:
    """The named curve that an uncompressed point lies on."""
    size = len(data) // 2
    x, y = int.from_bytes(data[1 : 1 + size]), int.from_bytes(data[1 + size :])
    for draft in named_specs():
        fits = draft.modulus and not draft.normal and 2 * draft.field.byte_length + 1 == len(data)
        curve = draft.curve if fits and x else None
        if curve and AffineCurve(draft.modulus, curve.a, curve.b).contains(x, y):
            return draft
    return None


def starts_like_der(data: bytes) -> bool:
    """Whether the data starts as an OID, or as a sequence that holds one."""
    return data[0] in (0x06, 0x30) and 0x06 in data


def _is_one_value(data: bytes) -> bool:
    """Whether the data is exactly one DER value: an OID, or a sequence that holds one."""
    from asn1crypto import parser  # slow to import

    with suppress(ValueError, TypeError):
        return starts_like_der(data) and parser.peek(data) == len(data)
    return False
