"""The loops over arrays, in every layout, with statements drawn at random."""

import subprocess
from random import Random

import pytest

from fieldsmith.generator.library.variant import Variant
from fieldsmith.generator.spec import read_spec
from fieldsmith.generator.spec.checking import with_kernels
from fieldsmith.generator.spec.storage import layouts_of
from fieldsmith.generator.targets import DEFAULT_TARGETS
from fieldsmith.harness.cases.arrays import array_suites
from fieldsmith.harness.cases.calls import Suite
from fieldsmith.harness.evidence.validate import validate
from fieldsmith.harness.oracle import model_of
from fieldsmith.harness.toolchain.sources import generate
from tests.harness.faults import edited

# One for each way to hold a group: byte planes, half words, words, blocks, coefficients and calls.
CASES = [
    ("z^8+z^6+z^5+z^4+1", "packed"),
    ("z^11+z^2+1", "packed"),
    ("z^29+z^2+1", "packed"),
    ("z^64+z^11+z^2+z+1", "reflected"),
    ("z^128+z^29+z^27+z^2+1", "reflected"),
    ("z^97+z^6+1", "montgomery"),
    ("z^137+z^21+1", "reflected"),
    ("GF(2^30-35)[x]/(x^4-2)", "words"),
    ("GF(998244353)[x]/(x^7-3)", "montgomery"),
    ("GF(7681)", "packed"),
    ("GF(2^64-59)[x]/(x^2-2)", "words"),
]
MORE = [
    *("z^2+z+1", "z^7+z+1", "AES", "z^9+z+1", "z^16+z^5+z^3+z^2+1", "z^17+z^3+1"),
    *("z^32+z^7+z^3+z^2+1", "z^33+z^10+1", "gf2_64", "z^65+z^18+1", "polyval", "gf2_256"),
    *("GF(3)", "GF(251)[x]/(x^5-3)", "GF(2^16+1)[x]/(x^4-3)", "mersenne31", "mersenne31_3"),
    *("babybear", "koalabear8", "GF(2^32-5)[x]/(x^5-2)", "GF(2^32+15)[x]/(x^3-3)", "goldilocks"),
    *("GF(2^50-423)[x]/(x^7-2)", "GF(14029467366897019727)[x]/(x^2+1)", "gf2_163_normal4"),
]


def random_term(random, constants, depth):
    if depth == 0 or random.random() < 0.15:
        return random.choice(
            ["a[i]", "b[i]", "a[i]", "c", "d", "base(w[i])", "base(v)", *constants]
        )
    x, y = (random_term(random, constants, depth - 1) for _ in range(2))
    if random.random() < 0.15:
        return random.choice([f"({x})^{random.randrange(6)}", f"(-{x})"])
    return f"({x} {random.choice('+-**')} {y})"


def random_kernels(spec, seed):
    random, p = Random(f"{spec.field.text} {seed}"), spec.field.characteristic
    constants = ["0", "1", str(random.randrange(p)) if p > 2 else "0x3"]
    terms = [random_term(random, constants, 3) for _ in range(3)]
    return {
        "mapped": f"r[i] = {terms[0]}",
        "updated": f"r[i] {random.choice('+-*')}= {terms[1]}",
        "summed": f"s = sum({terms[2]} - b[i])",
    }


def variant_of(text, layout, targets, kernels=None, seed=0):
    spec = read_spec(text)
    spec = with_kernels(spec, random_kernels(spec, seed) if kernels is None else kernels)
    return Variant.of(spec, targets, {"layout": layout})


def check_every_length(assert_valid, variant):
    passed = assert_valid(generate(variant), array_suites(variant.spec, range(301)))
    assert {"loops over arrays", "own kernels"} <= passed


@pytest.mark.parametrize(("turn", "case"), list(enumerate(CASES)), ids=lambda x: str(x))
def test_random_statements_at_every_length(assert_valid, turn, case):
    """The targets take turns here, and the sweep has them all."""
    check_every_length(assert_valid, variant_of(*case, DEFAULT_TARGETS[turn % 3 :: 3]))


