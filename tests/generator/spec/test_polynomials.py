import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import GF, Poly, Symbol

from fieldsmith import InputError
from fieldsmith.generator.algebra import gf2
from fieldsmith.generator.spec import read_spec

K283 = gf2.from_exponents([283, 12, 7, 5, 0])


def is_accepted(argument):
    try:
        return bool(read_spec(argument))
    except InputError:
        return False


@pytest.mark.parametrize(
    "text",
    [
        "z^283 + z^12 + z^7 + z^5 + 1",
        "X^283+X^12+X^7+X^5+X^0",
        " 1 + x**5 + x**7 + x ** 12 + x**283\r\n",
        "$f(x) = x^{283} + x^{12} + x^7 + x^5 + 1$",
        r"\(t^{283}\,+\,t^{12} \oplus t^7 + t^5 + 1\).",
        "x²⁸³+x¹²+x⁷+x⁵+1",
        "\ufeff𝑥^283\u00a0+\u00a0𝑥^12 + 𝑥^7 + 𝑥^5 − 1",
        "x<sup>283</sup> + x<sup>12</sup> + x<sup>7</sup> + x<sup>5</sup> + 1",
        r"{\displaystyle f(x)=x^{283}+x^{12}+x^{7}+x^{5}+1,}",
        r"f_{283}(\alpha) &= \left(\alpha^{283} + \alpha^{12} + \alpha^7 + \alpha^5 + 1\right) \\",
        "“xˆ283 + xˆ12 + xˆ7 + xˆ5 + 1” over GF(2)",
        "<i>x</i><sup>283</sup> + <i>x</i>^12 + x^7 + x^5 + 1,",
        "x283 + x12 + x7 + x5 + 1",
        "x^283 + x^012 + 1*x^07 + x 5 + 1",
        "-(x^283 + x^12) - (x^7 + x^5 + 1)",
        "Poly(x^283 + x^12 + x^7 + x^5 + 1, GF(2))",
        "[283, 12, 7, 5, 0]",
        "{283, 12, 7, 5, 0, -1}",
        "283 12 7 5 0",
        "283,12,7,5",
        "(283, 5, 7, 12)",
        hex(K283),
        hex(K283).upper(),
        bin(K283),
        K283.to_bytes(36).hex(" "),
        K283.to_bytes(36).hex(":").replace("10:", "10:\n    "),
    ],
)
def test_notations(text):
    spec = read_spec(text)
    assert spec.field.modulus == K283
    assert (spec.name, spec.argument) == ("gf2_283_12_7_5", "z^283 + z^12 + z^7 + z^5 + 1")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x^163+x^7+x^6+x^3", "no constant term"),
        ("1", "degree is too small"),
        ("x + 1", "degree is too small"),
        ("x^2000000000+x+1", "above the limit of 2048"),
        ("2049,1,0", "above the limit"),
        ("GF(2^2049)", "above the limit"),
        pytest.param("0x1" + "0" * 600, "above the limit", id="long hex"),
        pytest.param(f"x^{'9' * 5000}+1", "above the limit", id="long exponent"),
        pytest.param("x+" * 100_000, "longer than the limit", id="long text"),
        ("256,246,144,9,0", "smallest factor has degree 10"),
        ("257,84,72,68,0", "smallest factor has degree 8"),
        ("13,4,3,2", "reducible"),
        (hex(gf2.multiply(0x20009, 0x20021)), "degree divides 17"),
        (hex(gf2.multiply(0x20009, 0x100009)), "degree above 16"),
        ("0x87", "leave out a term"),
        ("283", r"ambiguous.*GF\(2\^283\).*z\^8 \+ z\^4 \+ z\^3 \+ z \+ 1"),
        ("x^5 + x^2 + x^2 + 1", "2 is repeated"),
        ("x^5 + x^2 - (x^2 + 1)", "2 is repeated"),
        ("x^5 x^2 + x + 1", r"cannot read the term 'x\^5 x\^2'"),
        ("x^5 + x(x + 1) + 1", "cannot read the term"),
        ("x^5 + x^2 + 0 + 1", "cannot read the term '0'"),
        ("GF(7)[x]/(x^2 ⊕ 1)", "out of place"),
        ("GF(7)[x]/(x 2 + 1)", "out of place"),
        ("GF(7)[x]/(x^2 + 01)", "leading zero"),
        ("x^5 + z^2 + 1", "more than one variable"),
        ("x^5 + 2x^2 + 1", "cannot read the term '2x"),
        ("x^5 + + 1", "cannot read the term"),
        ("x^2 33 + x^74 + 1", "cannot read the term"),
        ("x^5 + exit() + 1", "cannot read the term"),
        ("normal GF(2^163)", "normal basis is written as"),
        ("GF(2^19-2)", "not prime"),
        ("GF(2^-64)", "out of place"),
        ("GF(q)", "supports binary fields"),
    ],
)
def test_refusals(text, cause):
    with pytest.raises(InputError, match=cause):
        read_spec(text)


@pytest.mark.parametrize(
    "ring", ["[x]/(x2+1)", "[x]/(x^02 + 1)", r"[\alpha]/(\alpha^2 + 1)", "[x]/(2x^2 - x^2 + 1)"]
)
def test_notations_in_odd_characteristic(ring):
    assert read_spec(f"GF(7){ring}").field == read_spec("GF(7)[x]/(x^2 + 1)").field


@pytest.mark.parametrize(("m", "middles"), [(233, [74, 159]), (283, [])])
def test_irreducible_trinomials(m, middles):
    assert [k for k in range(1, m) if is_accepted(f"x^{m}+x^{k}+1")] == middles


def test_irreducibility_agrees_with_sympy():
    for f in [*range(4, 256), *range(2**36 + 1, 2**36 + 200, 2)]:
        expected = Poly(map(int, f"{f:b}"), Symbol("z"), domain=GF(2)).is_irreducible
        assert is_accepted(hex(f)) == expected, hex(f)


def test_the_highest_degree():
    assert read_spec("2048,19,14,13").field.degree == 2048


@pytest.mark.parametrize(("m", "name"), [(2, "2_1"), (239, "239_36"), (163, "163_7_6_3")])
def test_a_degree_alone_takes_the_sparsest_polynomial_and_says_so(m, name):
    spec = read_spec(f"GF(2^{m})")
    assert spec.name == f"gf2_{name}"
    assert spec.argument in spec.warnings[0]


def test_distinct_polynomials_get_distinct_prefixes():
    names = [read_spec(hex(f)).name for f in range(1 << 10, 1 << 11) if is_accepted(hex(f))]
    assert len(set(names)) == len(names) == 99


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("xzX^*+-{}()[],: 0123579ab²$\\./\0", max_size=16) | st.text(max_size=8))
def test_any_text_is_refused_or_round_trips(text):
    if is_accepted(text):
        spec = read_spec(text)
        assert read_spec(spec.argument).field == spec.field
