"""Fields of odd characteristic, against the model and against FLINT."""

from itertools import product
from random import Random

import pytest

from fieldsmith.generator.errors import InputError
from fieldsmith.generator.library.variant import Variant, all_variants
from fieldsmith.generator.spec import read_spec
from fieldsmith.generator.targets import TARGETS
from fieldsmith.harness.build import build
from fieldsmith.harness.cases.calls import Suite
from fieldsmith.harness.cases.suites import suites_for
from fieldsmith.harness.load import load
from fieldsmith.harness.oracle import model_of
from fieldsmith.harness.toolchain.sources import generate

flint = pytest.importorskip("flint")

C_TARGETS = [name for name, target in TARGETS.items() if not target.assembly]
SHAPES = [
    "GF(3)",
    "GF(3)[x]/(x^2+1)",
    "GF(251)[x]/(x^5-3)",
    "GF(2^16+1)[x]/(x^16-3)",
    "GF(2^14-3)[x]/(x^13-2)",
    "GF(2^29-3)[x]/(x^7-2)",
    "GF(2^31-1)",
    "GF(2^31-1)[x]/(x^2+1)",
    "GF(2^31-1)[x]/(x^6-5)",
    "babybear4",
    "babybear4_risc0",
    "koalabear4",
    "GF(2^32-5)[x]/(x^5-2)",
    "GF(2^32+15)[x]/(x^3-3)",
    "GF(2^50-423)[x]/(x^7-2)",
    "GF(2^52-47)[x]/(x^4-3)",
    "GF(2^52+21)[x]/(x^2-2)",
    "GF(2^61-1)[x]/(x^5-3)",
    "goldilocks2",
    "GF(2^64-59)",
    "GF(2^64-59)[x]/(x^4+2)",
    "GF(14029467366897019727)[x]/(x^2+1)",
]


def flint_suite(spec):
    """FLINT's answers at the model's edge values, and at random."""
    field, f, random = spec.field, model_of(spec), Random(1)
    x = flint.fmpz_mod_poly_ctx(field.characteristic).gen()
    context = flint.fq_default_ctx(modulus=x**field.degree - field.omega)
    values = f.edge_values() + [f.random(random) for _ in range(8)]
    theirs = [context(f.split(a)) for a in values]

    def encode(*elements):
        return f.encode(*(f.join(map(int, e.to_list())) for e in elements))

    suite = Suite("outsiders", "FLINT")
    for i, a in enumerate(theirs):
        data, inverse = encode(a), a if a.is_zero() else a.inverse()
        results = {"neg": -a, "sqr": a * a, "inv": inverse, "frobenius": a.frobenius()}
        for name, result in (results | {"inv_vartime": inverse}).items():
            suite.expect(f"fe_{name}", data, gives=encode(result))
        square = a.is_zero() or a.is_square()
        root = a.sqrt() if square else context(0)
        root = -root if next((int(c) % 2 for c in root.to_list() if int(c)), 0) else root
        suite.expect("fe_sqrt", data, gives=encode(root), returns=square)
        row = theirs[i : i + 1] + random.sample(theirs, min(9, len(theirs)))
        for b, (name, result) in product(row, [("add", a.__add__), ("sub", a.__sub__)]):
            suite.expect(f"fe_{name}", data, encode(b), gives=encode(result(b)))
        for b in row:
            suite.expect("fe_mul", data, encode(b), gives=encode(a * b))
        products = encode(*(a * b for b in row))
        suite.expect("fe_mul_batch", data * len(row), encode(*row), gives=products, n=len(row))
    return suite


@pytest.fixture
def agrees(assert_valid):
    def check(*variants):
        spec = variants[0].spec
        suites = [*suites_for(spec), flint_suite(spec)]
        for variant in variants:
            passed = assert_valid(generate(variant), suites)
            assert {"field operations", "field batches", "FLINT", "self-test"} <= passed
            assert not {"kernels on a basis", "kernels are (bi)linear"} & passed

    return check


@pytest.mark.parametrize(
    ("text", "targets"),
    [
        ("GF(3)[x]/(x^2+1)", ["portable32"]),
        ("babybear4", ["avx2"]),
        ("GF(2^50-423)", ["avx512"]),
        ("GF(2^64-59)", ["portable"]),
    ],
)
def test_some_shapes(text, targets, agrees):
    agrees(Variant.of(read_spec(text), targets))


@pytest.mark.sweep
@pytest.mark.parametrize("text", SHAPES)
def test_every_target(text, agrees):
    agrees(Variant.of(read_spec(text), C_TARGETS))


@pytest.mark.sweep
@pytest.mark.parametrize("text", SHAPES)
def test_every_option(text, agrees):
    agrees(*all_variants(Variant.of(read_spec(text), ["avx512", "portable"])))


@pytest.fixture(scope="module")
def small():
    return read_spec("GF(251)[x]/(x^2+1)")


def test_the_model_finds_a_wrong_kernel(small, assert_valid):
    other = read_spec("GF(251)[x]/(x^2-2)")
    with pytest.raises(AssertionError, match="field operations"):
        assert_valid(generate(Variant.of(small, ["portable"])), suites_for(other))


def test_load(small):
    field = load(Variant.of(small, ["portable"])).field
    a, i = field([3, 5]), field([0, 1])
    assert a == field(0x0503) == field(b"\5\3") == field((3 - 251, 5))
    assert (i * i, a - i, -a, a**251) == tuple(map(field, ([-1], [3, 4], [-3, -5], [3, -5])))
    assert ((a * a).sqrt(), field(0).sqrt(), a / a) == (-a, field(0), field(1))
    with pytest.raises(InputError, match="not a square"):
        field(model_of(small).non_square).sqrt()
    for bad in (251, -1, 1 << 16, b"\xfb\0", b"\1", [1, 2, 3]):
        with pytest.raises(InputError):
            field(bad)


@pytest.mark.sweep
def test_all_variants_takes_in_the_target_of_another_machine(small, tmp_path):
    [manifest] = build([Variant.of(small, ["pmull", "portable"])], tmp_path, all_variants=True)
    assert manifest["passed"]
    assert len({check["variant"] for check in manifest["checks"] if check["target"] == "pmull"}) > 1
