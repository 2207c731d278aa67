"""Test cases for scalar arithmetic and DER signatures, answered by Python and asn1crypto."""

from collections.abc import Iterator
from itertools import product
from operator import add, mul, sub
from random import Random

from asn1crypto.algos import DSASignature

from fieldsmith.harness.cases.calls import Suite
from fieldsmith.harness.cases.curves import edge_scalars
from fieldsmith.harness.oracle import Group

SEED_MARGIN = 8


def scalar_suite(g: Group) -> Suite:
    suite, n, size = Suite("model", "scalars"), g.curve.order, g.curve.scalar_bytes
    random = Random(n)
    values = [*edge_scalars(g), *(random.getrandbits(8 * size) for _ in range(4))]
    for (a, b), operator in product(product(values, repeat=2), (add, sub, mul)):
        operands, result = (g.scalars(a), g.scalars(b)), g.scalars(operator(a, b) % n)
        alias = 3 if a == b else random.randrange(3)
        suite.expect(f"scalar_{operator.__name__}", *operands, gives=result, alias=alias)
    for a in values:
        inverse = g.scalars(a % n and pow(a, -1, n))
        suite.expect("scalar_inv", g.scalars(a), gives=inverse, alias=a % 2)
    least = size + SEED_MARGIN
    for length in (0, 1, size - 1, size, size + 1, least - 1, least, 2 * size, 5 * size + 3):
        top = 256**length - 1
        for a in (random.randint(0, top), top, top - top % n):
            data, key = a.to_bytes(length), a % n if length >= least else 0
            suite.expect("scalar_reduce", data, gives=g.scalars(a % n), alias=a % 2)
            suite.expect(
                "private_key_from_seed", data, gives=g.scalars(key), returns=bool(key), alias=a % 2
            )
    return suite


def der_suite(g: Group) -> Suite:
    suite, size, random = Suite("model", "DER"), g.curve.scalar_bytes, Random(g.curve.order)
    lengths = sorted({1, size // 2 + 1, *(min(size, n) for n in (61, 62, 127, 128, 255)), size})
    values = [0, *(x for n in lengths for x in (256**n - 1, 256**n // 2 - 1, 256 ** (n - 1)))]
    pairs = [*zip(values, values, strict=True), *((x, random.choice(values)) for x in values)]
    for i, (r, s) in enumerate(pairs):
        raw, data = g.scalars(r, s), _der(r, s)
        suite.expect("signature_to_der_vartime", raw, gives=data, returns=len(data), alias=i % 2)
        suite.expect("signature_from_der_vartime", data, gives=raw, returns=1, alias=i % 2)
    for data in _damaged(size, random):
        raw = _strictly_read(data, size)
        gives = raw or bytes(2 * size)
        suite.expect("signature_from_der_vartime", data, gives=gives, returns=bool(raw))
    return suite


def _der(r: int, s: int) -> bytes:
    return bytes(DSASignature({"r": r, "s": s}).dump())


def _damaged(size: int, random: Random) -> Iterator[bytes]:
    top = 256**size
    yield from (_der(top, 1), _der(1, top), _der(-1, 1), _der(1, -top // 2), _der(top**3, top**3))
    # A long form for a short length, a needless zero, no digits, and no length.
    yield from map(bytes.fromhex, ("308106020101020101", "300702020001020101", "30050200020101"))
    yield from map(bytes.fromhex, ("30800201010201010000", "300702810101020101"))
    for data in _der(1, 0x80), _der(top - 1, top // 2 - 1):
        yield from (data + b"\0", b"\0" + data)
        ends = sorted({*range(min(10, len(data))), *range(size, min(size + 14, len(data)))})
        for at in (*ends, len(data) - 1):
            yield data[:at]
            for byte in (0, 0x7F, 0x81, 0x82, 0xFF, data[at] ^ 1, random.randrange(256)):
                yield data[:at] + bytes([byte]) + data[at + 1 :]


def _strictly_read(data: bytes, size: int) -> bytes:
    """r and s as raw bytes. Empty unless the data is canonical DER, and both numbers fit."""
    try:
        r, s = (DSASignature.load(data)[name].native for name in "rs")
        return bytes(r.to_bytes(size) + s.to_bytes(size)) if _der(r, s) == data else b""
    except (ValueError, TypeError, OverflowError):
        return b""
