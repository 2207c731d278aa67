"""What the model expects of the field functions."""

from itertools import product
from random import Random

from fieldsmith.harness.calls import Suite
from fieldsmith.harness.oracle import Field

EVERY_ELEMENT_DEGREE = 17
EVERY_PAIR_DEGREE = 8
# Below, at and above each likely lane count and chunk size.
BATCH_SIZES = sorted({*range(10), *((1 << i) + d for i in range(4, 10) for d in (-1, 0, 1)), 777})


def field_suites(f: Field) -> list[Suite]:
    suites = [_edges(f), _batches(f)]
    return [*suites, _exhaustive(f)] if f.m <= EVERY_ELEMENT_DEGREE else suites


def edge_values(f: Field) -> list[int]:
    ones = (1 << f.m) - 1
    top, tail = 1 << f.m - 1, f.modulus & ones
    # Full words and evenly spaced bits make the most carries in an integer multiplier.
    patterns = [((1 << 8 * f.m) - 1) // period for period in (3, 15, 255)]
    words = [(1 << 64) - 1, 1 << 63, 1 << 64, ones >> 64 << 64]
    values = [0, 1, 2, 3, top, top | 1, tail, ones, ones - 1, ones >> 1, *patterns, *words]
    return list(dict.fromkeys(a & ones for a in values))


def _expect_unary(suite: Suite, f: Field, a: int, alias: int = 0) -> None:
    data, inverse, root = f.encode(a), f.encode(f.inv(a)), f.solve(a)
    suite.expect("fe_sqr", data, gives=f.encode(f.sqr(a)), alias=alias)
    suite.expect("fe_sqrt", data, gives=f.encode(f.sqrt(a)), alias=alias)
    suite.expect("fe_inv", data, gives=inverse, alias=alias)
    suite.expect("fe_inv_vartime", data, gives=inverse, alias=alias)
    suite.expect("fe_trace", data, returns=root is None)
    solved = f.encode(root or 0)
    suite.expect("fe_solve_quadratic", data, gives=solved, returns=root is not None, alias=alias)


def _edges(f: Field) -> Suite:
    suite, random = Suite("model", "field operations"), Random(f.modulus)
    values = edge_values(f) + [random.getrandbits(f.m) for _ in range(16)]
    for a, alias in product(values, (0, 1)):
        suite.expect("fe_from_bytes", f.encode(a), gives=f.encode(a), returns=1, alias=alias)
        suite.expect("fe_to_bytes", f.encode(a), gives=f.encode(a), alias=alias)
        _expect_unary(suite, f, a, alias)
    for i in range(f.m):
        suite.expect("fe_trace", f.encode(1 << i), returns=f.trace(1 << i))
    # Enough random elements to reach nearly every entry of a table indexed by 4 bits.
    for _ in range(100):
        _expect_unary(suite, f, random.getrandbits(f.m))
    for i, (a, b) in enumerate(product(values, repeat=2)):
        c, ab, operands = random.choice(values), f.mul(a, b), (f.encode(a), f.encode(b))
        alias = 3 if a == b else i % 3
        suite.expect("fe_add", *operands, gives=f.encode(a ^ b), alias=alias)
        suite.expect("fe_mul", *operands, gives=f.encode(ab), alias=alias)
        alias = random.choice((alias, 4))
        suite.expect("fe_mul_add", *operands, f.encode(c), gives=f.encode(ab ^ c), alias=alias)
    for excess, low in product(range(f.m, 8 * f.size), (0, f.modulus ^ (1 << f.m))):
        suite.expect("fe_from_bytes", f.encode(1 << excess | low), gives=f.encode(0), returns=0)
    return suite


def _batches(f: Field) -> Suite:
    suite, random = Suite("model", "field batches"), Random(f.modulus)
    values = edge_values(f) + [random.getrandbits(f.m) for _ in range(100)]
    pairs = zip(values, random.sample(values, len(values)), strict=True)
    pool = [(a, b, f.mul(a, b), f.inv(a), f.sqr(a)) for a, b in pairs]
    zero = pool[0]
    for n, alias in product(BATCH_SIZES, range(4)):
        share_of_zeros = (0, 0.2, 0.2, 0.9)[alias]
        rows = [zero if random.random() < share_of_zeros else random.choice(pool) for _ in range(n)]
        a, b, ab, inverses, squares = (f.encode(*(row[i] for row in rows)) for i in range(5))
        b, ab = (a, squares) if alias == 3 else (b, ab)
        suite.expect("fe_mul_batch", a, b, gives=ab, n=n, alias=alias)
        suite.expect("fe_inv_batch", a, gives=inverses, n=n, alias=alias & 1)
    return suite


def _exhaustive(f: Field) -> Suite:
    suite, elements = Suite("model", "every element"), range(1 << f.m)
    for a in elements:
        _expect_unary(suite, f, a)
    if f.m <= EVERY_PAIR_DEGREE:
        suite.note = "every pair too"
        for a in elements:
            row = [f.mul(a, b) for b in elements]
            operands = f.encode(a) * len(row), f.encode(*elements)
            suite.expect("fe_mul_batch", *operands, gives=f.encode(*row), n=len(row))
            for b in elements:
                suite.expect("fe_mul", f.encode(a), f.encode(b), gives=f.encode(row[b]))
    return suite
