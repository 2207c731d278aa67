"""Test cases for the field functions, with answers from the reference model."""

from itertools import product
from random import Random

from fieldsmith.harness.cases.calls import Suite
from fieldsmith.harness.oracle import BinaryField, Field, OddField

EVERY_PAIR_COUNT = 256
# Below, at and above each likely lane count and chunk size.
BATCH_SIZES = sorted({*range(10), *((1 << i) + d for i in range(4, 10) for d in (-1, 0, 1)), 777})


def field_suites(f: Field) -> list[Suite]:
    suites = [_edges(f), _batches(f), *([_conversions(f)] if f.normal_bytes else [])]
    return [*suites, _exhaustive(f)] if f.count <= f.toy_count else suites


def _expect_unary(suite: Suite, f: Field, a: int, alias: int = 0) -> None:
    data, inverse = f.encode(a), f.encode(f.inv(a))
    suite.expect("fe_sqr", data, gives=f.encode(f.sqr(a)), alias=alias)
    suite.expect("fe_inv", data, gives=inverse, alias=alias)
    suite.expect("fe_inv_vartime", data, gives=inverse, alias=alias)
    if isinstance(f, BinaryField):
        root = f.solve(a)
        suite.expect("fe_sqrt", data, gives=f.encode(f.sqrt(a)), alias=alias)
        suite.expect("fe_trace", data, returns=root is None)
        solved, solvable = f.encode(root or 0), root is not None
        suite.expect("fe_solve_quadratic", data, gives=solved, returns=solvable, alias=alias)
    elif isinstance(f, OddField):
        suite.expect("fe_neg", data, gives=f.encode(f.sub(0, a)), alias=alias)
        suite.expect("fe_frobenius", data, gives=f.encode(f.frobenius(a)), alias=alias)
        # Every square is the square of something, and every other element this multiple of one.
        square, unsigned = f.sqr(a), f.encode(f.unsigned(a))
        suite.expect("fe_sqrt", f.encode(square), gives=unsigned, returns=1, alias=alias)
        other = f.encode(f.mul(square, f.non_square))
        suite.expect("fe_sqrt", other, gives=f.encode(0), returns=a == 0, alias=alias)


def _edges(f: Field) -> Suite:
    suite, random = Suite("model", "field operations"), Random(f.seed)
    values = f.edge_values() + [f.random(random) for _ in range(16)]
    for a, alias in product(values, (0, 1)):
        suite.expect("fe_from_bytes", f.encode(a), gives=f.encode(a), returns=1, alias=alias)
        suite.expect("fe_to_bytes", f.encode(a), gives=f.encode(a), alias=alias)
        _expect_unary(suite, f, a, alias)
    if isinstance(f, BinaryField):
        for a in filter(f.contains, (f.read(1 << i) for i in range(8 * f.size))):
            suite.expect("fe_trace", f.encode(a), returns=f.trace(a))
    elif isinstance(f, OddField):
        for a in values[:12]:  # the model's roots are slow
            root = f.sqrt(a)
            suite.expect(
                "fe_sqrt", f.encode(a), gives=f.encode(root or 0), returns=root is not None
            )
    # Enough random elements to reach nearly every entry of a table indexed by 4 bits.
    for _ in range(100):
        _expect_unary(suite, f, f.random(random))
    pairs = list(product(values, repeat=2))
    products = [f.mul(a, b) for a, b in pairs]
    for i, ((a, b), ab) in enumerate(zip(pairs, products, strict=True)):
        c, operands = random.choice(values), (f.encode(a), f.encode(b))
        alias = 3 if a == b else i % 3
        suite.expect("fe_add", *operands, gives=f.encode(f.add(a, b)), alias=alias)
        if isinstance(f, OddField):
            suite.expect("fe_sub", *operands, gives=f.encode(f.sub(a, b)), alias=alias)
        suite.expect("fe_mul", *operands, gives=f.encode(ab), alias=alias)
        total, alias = f.encode(f.add(ab, c)), random.choice((alias, 4))
        suite.expect("fe_mul_add", *operands, f.encode(c), gives=total, alias=alias)
    columns = (f.encode(*column) for column in zip(*pairs, strict=True))
    suite.expect("fe_mul_batch", *columns, gives=f.encode(*products), n=len(pairs))
    for a in (*f.unreduced(0), *f.unreduced(values[-1])):
        suite.expect("fe_from_bytes", f.encode(a), gives=f.encode(0), returns=0)
    return suite


def _conversions(f: Field) -> Suite:
    suite, random = Suite("model", "changes of basis"), Random(f.seed)
    bits = [1 << i for i in range(f.m)]
    values = [*f.edge_values(), *bits, *map(f.read, bits), *(f.random(random) for _ in range(32))]
    for a, alias in product(values, (0, 1)):
        polynomial, normal = a.to_bytes(f.size), f.encode(a)
        suite.expect("fe_from_polynomial_bytes", polynomial, gives=normal, returns=1, alias=alias)
        suite.expect("fe_to_polynomial_bytes", normal, gives=polynomial, alias=alias)
    for a in (*f.unreduced(0), *f.unreduced(values[-1])):
        suite.expect("fe_from_polynomial_bytes", a.to_bytes(f.size), gives=f.encode(0), returns=0)
    return suite


def _batches(f: Field) -> Suite:
    suite, random = Suite("model", "field batches"), Random(f.seed)
    values = f.edge_values() + [f.random(random) for _ in range(100)]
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
    suite, elements = Suite("model", "every element"), f.elements()
    for a in elements:
        _expect_unary(suite, f, a)
    if f.count <= EVERY_PAIR_COUNT:
        suite.note = "every pair too"
        for a in elements:
            row = [f.mul(a, b) for b in elements]
            operands = f.encode(a) * len(row), f.encode(*elements)
            suite.expect("fe_mul_batch", *operands, gives=f.encode(*row), n=len(row))
            for b, ab in zip(elements, row, strict=True):
                suite.expect("fe_mul", f.encode(a), f.encode(b), gives=f.encode(ab))
    return suite
