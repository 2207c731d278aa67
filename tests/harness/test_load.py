from array import array

import pytest

from fieldsmith.generator.errors import InputError
from fieldsmith.generator.library.variant import Variant
from fieldsmith.generator.spec import read_spec
from fieldsmith.harness.load import load
from fieldsmith.harness.oracle import group_of


@pytest.fixture(scope="module")
def k163():
    return load(Variant.of(read_spec("K-163")))


@pytest.fixture(scope="module")
def aes():
    return load(Variant.of(read_spec("z^8 + z^4 + z^3 + z + 1")))


def test_elements(aes):
    a, b = aes.field(0x57), aes.field(b"\x83")
    assert (int(a * b), bytes(a + b), a - b) == (0xC1, b"\xd4", -(a + b))  # FIPS 197
    assert a * b / b == (a**2).sqrt() == a**256 == (a**-1).inverse() == a
    assert len({a, aes.field(0x57), b}) == 2
    assert (aes.curve, aes.field.degree) == (None, 8)
    with pytest.raises(ZeroDivisionError):
        a / aes.field(0)


@pytest.mark.parametrize("value", [-1, 2**163, b"", bytes(20), bytes(22), b"\xff" * 21])
def test_bad_elements(value, k163):
    with pytest.raises(InputError):
        k163.field(value)


def test_points(k163):
    g, model = k163.curve.generator, group_of(read_spec("K-163"))
    assert bytes(12345 * g) == model.encode(model.mul_base(12345))
    assert g + g == g * 2 == (k163.curve.order + 3) * g - g == -(-2 * g)
    assert bytes(-g) == model.encode(model.mul_base(k163.curve.order - 1)) and g != -g
    assert len({g + g, 2 * g, g}) == 2 and -(g - g) == 0 * g != g
    assert k163.curve((7 * g).to_bytes(compressed=True)) == 7 * g
    assert (bytes(g - g), bool(g - g), bool(g)) == (b"\0", False, True)
    for bad in (b"", b"\0", bytes(g)[:-1], bytes(g)[:-1] + b"\0"):
        with pytest.raises(InputError):
            k163.curve(bad)


def test_values_of_different_kinds_do_not_mix(k163, aes):
    element, point = k163.field(1), k163.curve.generator
    assert element != aes.field(1)
    for mistake in (lambda: element * aes.field(1), lambda: point + element, lambda: point * 1.0):
        with pytest.raises(TypeError):
            mistake()


def test_values_of_loads_with_other_choices_mix(koblitz):
    spec = koblitz("z^7 + z + 1", 1)
    usual, normal = (
        load(Variant.of(read_spec(spec), ["portable"], choices))
        for choices in ({}, {"representation": "normal"})
    )
    assert int(usual.field(2) * normal.field(3)) == int(normal.field(2) * usual.field(3)) == 6
    g, h = usual.curve.generator, normal.curve.generator
    assert (g + h, g + 0 * h, bool(g - h)) == (2 * g, g, False)
    assert g == h != -g and 0 * g == 0 * h != g


def test_typed_buffers_are_not_taken_for_bytes():
    field = load(Variant.of(read_spec("GF(2^64)"), ["portable"])).field
    for typed in (
        memoryview(array("Q", [5])),
        memoryview(array("H", [0, 0, 0, 5])),
        array("Q", [5]),
    ):
        with pytest.raises(TypeError):
            field(typed)
    assert int(field(memoryview(bytes(14) + b"\5\0")[::2])) == 5
