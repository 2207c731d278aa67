import json
from itertools import product

import pytest
from sympy import GF, Poly, Symbol, primerange

from fieldsmith import InputError
from fieldsmith.generator.algebra.extension import Weierstrass
from fieldsmith.generator.spec import read_spec
from fieldsmith.generator.spec.model import ExtensionField
from fieldsmith.generator.spec.odd_counting import frobenius_trace
from fieldsmith.generator.spec.representation import represented

TOY = '[field]\ncharacteristic = 127\npolynomial = "x^7 - 3"\n[curve]\n'
SMALL = '[field]\ncharacteristic = 7\npolynomial = "i^2 + 1"\n[curve]\n'


@pytest.mark.parametrize(
    "text",
    [
        "GF(2^29-3)[x]/(x^7-2)",
        "gf( 2**29 - 3 )[T] / (T**7 - 2)",
        "GF(536870909)[z]/(-2 + z^7)",
        "GF(0x1ffffffd)[x]/x^7+536870907",
        "GF((1<<29)-3)[x]/<x^7-2>",
        "GF(2^28 + 2^27 + 2*2^26 - 3)[x]/(x^7-2)",
        "GF(2²⁹−3)[x]/(x⁷−2)",
        "𝔽_536870909[α]/⟨α⁷ − 2⟩",
        r"$\mathbb{F}_{2^{29}-3}[X]/\langle X^{7}-2 \rangle$",
        r"\mathrm{GF}\left(2^{29}-3\right)[x]/\left(x^7-2\right)",
        "F<sub>536870909</sub>[x]/(x<sup>7</sup> - 2)",
        "F_p[x]/(x^7 - 2), p = 2^29 - 3",
        "GF(p^7) where p = 2^29 - 3",
        "GF((2^29-3)^7)",
        "F_{536870909^7}",
        "GF(2^29-3)^7",
    ],
)
def test_notations(text):
    spec = read_spec(text)
    assert spec.field == ExtensionField(2**29 - 3, 7, 2)
    assert (spec.name, spec.argument) == ("gf2e29m3_x7m2", "GF(2^29-3)[x]/(x^7-2)")
    assert bool(spec.warnings) == ("[" not in text)


@pytest.mark.parametrize(
    "text", ["GF(2^16+1)", "2**16+1", "F_65537", "Z/65537Z", "p = 65537", "GF(65537)[x]/(x-5)"]
)
def test_prime_fields(text):
    assert read_spec(text).field == ExtensionField(65537, 1, 1)


def test_characteristic_two_in_this_notation():
    assert read_spec("GF(2)[z]/(z^233+z^74+1)") == read_spec("233,74")
    assert read_spec("F_{2^8}").field == read_spec("AES").field


def test_irreducible_binomials_and_their_prefixes():
    table = {
        "2^61-1": "x^2+1 x^3-5 x^3-37 x^5-3 x^3+5",
        "2^31-1": "x^6-5 x^6-7",
        "2^32-387": "x^6-2",
        "2^32-5": "x^5-2",
        "2^64-59": "x^4-2",
        "2^16+1": "x^16-3",
        "0xffffffff00000001": "x^2-7",
        "2^31-2^27+1": "x^4-11 x^4+11",
        "0xc000000000000011": "x^2-0x6000000000000007",
    }
    specs = [read_spec(f"GF({p})[x]/({f})") for p in table for f in table[p].split()]
    assert len({spec.name for spec in specs}) == len(specs)
    assert all(read_spec(spec.argument) == spec for spec in specs)
    assert read_spec("GF(2013265921)[x]/(x^4-11)").aliases == read_spec("BabyBear⁴").aliases


def test_irreducibility_agrees_with_sympy():
    x = Symbol("x")
    for p, m in product((3, 5, 7, 13), (2, 3, 4, 6, 8)):
        for omega in range(p):
            try:
                accepted = bool(read_spec(f"GF({p})[x]/(x^{m}-{omega})"))
            except InputError:
                accepted = False
            assert accepted == Poly(x**m - omega, x, domain=GF(p)).is_irreducible


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("GF(2^61-1)[x]/(x^3-2)", "reducible.*3 divides the degree, and 2 is a cube; x\\^3 - 5"),
        ("GF(2^61-1)[x]/(x^4-3)", "reducible.*4 divides the degree but not p - 1"),
        ("GF(2^64-59)[x]/(x^3-2)", "reducible.*3 divides the degree but not p - 1"),
        ("GF(2^32+1)", "not prime: 641 divides it"),
        ("GF(256)", r"GF\(2\^8\)"),
        ("GF(2^8)[x]/(x^2+x+1)", "reducible"),
        ("GF(1)", "not prime"),
        ("GF(-7)", "not prime"),
        ("2**255-19", "255 bits, above the limit of 64"),
        ("GF(2^64+13)", "65 bits"),
        ("GF(9^9^9^9)", "out of place"),
        ("GF(2^(2^99)-1)", "above the limit"),
        ("GF((9^999)^999-1)", "above the limit"),
        ("GF(7)[x]/((x+1)^4000)", "above the limit"),
        pytest.param("GF(7)[x]/" + "(" * 999 + "x", "nested too deeply", id="deep"),
        ("GF(65537)[x]/(x^64-3)", "above the limit of 32"),
        ("GF(7)[x]/(2x^2+1)", "leading coefficient is 2"),
        ("GF(7)[x]/(y^2+1)", "in y"),
        ("GF(7)[x]/(3)", "at least 1"),
        ("GF(7)[x]/(x^2+)", "out of place"),
        ("GF(7)[x]/(exit())", "more than one variable"),
        ("GF(7)[x]", "must follow"),
        ("gf233", "not a named spec"),
        ("BabyBear^3", "did you mean 'BabyBear"),
    ],
)
def test_refused_fields(text, cause):
    with pytest.raises(InputError, match=cause):
        read_spec(text)


