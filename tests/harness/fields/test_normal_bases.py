"""The model multiplies polynomials, so whatever agrees with it does so through the isomorphism."""

import json
from dataclasses import replace
from functools import cache
from random import Random

import pytest

from fieldsmith.generator.errors import InputError
from fieldsmith.generator.library.variant import Variant, options_for
from fieldsmith.generator.spec import read_spec
from fieldsmith.harness.cases.calls import Suite
from fieldsmith.harness.cases.suites import suites_for
from fieldsmith.harness.cases.vector_file import read_vector_files
from fieldsmith.harness.cases.vectors import vector_suite
from fieldsmith.harness.evidence.validate import validate
from fieldsmith.harness.load import load
from fieldsmith.harness.oracle import group_of, model_of
from fieldsmith.harness.timing import bench
from fieldsmith.harness.toolchain.sources import generate

NIST = (163, 233, 283, 409, 571)
sweep = pytest.mark.sweep


def swept(*values):
    return pytest.param(*values, marks=sweep)


@pytest.fixture(scope="module")
def facts(facts_folder):
    return json.loads((facts_folder / "normal-basis-and-oef-facts.json").read_text())[
        "normal_basis"
    ]


def nist_facts(facts, m):
    return next(entry for entry in facts["nist"] if entry["m"] == m)


@cache
def field(m, kind=None):
    spec = read_spec(f"GF(2^{m}) normal" + (f" type {kind}" if kind else ""))
    return spec, suites_for(spec)


def check_products(assert_valid, m, kind, target, options=None):
    spec, suites = field(m, kind)
    for option in options or options_for(spec, [target])["multiply"].options:
        sources = generate(Variant.of(spec, [target], {"multiply": option}))
        passed = assert_valid(sources, suites)
        assert {"field operations", "kernels on a basis", "changes of basis"} <= passed, option
        assert m > 8 or "every element" in passed  # which has every pair, up to 256 elements


@pytest.mark.parametrize(
    ("m", "kind", "target", "options"),
    [
        (6, 3, "portable", ["ring"]),
        (7, 4, "pclmul", ["algorithm-7"]),
        *(
            swept(m, kind, target, None)
            for m, kind in [(2, 1), (3, 2), (4, 1), (4, 3), (5, 2), (6, 2), (6, 3), (7, 4)]
            for target in ("avx2", "portable")
        ),
    ],
)
def test_every_pair_of_a_tiny_field(m, kind, target, options, assert_valid):
    check_products(assert_valid, m, kind, target, options)


@sweep
@pytest.mark.parametrize(
    ("m", "target"),
    [
        *((m, target) for m in sorted((*NIST, 162, 193, 257)) for target in ("avx2", "portable")),
        (163, "avx512"),
        (233, "avx512"),
    ],
)
def test_every_option(m, target, assert_valid):
    check_products(assert_valid, m, None, target)


def test_the_basis_check_sees_the_product_of_another_basis(toolchain):
    (two, _), (three, _) = field(6, 2), field(6, 3)
    sources = generate(Variant.of(two, ["portable"], {"multiply": "algorithm-1"}), prove=False)
    mislabelled = replace(
        sources, variant=replace(sources.variant, spec=replace(two, normal=three.normal))
    )
    failed = [c for c in validate(mislabelled, [], toolchain).checks if c.status == "failed"]
    assert [check.name for check in failed] == ["kernels on a basis"]
    assert "input 2" in failed[0].detail


def test_the_model_checks_beta():
    (two, _), (three, _) = field(6, 2), field(6, 3)
    for wrong in (1, two.normal.beta ^ 1, three.normal.beta):
        with pytest.raises(InputError, match="no normal basis of type 2"):
            model_of(replace(two, normal=replace(two.normal, beta=wrong)))


def test_edges_are_those_of_the_held_form_too():
    spec = Variant.of(read_spec("K-163"), choices={"representation": "normal"}).spec
    held = replace(spec.field, normal=spec.normal)
    assert {1, 1 << 162, 2**64 - 1, 2**163 - 2} <= set(
        map(held.written, model_of(spec).edge_values())
    )


