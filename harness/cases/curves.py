"""Test cases for the point functions, with answers from the reference model."""

import math
from collections.abc import Iterator
from itertools import accumulate, product
from random import Random
from typing import Any

from fieldsmith.harness.cases.calls import Suite
from fieldsmith.harness.cases.fields import BATCH_SIZES
from fieldsmith.harness.oracle import BinaryField, Group, Point

EVERY_SCALAR_ORDER = 140_000
EVERY_ENCODING_COUNT = 128


def curve_suites(g: Group) -> list[Suite]:
    suites = [_additions(g), _multiplications(g), _encodings(g)]
    if g.curve.order <= EVERY_SCALAR_ORDER:
        suites.append(_every_scalar(g))
    if g.field.count <= EVERY_ENCODING_COUNT:
        suites.append(_every_encoding(g))
    return suites


def edge_scalars(g: Group) -> list[int]:
    n, limit = g.curve.order, 256**g.curve.scalar_bytes
    near_order = [n - 2, n - 1, n, n + 1, n // 2, n // 2 + 1, 2 * n, (limit - 1) // n * n]
    patterns = [limit - 1, limit // 2, limit // 3, (1 << 64) - 1, 1 << 64]
    return list(dict.fromkeys(k for k in [0, 1, 2, 3, *near_order, *patterns] if k < limit))


def exceptional_scalars(g: Group) -> Iterator[tuple[int, Point]]:
    """Pairs (k, kG) at which some method meets the identity, equal points or a long carry."""
    n, bits = g.curve.order, g.curve.order.bit_length()
    halves = [pow(2, -t, n) for t in (1, bits - 1, bits, bits + 1)]  # small once recoded to halve
    runs = [2 ** (bits // 2), 2 ** (bits - 1), 2 ** (bits - 1) - 2 ** (bits // 2)]
    smooth = [base ** int(math.log(n, base)) for base in (3, 5, 6, 30)]
    # The last addition of a signed window is a doubling when k is twice a digit.
    for k in [*range(3, 19), 30, 31, 32, 33, 62, 64]:
        yield from ((k % n, kg := g.mul_base(k)), (-k % n, g.neg(kg)))
    for k in (*halves, *runs, *smooth):
        neighbours = _walk(g, g.mul_base(k - 1), g.generator, 3)
        yield from ((near % n, p) for near, p in enumerate(neighbours, k - 1))
    yield from g.frobenius_scalars()


def _walk(g: Group, start: Point, step: Point, count: int) -> list[Point]:
    return list(accumulate([start] + [step] * (count - 1), g.add))


def _some_points(g: Group, random: Random, count: int) -> list[Point]:
    return _walk(g, g.mul_base(random.randrange(g.curve.order)), g.generator, count)


def _additions(g: Group) -> Suite:
    suite, random = Suite("model", "point addition"), Random(g.curve.order)
    points = [g.generator, *_some_points(g, random, 4)]
    points += [None, *map(g.neg, points)]
    for i, (p, q) in enumerate(product(points, repeat=2)):
        operands, total = (g.padded(p), g.padded(q)), g.padded(g.add(p, q))
        suite.expect("point_add", *operands, gives=total, alias=3 if p == q else i % 3)
        suite.expect("point_add", *operands, gives=total, projective=True)
        suite.expect("point_equal", *operands, returns=p == q, projective=bool(i % 2))
    for p, alias in product(points, (0, 1)):
        negative = g.padded(g.neg(p))
        suite.expect("point_neg", g.padded(p), gives=negative, alias=alias, projective=not alias)
    return suite


def _multiplications(g: Group) -> Suite:
    suite, random = Suite("model", "scalar multiplication"), Random(g.curve.order)
    n, base = g.curve.order, g.generator
    scalars = edge_scalars(g) + [random.getrandbits(8 * g.curve.scalar_bytes) for _ in range(8)]
    of_base = [(k, g.mul_base(k)) for k in scalars] + list(exceptional_scalars(g))
    # A known logarithm turns kP into a multiple of G, which the model has tables for.
    log = random.randrange(1, n)
    point = g.mul_base(log)
    products = [(k, point, g.mul_base(k * log)) for k in scalars]
    products += [(k, None, None) for k in (0, 1, scalars[-1])]
    products += [(k, base, kg) for k, kg in of_base]

    def expect(function: str, *inputs: bytes, gives: Point) -> None:
        alias, projective = 1 << random.randrange(len(inputs) + 1) >> 1, random.random() < 0.5
        suite.expect(function, *inputs, gives=g.padded(gives), alias=alias, projective=projective)

    for k, kg in of_base:
        expect("point_mul_base", g.scalars(k), gives=kg)
    for i, (l, p, lp) in enumerate(products):
        expect("point_mul", g.scalars(l), g.padded(p), gives=lp)
        expect("point_mul_vartime", g.scalars(l), g.padded(p), gives=lp)
        addends = [of_base[i % len(of_base)]]
        if p == point and i < len(scalars):  # kG = lP, kG = -lP, and lP alone
            addends += [(l * log % n, lp), (-l * log % n, g.neg(lp)), (0, None)]
        for k, kg in addends:
            inputs = g.scalars(k), g.scalars(l), g.padded(p)
            expect("point_mul_add_vartime", *inputs, gives=g.add(kg, lp))
    batches = [random.choices(products, k=size) for size in (0, 1, 2, 3, 4, 5, 7, 8, 9, 16, 17)]
    for i, rows in enumerate([*batches, random.sample(products, len(products))]):
        suite.expect(
            "point_mul_batch",
            g.scalars(*(row[0] for row in rows)),
            g.padded(*(row[1] for row in rows)),
            gives=g.padded(*(row[2] for row in rows)),
            n=len(rows),
            alias=2 * (i % 2),
            projective=i % 3 == 0,
        )
    return suite


def expect_decoding(suite: Suite, g: Group, data: bytes, p: Point, alias: int = 0) -> None:
    """Adds a case in which `data` must decode to p, or be refused if p is None."""
    gives, valid = g.padded(p), p is not None
    suite.expect("point_from_bytes", data, gives=gives, returns=valid, alias=alias)


def _encodings(g: Group) -> Suite:
    suite, random = Suite("model", "encodings"), Random(g.curve.order)
    points = [g.generator, g.neg(g.generator), None, *_some_points(g, random, 16)]
    for p, form, alias in product(points, (2, 4, 6), (0, 1)):
        data = g.encode(p, form)
        expect_decoding(suite, g, data, p, alias)
        _expect_clearing(suite, g, data, alias)
        if form != 6:
            options: dict[str, Any] = {"n": form == 2, "returns": len(data), "alias": alias}
            suite.expect("point_to_bytes", g.padded(p), gives=data, projective=not alias, **options)
    for i, size in enumerate(BATCH_SIZES):
        data = g.padded(*random.choices(points, k=size))
        options = {"n": size, "alias": i % 2}
        suite.expect("point_to_bytes_batch", data, gives=data, projective=i % 3 > 0, **options)
    for data in invalid_encodings(g, random):
        expect_decoding(suite, g, data, None)
        _expect_clearing(suite, g, data)
    return suite


def _expect_clearing(suite: Suite, g: Group, data: bytes, alias: int = 0) -> None:
    p = g.cleared(g.decode(data))
    name, valid = "point_from_bytes_cleared", p is not None
    suite.expect(name, data, gives=g.padded(p), returns=valid, alias=alias)


def invalid_encodings(g: Group, random: Random) -> Iterator[bytes]:
    f, x, y = g.field, g.curve.gx, g.curve.gy
    short, full, hybrid = (g.encode(g.generator, form) for form in (2, 4, 6))
    yield from (b"", bytes(len(full)), bytes([hybrid[0] ^ 1]) + hybrid[1:])
    for data in (short, full, hybrid):
        yield from (data[:1], data[:-1], data + b"\0")
    yield from (bytes([tag]) + short[1:] for tag in range(256) if tag not in (2, 3))
    yield from (bytes([tag]) + full[1:] for tag in range(256) if tag not in (4, 6, 7))
    for excess in f.unreduced(x):
        yield from (short[:1] + f.encode(excess), b"\4" + f.encode(excess, y))
    yield from (b"\4" + f.encode(x, excess) for excess in f.unreduced(y))
    for bit in sorted({0, f.count.bit_length() // 2, f.count.bit_length() - 2}):
        if (x, other := f.add(y, f.numbered(1 << bit))) != g.neg(g.generator):
            yield b"\4" + f.encode(x, other)
    xs = [f.random(random) for _ in range(24)]
    yield from (bytes([2 + x % 2]) + f.encode(x) for x in xs if g.lift(x) is None)
    for t in g.torsion(xs):  # alone, and added to points of the subgroup
        for outsider in _walk(g, t, g.generator, 4) + _walk(g, g.neg(t), g.generator, 4):
            yield from (g.encode(outsider, form) for form in (2, 4, 6))
        if t == g.neg(t):  # it has one sign only
            yield from (b"\3" + g.encode(t, 2)[1:], b"\7" + g.encode(t)[1:])
    yield b"\4" + f.encode(0, 0)


def crrl_suite(g: Group) -> Suite:
    suite, random, f = Suite("model", "crrl's encoding"), Random(g.curve.order), g.field

    def encoded(p: Point) -> bytes:
        slope = p and f.add(p[0], f.mul(p[1], f.inv(p[0])))
        return f.encode(0 if slope is None else f.sqr(f.add(slope, g.curve.a ^ 1)))[::-1]

    for p, alias in product([g.generator, None, *_some_points(g, random, 24)], (0, 1)):
        data, point = encoded(p), g.padded(p)
        suite.expect("point_to_crrl_bytes", point, gives=data, alias=alias, projective=not alias)
        suite.expect("point_from_crrl_bytes", data, gives=point, returns=p is not None)
    assert isinstance(f, BinaryField)
    for w in (*f.unreduced(f.read(int.from_bytes(encoded(g.generator)[::-1]))), *f.edge_values()):
        # The curve is d = x^2 + b/x^2, which has no root where b/d^2 has trace 1.
        d = f.contains(w) and w ^ f.sqrt(w) ^ f.sqr(g.curve.a)
        if not f.contains(w) or f.trace(f.mul(g.curve.b, f.inv(f.sqr(d)))):
            suite.expect("point_from_crrl_bytes", f.encode(w)[::-1], gives=g.padded(None))
    return suite


def _every_scalar(g: Group) -> Suite:
    suite, n = Suite("model", "every scalar"), g.curve.order
    multiples = [g.padded(p) for p in _walk(g, None, g.generator, n)]
    log = Random(n).randrange(1, n)
    scalars, point = range(max(n + 1, 256)), multiples[log]
    for k in scalars:
        data, kp, other = g.scalars(k), multiples[k * log % n], k * k % n
        suite.expect("point_mul_base", data, gives=multiples[k % n])
        suite.expect("point_mul", data, point, gives=kp)
        suite.expect("point_mul_vartime", data, point, gives=kp)
        total = multiples[(other + k * log) % n]
        suite.expect("point_mul_add_vartime", g.scalars(other), data, point, gives=total)
    for start in scalars[::1001]:
        ks = scalars[start : start + 1001]
        points, products = (b"".join(multiples[k**e % n] for k in ks) for e in (1, 2))
        suite.expect("point_mul_batch", g.scalars(*ks), points, gives=products, n=len(ks))
    return suite


def _every_encoding(g: Group) -> Suite:
    suite, f = Suite("model", "every encoding"), g.field
    coordinates = [f.encode(a) for a in (*f.elements(), f.unreduced(0)[0])]
    subgroup = _walk(g, g.generator, g.generator, g.curve.order - 1)
    valid = {g.encode(p, form): p for p in subgroup for form in (2, 4, 6)}
    xs = [bytes([x]) for x in range(256)] if f.size == 1 else coordinates
    compressed, full = (
        product((b"\2", b"\3"), xs),
        product((b"\4", b"\6", b"\7"), coordinates, coordinates),
    )
    for data in map(b"".join, [*compressed, *full]):
        expect_decoding(suite, g, data, valid.get(data))
        _expect_clearing(suite, g, data)
    return suite