def test_no_other_representation():
    with pytest.raises(InputError, match="only to binary fields"):
        represented(read_spec("babybear4"), "x^4+x+1")


def test_traces_agree_with_a_direct_count():
    for p in (*primerange(440, 500), 4099):
        squares = [0] * p
        for y in range(p):
            squares[y * y % p] += 1
        # With j = 0 or 1728, groups are often far from cyclic.
        for a, b in ((0, 1), (0, 2), (0, 3), (1, 0), (p - 1, 0), (2, 0), (p - 3, 5), (7, 11)):
            if (4 * a**3 + 27 * b * b) % p:
                points = sum(squares[(x**3 + a * x + b) % p] for x in range(p))
                assert frobenius_trace(p, a, b) == p - points


def test_a_trace_at_64_bits():
    """y^2 = x^3 + x has a trace 2u, where p = u^2 + v^2 and u is 1 modulo 4."""
    u, v = 1576450879, 3995190446
    assert u * u + v * v == 2**64 - 59
    assert frobenius_trace(2**64 - 59, 1, 0) == 2 * (u if u % 4 == 1 else -u)


def test_curves_are_derived_as_published(read, facts_folder):
    facts = json.loads((facts_folder / "normal-basis-and-oef-facts.json").read_text())
    for c in facts["oef"]["curves"]:
        field = f'[field]\ncharacteristic = {c["p"]}\npolynomial = "x^{c["m"]} - {c["omega"]}"\n'
        given = f"gx = {c['gx']}\ngy = {c['gy']}" * (c["base_point_seed_i"] is None)
        spec = read(f"{field}[curve]\na = {c['a']}\nb = {c['b']}\n{given}")
        curve, ring = spec.curve, spec.field.ring
        assert (curve.trace, curve.order) == (c["trace"], int(c["subgroup_order"]))
        assert curve.cofactor == int(c["cofactor"])
        assert [curve.gx, curve.gy] == [ring.element(map(int, c[k])) for k in ("gx", "gy")]
        assert spec.aliases[:1] == (() if "toy" in c["name"] else (c["name"],))


def test_a_curve_outside_the_prime_field(read):
    spec = read(SMALL + 'a = "2i - 1"\nb = [3, 1]')
    assert spec.curve == read(SMALL + 'a = [-1, "2"]\nb = "3 + I"').curve
    ring, curve = spec.field.ring, spec.curve
    law, elements = Weierstrass(ring, curve.a, curve.b), [ring.numbered(i) for i in range(49)]
    points = 1 + sum(law.contains(x, y) for x in elements for y in elements)
    assert (curve.trace, curve.order * curve.cofactor) == (None, points)


def test_an_order_settles_the_count_of_a_larger_one(read):
    toy = read(TOY + "a = -3\nb = 9").curve
    isomorphic = TOY + 'a = "-3x^4"\nb = "9x^6"\n'
    curve = read(isomorphic + f"order = {toy.order}").curve
    assert (curve.trace, curve.cofactor) == (None, toy.cofactor)
    for extra, cause in [
        ("", "`order` must be given"),
        ("order = 29", "`order` must be given"),
        ("order = 1000000000039", "Hasse"),
        ("order = 50000017", "`order` must be given"),
        ("order = 100000007", "no point of order"),
    ]:
        with pytest.raises(InputError, match=cause):
            read(isomorphic + extra)


@pytest.mark.parametrize(
    ("curve", "cause"),
    [
        ("a = -3\nb = 2", "singular"),
        ("a = -3\nb = 127", "b is not in the field"),
        ('a = -3\nb = "x^7"', "constant term first"),
        ('a = -3\nb = "3a"', "b is in a"),
        ("a = -3\nb = 1.5", "must be an integer"),
        ("a = -3\nb = [[1]]", "must be an integer"),
        ("a = -3\nb = 9\norder = 15", "not prime"),
        ("a = -3\nb = 9\norder = 31", "does not divide"),
        ("a = -3\nb = 9\norder = 2", "odd prime"),
        ("a = -3\nb = 9\norder = 29\ncofactor = 4", "order times cofactor"),
        ("a = -3\nb = 9\ngx = 0", "both gx and gy"),
        ("a = -3\nb = 9\ngx = 0\ngy = 4", "not on the curve$"),
        ("a = -3\nb = 9\ngx = 0\ngy = 3", "does not have order"),
        ("a = -3\nb = 9\ngx = [108,78,68,105,90,24,56]\ngy = [73,124,95,66,85,37,10]", "reversed"),
    ],
)
def test_refused_curves(read, curve, cause):
    with pytest.raises(InputError, match=cause):
        read(TOY + curve)


@pytest.mark.parametrize(
    ("p", "polynomial", "a", "b", "words"),
    [
        (251, "x^5 - 3", -3, 6, ["supersingular", "marginal", "GHS", "only 32 bits"]),
        (11, "x", 1, 5, ["anomalous"]),
        (101, "x^4 - 2", 1, 1, ["is a threat", "composite"]),
    ],
)
def test_weak_curves_draw_warnings(read, p, polynomial, a, b, words):
    field = f'[field]\ncharacteristic = {p}\npolynomial = "{polynomial}"\n'
    warnings = " ".join(read(f"{field}[curve]\na = {a}\nb = {b}").warnings)
    assert [word for word in ["research curve", *words] if word not in warnings] == []
