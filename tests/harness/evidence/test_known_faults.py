"""Kinds of fault that other libraries have shipped, each with the right answer."""

from hashlib import sha256

import pytest

from fieldsmith.generator.library.variant import Variant, options_for
from fieldsmith.generator.spec import read_spec
from fieldsmith.harness.cases.calls import Suite
from fieldsmith.harness.cases.curves import expect_decoding
from fieldsmith.harness.oracle import field_of, group_of
from fieldsmith.harness.toolchain.sources import generate

# On K-163.
DOUBLE = (
    0x00CB5CA2738FE300AACFB00B42A77B828D8A5C41EB,
    0x0229C79E9AB85F90ACD3D5FA3A696664515EFEFA6B,
)
TRIPLE = (
    0x02ACFCFCC9A2AF8E3F2828024F820033DB20F69520,
    0x05729C47F915BADC7B4C17DF14E5804109FFECDFE4,
)
ORDER_2N = (
    0x063F514F39F4587684F96C8DD6558E69339A1EFED9,
    0x06E880DA4F20E0AC54EF4A4C71F176345D744BEBED,
)
SIGNATURE_S = 0x65EAD7E9E2A52EC8DBEDDD4207F3D937AC296394


@pytest.fixture
def suite():
    return Suite("outsiders", "known")


@pytest.mark.parametrize(
    ("spec", "function", "a", "answer"),
    [
        ("z^64 + z^4 + z^3 + z + 1", "fe_sqr", 1 << 63, 0xC00000000000005A),
        ("GHASH", "fe_sqr", 1 << 127, 0xC0000000000000000000000000001067),
        ("z^233 + z^159 + 1", "fe_sqr", 1 << 232, sum(1 << i for i in (231, 168, 157, 83, 9))),
        ("z^233 + z^159 + 1", "fe_sqrt", 2, 1 << 117 | 1 << 80),
    ],
    ids=["degree 64", "degree 128", "high middle term", "its square root"],
)
def test_reduction(spec, function, a, answer, suite, sources_of, assert_valid):
    f = field_of(read_spec(spec).field.modulus)
    suite.expect(function, f.encode(a), gives=f.encode(answer))
    assert "known" in assert_valid(sources_of(spec, "pclmul", "portable32"), [suite])


def test_k163(suite, sources_of, assert_valid):
    g = group_of(read_spec("K-163"))
    f, y = g.field, 0x02D3E541A5604C924C8D6A80F5D3A4375CDCB724A3
    refused = [
        b"\2" + f.encode(0),  # the point of order 2, whose decoding divides by x
        b"\6" + f.encode(0, 1),
        b"\7" + f.encode(0, 1),
        b"\4" + f.encode(1 << 163 | 0xC4, y),  # below the modulus as an integer, but not reduced
        g.encode(ORDER_2N),
    ]
    for data in refused:
        expect_decoding(suite, g, data, None)
    expect_decoding(suite, g, b"\4" + f.encode(0x0D, y), (0x0D, y))
    # A leading zero byte is kept.
    suite.expect("point_mul", g.scalars(2), g.padded(g.generator), gives=g.padded(DOUBLE))
    far = g.mul_base(2**100)
    assert far[0] == 0x017721B476984913FF12E35C944E0EC6E7DC35C602
    for _ in range(2):  # at an even and at an odd address
        suite.expect("point_mul_base", g.scalars(2**100), gives=g.padded(far))
    suite.expect("fe_from_bytes", f.encode(TRIPLE[1]), gives=f.encode(TRIPLE[1]), returns=1)
    for function in ("fe_inv", "fe_inv_vartime"):
        suite.expect(function, f.encode(2), gives=f.encode(1 << 162 | 0x64))
        suite.expect(function, f.encode(0), gives=f.encode(0))

    one, two, base, twice = g.scalars(1), g.scalars(2), g.encode(g.generator), f.encode(DOUBLE[0])
    suite.expect("ecdh", one, base, gives=f.encode(g.curve.gx), returns=1)
    suite.expect("ecdh", two, base, gives=twice, returns=1)
    suite.expect("ecdh", one, g.encode(ORDER_2N), gives=f.encode(0))
    for peer in (base, g.encode(ORDER_2N)):
        suite.expect("ecdh_cofactor", one, peer, gives=twice, returns=1)
    # A digest is cut by bits, whatever its value: this one starts with zeros.
    digest, signature = sha256(b"886").digest(), g.scalars(DOUBLE[0], SIGNATURE_S)
    suite.expect("ecdsa_sign_with_nonce", one, two, digest, gives=signature, returns=1)
    suite.expect("ecdsa_verify_vartime", signature, base, digest, returns=1)
    assert "known" in assert_valid(sources_of("K-163", "pclmul"), [suite])


def test_k233_refuses_a_point_of_order_4(suite, sources_of, assert_valid):
    g = group_of(read_spec("K-233"))
    expect_decoding(suite, g, g.encode((1, 0)), None)
    assert "known" in assert_valid(sources_of("K-233", "portable32"), [suite])


@pytest.mark.parametrize(("name", "field", "scalar"), [("K-233", 30, 29), ("K-409", 52, 51)])
def test_a_scalar_is_as_wide_as_the_order(name, field, scalar, sources_of, toolchain):
    sources = sources_of(name, "portable32" if name == "K-233" else "pclmul")
    p = sources.variant.prefix
    sizes = f"{p.upper()}_FE_BYTES == {field} && {p.upper()}_SCALAR_BYTES == {scalar}"
    files = {**sources.files, "t.c": f'#include "{p}.h"\n_Static_assert({sizes}, "");'}
    assert toolchain.compile("t.c", files).exists()


@pytest.mark.parametrize(
    "width", ["8", *(pytest.param(w, marks=pytest.mark.sweep) for w in "234567")]
)
def test_three_g_at_every_width(width, suite, assert_valid):
    spec = read_spec("K-163")
    g, options = group_of(spec), options_for(spec, ("portable",))
    widths = {name: info.options for name, info in options.items() if "window" in name}
    assert widths
    for function in ("point_mul", "point_mul_vartime"):
        suite.expect(function, g.scalars(3), g.padded(g.generator), gives=g.padded(TRIPLE))
    suite.expect("point_mul_base", g.scalars(3), gives=g.padded(TRIPLE))
    choices = {name: width for name, offered in widths.items() if width in offered}
    sources = generate(Variant.of(spec, ("portable",), choices), prove=False)
    assert "known" in assert_valid(sources, [suite], ["-O1"])
