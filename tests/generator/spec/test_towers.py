import pytest

from fieldsmith.generator.errors import InputError
from fieldsmith.generator.spec import read_spec

QM31 = "GF(2^31-1)[i]/(i^2+1)[u]/(u^2-2-i)"


@pytest.mark.parametrize(
    ("text", "same"),
    [
        (QM31, "QM31"),
        ("GF(2^31-1)[j]/(1+j**2)[w]/(w^2 - (2+j))", "QM31"),
        ("GF(2^64-2^32+1)[x]/(x^3-x-1)", "Goldilocks^3"),
        ("GF(2^31-2^24+1)[x]/(x^5+x^2-1)", "KoalaBear^5"),
        ("GF(2)[z]/(z^127+z^63+1)[u]/(u^2+u+1)", "GLS254"),
        ("GF(2)[a]/(a^2+a+1)[b]/(b^2+a*b+1)[c]/(c^2+b*c+1) dense", "Binius8"),
    ],
)
def test_a_name_is_its_tower(text, same):
    field = read_spec(text).field
    assert field == read_spec(same).field == read_spec(field.text).field


def test_two_towers_of_one_size_have_two_prefixes():
    other = read_spec(QM31.replace("2-i", "1-2*i"))
    assert other.name != read_spec(QM31).name and other.field != read_spec(QM31).field


def test_bytes_hold_each_coefficient_as_the_field_below_writes_it():
    field = read_spec("GF(2)[z]/(z^9+z+1)[u]/(u^2+u+1)").field
    assert (field.byte_length, field.bits) == (4, 0x01FF01FF)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("GF(4)[y]/(y^2+y+1)", r"reducible .* 'y\+z' divides it"),
        ("GF(7)[i]/(i^2+1)[u]/(u^2+1)", r"'u\+i' divides it"),
        ("GF(7)[i]/(i^2-1)[u]/(u^2-i)", "reducible"),
        ("GF(7)[i]/(i^2+1)[i]/(i^2-i)", "adjoined twice"),
        ("GF(7)[i]/(i^2+1)[u]/(2*u^2-i)", "not monic"),
        ("GF(7)[i]/(i^2+1)[u]/(u-i)", "at least 2"),
        ("GF(7)[i]/(i^2+1)[u]/(u^2-v)", "v"),
        ("GF(7)[i]/(i^2+1)[u]/(u^17-i)", "above the limit of 32"),
        ("GF(2^64)[y]/(y^17+y^3+1)", "above the limit of 1024"),
        ("GF(2^64)[y]/(y^2+y+3)", "could be 1, or the element 0x3"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(InputError, match=message):
        read_spec(text)
