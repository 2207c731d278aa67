"""A number is read as its writer meant it, or is refused with its readings."""

import pytest

from fieldsmith import InputError
from fieldsmith.generator.spec import read_spec

AES = '[field]\npolynomial = "8,4,3,1"\n'


@pytest.mark.parametrize(
    "text",
    [
        *("0o433", "9'b1_0001_1011", "9'H11B", "'h11b", "9'd283", "9’o433", "8'h1b degree 8"),
        *('x"11B"', 'b"100011011"', '9O"433"', "16#11B#", "b'100011011'", "433₈", "(11B)₁₆"),
        *("GF(2)[z]/(9'b100011011)", "F₂[z]/(0x11b)", "11b", "011b", "01 1b", "0x1'1b"),
    ],
)
def test_marked_bases(text):
    assert read_spec(text).field.modulus == 0x11B


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("0435", r"'z\^8 \+ z\^4 \+ z\^3 \+ z\^2 \+ 1' write '0o435'.*z\^10 .* write '0x435'"),
        ("013", "'0o13'.*'0x13'"),
        ("033 degree 8", "'0o33'.*'0x33'"),
        ("01011", "'0b01011'.*'0o1011'.*'0x1011'"),
        ("1 0001 1011", "'0b100011011'"),
        ("1_0001_1011", "'0b100011011'"),
        ("1011b", "'0b1011'.*'0x1011b'"),
        ("283UL", "'0x11b'.*'0x283'"),
        ("0d283", "'0x11b'.*'0xd283'"),
        ("08 04 03 01", "'8,4,3,1'.*'0x8040301'"),
        ("8'h11b", "width of 8"),
        ("4'b1021", "base 2"),
    ],
)
def test_unmarked_or_malformed_bases(text, readings):
    with pytest.raises(InputError, match=readings):
        read_spec(text)


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        (AES + '[curve]\na = "0b1"\nb = 1', "binary, write '1'.*hex, write '0xb1'"),
        (AES + '[curve]\na = "11₂"\nb = 1', "write '0x3'"),
        (AES + 'degree = "010"', "decimal, write '10'.*hex, write '0x10'"),
        ('[field]\npolynomial = "4\'b1011"', "write '0xb'"),
        ('[field]\npolynomial = "GF(2)[z]/(4\'b1011)"', "write '0xb'"),
        ('[field]\npolynomial = "b1011"', "'0b1011'"),
    ],
)
def test_a_file_never_changes_its_meaning(read, text, readings):
    with pytest.raises(InputError, match=readings):
        read(text)


def test_octal_and_long_hex_in_a_file(read):
    assert read("[field]\npolynomial = 0o435").field.modulus == 0x11D
    k233 = read_spec("K-233").field.modulus
    assert read(f'[field]\npolynomial = "{k233:060x}"').field.modulus == k233
