"""The nonces of RFC 6979, by HMAC-SHA-256."""

import hmac
from collections.abc import Iterator


def leading_bits(order: int, data: bytes) -> int:
    return int.from_bytes(data) >> max(0, 8 * len(data) - order.bit_length())


def nonces(order: int, d: int, digest: bytes, extra: bytes = b"") -> Iterator[int]:
    """Every candidate, in range or not. `extra` is the additional data of section 3.6."""
    size = (order.bit_length() + 7) // 8
    seed = d.to_bytes(size) + (leading_bits(order, digest) % order).to_bytes(size) + extra
    key, value = bytes(32), b"\1" * 32
    for separator in (b"\0", b"\1"):
        key = hmac.digest(key, value + separator + seed, "sha256")
        value = hmac.digest(key, value, "sha256")
    while True:
        stream = b""
        while len(stream) < size:
            stream += (value := hmac.digest(key, value, "sha256"))
        yield leading_bits(order, stream)
        key = hmac.digest(key, value + b"\0", "sha256")
        value = hmac.digest(key, value, "sha256")
