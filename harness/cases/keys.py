"""Test cases for public keys, ECDH and ECDSA, with answers from the reference model."""

from itertools import cycle, islice, product
from random import Random

from fieldsmith.harness.cases.calls import Suite
from fieldsmith.harness.cases.curves import edge_scalars, invalid_encodings
from fieldsmith.harness.oracle import Group, Point
from fieldsmith.harness.oracle.rfc6979 import leading_bits, nonces

Pair = tuple[int, Point]  # k and kG
EVERY_SIGNATURE_ORDER = 100
MOST_CANDIDATES = 1000


def key_suites(g: Group) -> list[Suite]:
    random, n = Random(g.curve.order), g.curve.order
    pairs = [(k, g.mul_base(k)) for k in (random.randrange(1, n), random.randrange(1, n))]
    while len(pairs) < 48:  # each sum is a fresh scalar, for one addition
        (k, p), (l, q) = pairs[-2:]
        pairs.append(((k + l) % n, g.add(p, q)))
    pairs = [pair for pair in pairs if pair[0]]
    edges = [(k, g.mul_base(k) if k < n else None) for k in edge_scalars(g)]
    return [
        _agreement(g, edges + pairs[:4], random),
        _signatures(g, edges, pairs, random),
        _derived_nonces(g, [d for d, _ in edges + pairs[:4]], random),
    ]


def _agreement(g: Group, pairs: list[Pair], random: Random) -> Suite:
    suite = Suite("model", "public keys and ECDH")

    def expect(function: str, d: int, peer: bytes, shared: Point) -> None:
        secret, alias = g.field.encode(shared[0] if shared else 0), random.randrange(3)
        suite.expect(function, g.scalars(d), peer, gives=secret, returns=bool(shared), alias=alias)

    for (d, dg), form in product(pairs, (2, 4)):
        data = g.encode(dg, form) if dg else bytes(len(g.encode(g.generator, form)))
        length = len(data) if dg else 0
        suite.expect(
            "public_key", g.scalars(d), gives=data, returns=length, n=form == 2, alias=d % 2
        )
        expect("ecdh", d, g.encode(g.generator, form), dg)
        expect("ecdh_cofactor", d, g.encode(g.generator, form + 2), g.cleared(dg))
    (d, _), (log, peer) = pairs[-2:]
    expect("ecdh", d, g.encode(peer), g.mul_base(d * log))
    for data in dict.fromkeys(data for data in invalid_encodings(g, random) if data[:1] < b"\x08"):
        expect("ecdh", d, data, None)
        expect("ecdh_cofactor", 1, data, g.cleared(g.decode(data)))
    return suite


def _signatures(g: Group, edges: list[Pair], pairs: list[Pair], random: Random) -> Suite:
    suite, n, size = Suite("model", "ECDSA"), g.curve.order, g.curve.scalar_bytes
    digests = _digests(g, random)

    def verify(r: int, s: int, key: bytes, digest: bytes, valid: bool) -> None:
        if max(r, s) < 256**size:
            suite.expect("ecdsa_verify_vartime", g.scalars(r, s), key, digest, returns=valid)

    def sign(key: Pair, nonce: Pair, digest: bytes) -> tuple[int, int]:
        (d, dg), (k, kg) = key, nonce
        r, s = signature_of(g, d, (k, kg if dg else None), digest)
        inputs, alias = (g.scalars(d), g.scalars(k), digest), 1 << random.randrange(4) >> 1
        gives = g.scalars(r if s else 0, s)
        suite.expect("ecdsa_sign_with_nonce", *inputs, gives=gives, returns=bool(s), alias=alias)
        if s:
            verify(r, random.choice((s, n - s)), g.encode(dg, random.choice((2, 4))), digest, True)
        return r, s

    for key, nonce in [*zip(pairs, pairs[::-1], strict=True), *product(edges, pairs[:1])]:
        sign(key, nonce, random.choice(digests))
        sign(nonce, key, random.choice(digests))
    (d, dg), nonce, digest = pairs[0], pairs[-1], digests[3]
    for other in digests:
        sign((d, dg), nonce, other)
    r, s = sign((d, dg), nonce, digest)
    sign((d, dg), nonce, _digest_for(g, -r * d % n))  # s = 0

    def verdict(r: int, s: int, digest: bytes) -> bool:
        total = 0 < r < n and 0 < s < n and (leading_bits(n, digest) + r * d) * pow(s, -1, n) % n
        return bool(total) and g.x_number(g.mul_base(total)) % n == r

    forged = [(r + n, s), (r, s + n), (0, s), (r, 0), (n, s), (r, n), (0, 0), (r ^ 1, s), (s, r)]
    every = range(n + 1) if n < EVERY_SIGNATURE_ORDER else ()
    for pair in [*forged, *product(every, every)]:
        verify(*pair, g.encode(dg), digest, verdict(*pair, digest))
    for e in (-r * d % n, r * d % n, 0):  # the sum is the identity, a doubling, or one term
        verify(r, s, g.encode(dg), _digest_for(g, e), verdict(r, s, _digest_for(g, e)))
    for data in dict.fromkeys(data for data in invalid_encodings(g, random) if data[:1] < b"\x08"):
        verify(r, s, data, digest, False)
    # With the identity as a key, this signature would hold.
    verify(r, pow(nonce[0], -1, n), b"\0", _digest_for(g, 1), False)
    return suite


def _derived_nonces(g: Group, keys: list[int], random: Random) -> Suite:
    suite, n, size = Suite("model", "RFC 6979"), g.curve.order, g.curve.scalar_bytes
    extras = [b"", b"", bytes(size), g.scalars(1), b"\xff" * size, random.randbytes(size)]
    digests = _digests(g, random)
    cases = [(d, random.choice(extras), random.choice(digests)) for d in keys]
    cases += zip(cycle(keys[-4:]), cycle(extras), digests)
    for d, extra, digest in cases:
        candidates = islice(nonces(n, d, digest, extra), MOST_CANDIDATES if 0 < d < n else 0)
        tries = (signature_of(g, d, (k, g.mul_base(k)), digest) for k in candidates if k < n)
        r, s = next(filter(all, tries), (0, 0))
        inputs, alias = (g.scalars(d), extra, digest), 1 << random.randrange(4) >> 1
        suite.expect("ecdsa_sign", *inputs, gives=g.scalars(r, s), returns=bool(s), alias=alias)
    return suite


def signature_of(g: Group, d: int, nonce: Pair, digest: bytes) -> tuple[int, int]:
    """The ECDSA signature (r, s). s is 0 if this nonce gives no valid signature."""
    (k, kg), n = nonce, g.curve.order
    r = g.x_number(kg) % n
    return r, r and (leading_bits(n, digest) + r * d) * pow(k, -1, n) % n


def _digests(g: Group, random: Random) -> list[bytes]:
    size = g.curve.scalar_bytes
    lengths = [0, 1, size - 1, size, size + 1, 20, 32, 64, 200]
    edges = [bytes(size), b"\xff" * size, b"\0\0" + random.randbytes(size)]
    return [*map(random.randbytes, lengths), *edges, _digest_for(g, g.curve.order)]


def _digest_for(g: Group, e: int) -> bytes:
    return g.scalars(e << -g.curve.order.bit_length() % 8)