def test_the_model_on_published_values(facts):
    for case in facts["examples"]:
        f = model_of(read_spec(f"GF(2^{case['m']}) normal type {case['type']}"))
        a, b, ab, c, x = map(f.read, example_numbers(case))
        assert f.mul(a, b) == ab
        assert f.solve(c) in (x, x ^ 1)
        assert f.encode(f.solve(c))[-1] % 2 == 0
    for entry in facts["nist"][:2]:  # the others are swept
        for name, curve in entry["curves"].items():
            g = group_of(read_spec(f"{name} normal"))
            assert g.generator == group_of(read_spec(name)).generator
            written = [int(curve[f"g{axis}_normal"], 16) for axis in "xy"]
            assert list(map(g.field.written, g.generator)) == written


def example_numbers(case):
    texts = case["A"], case["B"], case["A_times_B"], case["quadratic"]["c"], case["quadratic"]["x"]
    return [int(text, 16 if text.startswith("0x") else 2) for text in texts]


@sweep
def test_published_examples(facts, assert_valid):
    for case in facts["examples"]:
        m, suite = case["m"], Suite("outsiders", "examples")
        *numbers, x = example_numbers(case)
        root = x ^ x % 2 * (2**m - 1)
        a, b, ab, c, root = (n.to_bytes((m + 7) // 8) for n in (*numbers, root))
        suite.expect("fe_mul", a, b, gives=ab)
        suite.expect("fe_solve_quadratic", c, gives=root, returns=1)
        spec = read_spec(f"GF(2^{m}) normal type {case['type']}")
        assert "examples" in assert_valid(generate(Variant.of(spec, ["pclmul"])), [suite])


@pytest.mark.parametrize("m", [163, *map(swept, NIST[1:])])
def test_published_conversions_and_products(m, facts, assert_valid):
    entry, suite = nist_facts(facts, m), Suite("outsiders", "FIPS")

    def data(text):
        return int(text, 16).to_bytes((m + 7) // 8)

    pairs = [(entry["beta_in_poly_basis"], hex(1 << m - 1)), ("2", entry["x_in_normal_basis"])]
    for curve in entry["curves"].values():
        pairs += [(curve[f"g{axis}_poly"], curve[f"g{axis}_normal"]) for axis in "xy"]
    for polynomial, normal in pairs:
        suite.expect("fe_from_polynomial_bytes", data(polynomial), gives=data(normal), returns=1)
        suite.expect("fe_to_polynomial_bytes", data(normal), gives=data(polynomial))
    x, y = (data(entry["curves"][f"K-{m}"][f"g{axis}_normal"]) for axis in "xy")
    suite.expect("fe_mul", x, y, gives=data(entry["koblitz_gx_times_gy_normal"]))
    sources = generate(Variant.of(read_spec(f"GF(2^{m}) normal"), ["pclmul"]))
    assert "FIPS" in assert_valid(sources, [suite])


def assert_openssl_agrees(passed, suites):
    if not (theirs := next(suite for suite in suites if suite.name == "OpenSSL curve")).count:
        pytest.skip(theirs.note)
    assert {"OpenSSL field", "OpenSSL curve"} <= passed


@sweep
@pytest.mark.parametrize("name", [f"{kind}-{m}" for m in NIST for kind in "KB"])
def test_nist_curves_through_the_map(name, facts, assert_valid):
    spec, fips = read_spec(f"{name} normal"), Suite("outsiders", "FIPS")
    given, g = nist_facts(facts, spec.field.degree)["curves"][name], group_of(spec)
    for k, key in ((1, "g{}_normal"), (pow(2, -1, spec.curve.order), "half_g_{}_normal")):
        if key.format("x") in given:
            x, y = (int(given[key.format(axis)], 16).to_bytes(g.field.size) for axis in "xy")
            fips.expect("point_mul_base", g.scalars(k), gives=b"\4" + x + y)
    suites = [fips, *suites_for(spec)]
    passed = assert_valid(generate(Variant.of(spec, ["pclmul"])), suites)
    assert "FIPS" in passed
    assert_openssl_agrees(passed, suites)


@sweep
@pytest.mark.parametrize("name", ["K-163", "K-233"])
def test_bytes_stay_openssls_in_a_normal_representation(name, assert_valid):
    variant = Variant.of(read_spec(name), ["avx2", "portable"], {"representation": "normal"})
    assert variant.spec.normal
    assert not variant.spec.field.normal
    suites = suites_for(variant.spec)
    assert_openssl_agrees(assert_valid(generate(variant), suites), suites)


@pytest.fixture(scope="module")
def tiny_curve(tmp_path_factory):
    """Over GF(2^7), by the basis of its bytes and its kind."""

    def make(written, kind):
        path = tmp_path_factory.mktemp("spec") / "tiny.toml"
        for b in [1] if kind == "koblitz" else range(2, 128):
            path.write_text(
                f'name = "tiny"\nfield.polynomial = "z^7 + z + 1"\ncurve = {{a = 1, b = {b}}}'
            )
            try:
                spec = read_spec(path)
            except InputError:
                continue
            if spec.curve.cofactor == 2:
                normal = field(7)[0].field
                assert normal.modulus == spec.field.modulus
                return replace(spec, field=normal) if written == "normal" else spec
        raise AssertionError("no such curve")

    return make


@pytest.mark.parametrize(
    ("written", "held", "kind", "choices"),
    [
        swept("normal", "polynomial", "koblitz", {}),
        ("polynomial", "normal", "general", {"vartime": "halving"}),
        swept("polynomial", "normal", "koblitz", {}),
        swept("polynomial", "normal", "general", {}),
        ("normal", "normal", "koblitz", {}),
        swept("normal", "normal", "general", {"vartime": "halving"}),
        swept("normal", "polynomial", "general", {"vartime": "halving"}),
        swept("normal", "z^7 + z^3 + 1", "general", {}),
        swept("normal", "normal type 6", "koblitz", {}),
    ],
)
def test_every_scalar_of_a_tiny_curve(written, held, kind, choices, tiny_curve, assert_valid):
    choices = choices | {"representation": held}
    variant = Variant.of(tiny_curve(written, kind), ["pclmul"], choices)
    assert {"every scalar", "every encoding"} <= assert_valid(generate(variant))


def test_vector_files_serve_the_basis_that_they_are_written_in(tmp_path):
    plain, normal = read_spec("K-163"), read_spec("K-163 normal")
    for heading, spec, other in (("K-163", plain, normal), (normal.name, normal, plain)):
        g, path = group_of(spec), tmp_path / "KeyPair.rsp"
        x, y = map(spec.field.written, point := g.mul_base(2))
        path.write_text(f"[{heading}]\nd = 2\nQx = {x:x}\nQy = {y:x}\n")
        suite = vector_suite(read_vector_files([path])[0], spec)
        assert suite.answers.count(g.encode(point)) == suite.count > 0
        assert not vector_suite(read_vector_files([path])[0], other).count


@sweep
def test_load(tiny_curve):
    spec = tiny_curve("normal", "koblitz")
    loaded, g = load(Variant.of(spec, ["pclmul"], {"representation": "polynomial"})), group_of(spec)
    beta = loaded.field([1])
    assert (int(beta), int(beta**2), int(beta**0)) == (0b1000000, 0b0100000, 0b1111111)
    k = Random(0).randrange(1, spec.curve.order)
    assert (loaded.curve.generator * k).to_bytes(compressed=True) == g.encode(g.mul_base(k), 2)


@sweep
@pytest.mark.parametrize("held", ["polynomial", "normal"])
def test_bench_has_openssl_as_its_peer(held, monkeypatch):
    monkeypatch.setattr(bench, "SECONDS", 0)
    spec = read_spec("K-163 normal")
    result = bench.bench(Variant.of(spec, ["pclmul"], {"representation": held}))
    for name in ("kP, encoding included", "fe_mul", "point_from_bytes, compressed"):
        row = result["timings"]["pclmul"][name]
        assert row["ns"] > 0
        assert bool(row["openssl_ns"]) == bool(result["openssl"])
