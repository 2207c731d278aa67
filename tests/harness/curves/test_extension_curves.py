"""Curves of odd characteristic: toys in full, the paper's curves, and known answers."""

import json

import pytest

from fieldsmith.generator.library.variant import Variant, all_variants
from fieldsmith.generator.spec import read_spec
from fieldsmith.harness.build import build
from fieldsmith.harness.cases.calls import Suite
from fieldsmith.harness.cases.suites import suites_for
from fieldsmith.harness.load import load
from fieldsmith.harness.oracle import group_of
from fieldsmith.harness.timing.ntl import peer_library
from fieldsmith.harness.timing.timer import Timer
from fieldsmith.harness.toolchain.compiled import Compiled
from fieldsmith.harness.toolchain.sources import generate

CUBIC = (13, "x^3 - 2", -3, 5)
TOYS = [
    CUBIC,
    (11, "x^5 - 2", 1, 1),
    (7, "x^6 - 3", 1, 1),
    (11, "x^2 + 1", [1, 2], [3, 1]),  # not defined over GF(p)
    (3, "x^2 + 1", 1, [1, 1]),
    (101, "x", 2, 3),
]


@pytest.fixture(scope="module")
def curve(tmp_path_factory):
    def write(p, polynomial, a, b, **more):
        path = tmp_path_factory.mktemp("spec") / "toy.toml"
        lines = [f'field = {{characteristic = "{p}", polynomial = "{polynomial}"}}', "[curve]"]
        lines += [f"{key} = {json.dumps(value)}" for key, value in (dict(a=a, b=b) | more).items()]
        path.write_text("\n".join(['name = "toy"', *lines]))
        return read_spec(path)

    return write


@pytest.mark.parametrize("method", [{}, {"method": "window", "vartime": "base-phi"}], ids=str)
def test_a_toy_is_right_for_every_scalar(method, curve, assert_valid):
    passed = assert_valid(generate(Variant.of(curve(*CUBIC), ["portable"], method)))
    assert {"every element", "every scalar", "encodings", "ECDSA"} <= passed


@pytest.mark.sweep
@pytest.mark.parametrize("toy", TOYS, ids=str)
def test_a_toy_is_right_for_every_scalar_under_every_option(toy, curve, assert_valid):
    spec = curve(*toy)
    suites = suites_for(spec)
    for variant in all_variants(Variant.of(spec, ["portable"])):
        assert {"every scalar", "encodings", "ECDSA"} <= assert_valid(generate(variant), suites)


def test_a_curve_over_a_prime_field_agrees_with_openssl(curve, assert_valid):
    spec = curve(2**61 - 1, "x", -3, 7)
    suites = suites_for(spec)
    if not (outsiders := {s.name for s in suites if s.evidence == "outsiders" and s.count}):
        pytest.skip("needs libcrypto")
    passed = assert_valid(generate(Variant.of(spec, ["portable"])), suites)
    assert outsiders == {"OpenSSL field", "OpenSSL curve"} <= passed


def test_the_model_meets_points_of_order_two(curve):
    g = group_of(curve(11, "x^5 - 2", 1, 1))
    assert any(y == 0 for _, y in g.torsion([g.field.numbered(7919 * i) for i in range(24)]))


def test_what_cannot_apply_is_skipped(curve, tmp_path):
    (vectors := tmp_path / "pairs.rsp").write_text("[toy]\nd = 2\nQx = 1\nQy = 1\n")
    variants = [Variant.of(curve(*CUBIC), ["portable"])]
    with pytest.raises(ValueError, match="read for binary curves"):
        build(variants, tmp_path, vectors=[vectors])
    [manifest] = build(variants, tmp_path)
    statuses = {check["name"]: check["status"] for check in manifest["checks"]}
    assert manifest["passed"] and "kernels on a basis" not in statuses
    assert statuses["OpenSSL curve"] == "skipped"
    assert manifest["spec"]["field"]["characteristic"] == "0xd"


def test_load_and_timing(curve, toolchain):
    variant = Variant.of(curve(*CUBIC), ["portable"])
    g, model = load(variant).curve.generator, group_of(variant.spec)
    assert bytes(g - 7 * g) == model.encode(model.mul_base(-6))
    rows = Timer(Compiled(generate(variant), toolchain), "portable").run(0)
    assert {"fe_sub", "fe_neg", "fe_frobenius", "point_mul"} <= rows.keys()
    assert "fe_trace" not in rows


@pytest.mark.sweep
@pytest.mark.parametrize(("text", "kind"), [("babybear4", "zz_pE"), ("goldilocks2", "ZZ_pE")])
def test_ntl_is_timed_beside_a_field(text, kind, toolchain):
    variant = Variant.of(read_spec(text), ["portable"])
    if not (ntl := peer_library(variant.spec.field.characteristic)):
        pytest.skip("needs NTL and a C++ compiler")
    rows = Timer(Compiled(generate(variant), toolchain), "portable", ntl=ntl).run(0)
    for name in ("fe_mul", "fe_sqr", "fe_inv"):
        assert rows[name].peer.endswith(kind) and rows[name].peer_ns


@pytest.mark.parametrize(
    "index", [1, *(pytest.param(i, marks=pytest.mark.sweep) for i in (0, *range(2, 8)))]
)
def test_known_answers(index, facts_folder, curve, assert_valid):
    facts = json.loads((facts_folder / "normal-basis-and-oef-facts.json").read_text())
    known = facts["oef"]["curves"][index]
    polynomial, base = f"x^{known['m']} - {known['omega']}", {k: known[k] for k in ("gx", "gy")}
    spec = curve(known["p"], polynomial, known["a"], known["b"], **base)
    assert spec.curve.order == int(known["subgroup_order"])
    g, suite, example = group_of(spec), Suite("outsiders", "known answers"), known["example"]
    k = g.scalars(int(example.pop("k")))
    v = {n: g.field.encode(g.field.join(map(int, c))) for n, c in (example | base).items()}
    generator, product = b"\4" + v["gx"] + v["gy"], b"\4" + v["kG_x"] + v["kG_y"]
    suite.expect("fe_frobenius", v["gx"], gives=v["gx_to_the_p"])
    suite.expect("fe_inv", v["gx"], gives=v["gx_inverse"])
    suite.expect("fe_mul", v["gx"], v["gy"], gives=v["gx_times_gy"])
    suite.expect("point_mul_base", k, gives=product)
    for function in ("point_mul", "point_mul_vartime"):
        suite.expect(function, k, generator, gives=product)
    assert "known answers" in assert_valid(generate(Variant.of(spec, ["portable"])), [suite])


@pytest.mark.sweep
@pytest.mark.parametrize("name", ["paper16", "paper32"])
def test_every_variant_of_the_papers_curves(name, tmp_path):
    [manifest] = build([Variant.of(read_spec(name))], tmp_path, all_variants=True)
    assert [check for check in manifest["checks"] if check["status"] == "failed"] == []
    assert ("constant time", "passed") in {(c["name"], c["status"]) for c in manifest["checks"]}