@pytest.mark.sweep
@pytest.mark.parametrize(
    "case",
    [*CASES, *((text, each) for text in MORE for each in layouts_of(read_spec(text)))],
    ids=str,
)
def test_random_statements_on_every_target(assert_valid, case):
    check_every_length(assert_valid, variant_of(*case, (), seed=1))


def test_a_statement_at_the_limits(assert_valid):
    """So many products become calls, and so many arguments go on the stack."""
    operands = " + ".join(f"int{k}[i] * x{k}" for k in range(8))
    kernels = {"wide": f"r[i] = {operands}", "long": f"NULL[i] = n[i]^{2**61 - 1}"}
    variant = variant_of("mersenne31_2", "words", ["avx2", "pmull"], kernels)
    passed = assert_valid(generate(variant), array_suites(variant.spec)[1:])
    assert {"own kernels", "the layout", "constant time"} <= passed


@pytest.mark.parametrize("degree", [3, 4])
def test_products_with_an_array_from_the_base_field(assert_valid, degree):
    kernels = {"weigh": "r = sum(a[i] * base(w[i]))", "mix": "r[i] += a[i] * base(w[i])"}
    variant = variant_of(f"GF(2130706321^{degree})", "words", ["avx2", "avx512"], kernels)
    assert "own kernels" in assert_valid(generate(variant), array_suites(variant.spec)[1:])


def test_an_operand_from_the_base_field_may_lie_in_the_result(toolchain):
    variant = variant_of("mersenne31", "packed", (), {"k": "r[i] = a[i] * base(c)"})
    main = """#include "mersenne31.h"
        int main(void) {
            uint32_t r[19];
            for (int i = 0; i < 19; i++) r[i] = 3;
            mersenne31_k(r, r, &r[0], 19);
            return r[0] != 9 || r[18] != 9;
        }"""
    files = generate(variant, prove=False).files | {"main.c": main}
    objects = [toolchain.compile(name, files) for name in files if name.endswith(".c")]
    assert subprocess.run([toolchain.link("inside", objects)]).returncode == 0


def test_a_curve_keeps_its_answers_in_another_layout(assert_valid, koblitz):
    spec = read_spec(koblitz("z^11 + z^2 + 1", 1))
    assert_valid(generate(Variant.of(spec, ["portable"], {"layout": "packed"})))


def test_known_bytes(assert_valid):
    variant = variant_of("z^8+z^4+z^3+z^2+1", "packed", ["pclmul", "portable"], {})
    suite = Suite("model", "known bytes")
    suite.expect("fe_mul_batch", b"\x80\xff\x53", b"\x02\xff\xca", gives=b"\x1d\xe2\x8f", n=3)
    assert "known bytes" in assert_valid(generate(variant), [suite])


def test_a_long_sum_of_the_largest_products(assert_valid):
    variant = variant_of("babybear5", "montgomery", ["avx2", "portable"], {})
    f, n, suite = model_of(variant.spec), 100_000, Suite("model", "a long sum")
    a = f.join([(f.p - 1) * pow(2, -32, f.p)] * f.m)
    suite.expect("fe_dot", *[f.encode(a) * n] * 2, gives=f.encode(f.mul(f.sqr(a), n)), n=n)
    assert "a long sum" in assert_valid(generate(variant), [suite])


@pytest.mark.parametrize(
    ("pattern", "replacement", "check"),
    [
        (r"(void map_of_mix\(.*?if \()n\)", r"\1n > 1)", "own kernels"),
        (r"(void gf_tile_1\(.*?if \()first\)", r"\g<1>0)", "loops over arrays"),
        (r"(void groups_of_mix\(.*?AS_WRITTEN\) \{)", r"\1 if (*c & 1) KEEP(r);", "constant time"),
    ],
)
def test_a_fault_in_a_loop_is_found(toolchain, pattern, replacement, check):
    variant = variant_of("AES", "packed", ["portable"], {"mix": "r[i] = a[i] * c"})
    sources = edited(generate(variant), "aes_portable.c", pattern, replacement)
    verdict = validate(sources, array_suites(variant.spec), toolchain)
    assert check in {c.name for c in verdict.checks if c.status == "failed"}
