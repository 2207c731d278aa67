import json
from base64 import encodebytes
from dataclasses import replace

import pytest
from asn1crypto.core import Integer, Null, ObjectIdentifier, OctetString
from asn1crypto.parser import emit

from fieldsmith import InputError
from fieldsmith.generator.algebra import gf2
from fieldsmith.generator.library.summary import summarise
from fieldsmith.generator.library.variant import Variant
from fieldsmith.generator.spec import read_spec
from fieldsmith.generator.spec.representation import represented

FIELD = '[field]\nbasis = "normal"\ndegree = 11\n'


@pytest.fixture
def facts(facts_folder):
    return json.loads((facts_folder / "normal-basis-and-oef-facts.json").read_text())[
        "normal_basis"
    ]


def explicit(spec, point, oid="3.1", terms=b"\5\0"):
    """X9.62's parameters, with gnBasis."""

    def sequence(*parts):
        return emit(0, 1, 16, b"".join(p if isinstance(p, bytes) else p.dump() for p in parts))

    field, curve = spec.field, spec.curve
    basis = sequence(Integer(field.degree), ObjectIdentifier(f"1.2.840.10045.1.2.{oid}"), terms)
    return sequence(
        Integer(1),
        sequence(ObjectIdentifier("1.2.840.10045.1.2"), basis),
        sequence(*(OctetString(written(spec, c)) for c in (curve.a, curve.b))),
        OctetString(point),
        Integer(curve.order),
        Integer(curve.cofactor),
    )


def written(spec, element):
    return spec.field.written(element).to_bytes(spec.field.byte_length)


@pytest.mark.parametrize(
    "words", ["Normal Basis", "GNB, T=2", "type II ONB", "(optimal normal basis)", "normal-type-2"]
)
def test_spellings(words):
    spec = read_spec(f"GF(2^11) {words}")
    assert spec == read_spec("GF(2^11) normal") == read_spec(spec.argument) == read_spec(spec.name)
    assert spec.normal == spec.field.normal and spec.normal.type == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("GF(2^16) normal", "8 divides"),
        ("GF(2^163) normal type 2", "327 is not prime.*smallest type .* is 4"),
        ("GF(2^4) normal type 4", "gcd.*smallest type .* is 1"),
        ("GF(2^163) ONB", "type 1 or 2"),
        ("GF(2^5) normal type 0", "from 1 to 100"),
        ("GF(2^5) normal type 99999999999", "from 1 to 100"),
        ("GF(2^2047) normal", "limit of 1024"),
        ("GF(2^5) type 2 normal type 6", "one type"),
        ("BabyBear normal", "binary field"),
        ("c2onb191v4 normal type 6", "has a normal basis of type 2"),
        ("163 normal", "follows a field"),
    ],
)
def test_refusals(text, cause):
    with pytest.raises(InputError, match=cause):
        read_spec(text)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (FIELD + "beta = 2", "beta does not generate"),
        (FIELD + 'polynomial = "z^5 + z^2 + 1"', "degree is 11"),
        (FIELD + '[curve]\na = 1\nb = "0x800"', "b is not in the field"),
        ('[field]\nbasis = "normal"', "lacks 'degree'"),
        ('[field]\nbasis = "dual"', "basis"),
        ('[field]\npolynomial = "z^5 + z^2 + 1"\ntype = 2', 'needs basis = "normal"'),
    ],
)
def test_refused_files(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_a_plain_one_is_the_fields_one(read):
    ones = [read(f"{FIELD}[curve]\na = 1\nb = {b}").curve for b in ("1", '"1"', '"0x7ff"')]
    assert all((curve.a, curve.b) == (1, 1) for curve in ones)
    last_bit = read(f'{FIELD}[curve]\na = 1\nb = "0x001"')
    assert last_bit.field.written(last_bit.curve.b) == 1


@pytest.mark.parametrize("a", ["0x1", '"0x1"', "0x001", "0b1", '"01"'])
def test_a_one_that_may_be_the_last_bit_is_refused(read, a):
    with pytest.raises(InputError, match=r'write a = 1; .* write a = "0x001"'):
        read(f"{FIELD}[curve]\na = {a}\nb = 1")


@pytest.mark.parametrize(
    ("oid", "terms", "cause"),
    [
        ("3.1", Integer(2), "is gnBasis.*those of tpBasis"),
        ("3.2", Null(), "is tpBasis.*those of gnBasis"),
        ("3.3", Integer(2), "is ppBasis.*those of tpBasis"),
        ("3.4", Null(), "none of X9.62's"),
        ("3.1", Null(), "read in GF.* normal type 2; a TOML file can give another"),
    ],
)
def test_a_basis_that_the_parameters_do_not_bear_out(read, oid, terms, cause):
    spec = read(f"{FIELD}type = 6\n[curve]\na = 1\nb = 1")
    point = b"\4" + written(spec, spec.curve.gx) + written(spec, spec.curve.gy)
    with pytest.raises(InputError, match=cause):
        read(explicit(spec, point, oid, terms))


def test_a_file_may_give_another_conjugate(read):
    field = read(FIELD).field
    beta = gf2.Residues(field.modulus).square(field.normal.beta)
    assert read(f"{FIELD}beta = {beta}").field.normal.beta == beta > field.normal.beta


def test_representations():
    field, curve = read_spec("GF(2^11) normal type 6"), read_spec("K-163")
    assert represented(field, "normal") == field
    assert represented(field, "normal-type-2").normal.type == 2
    assert represented(field, "polynomial") == replace(field, normal=None)
    assert represented(field, "11,9,0") == replace(field, normal=None, representation=0xA01)
    fips = read_spec("GF(2^163) normal").normal
    assert represented(represented(curve, "163,99,97,3"), "normal") == replace(curve, normal=fips)


@pytest.mark.parametrize("index", range(5))
def test_the_values_of_fips_give_the_named_curves(read, facts, index):
    field = facts["nist"][index]
    for name, values in field["curves"].items():
        named = read_spec(name)
        lines = "".join(f'{key} = "{values[f"{key}_normal"]}"\n' for key in ("b", "gx", "gy"))
        spec = read(
            f'[field]\nbasis = "normal"\ndegree = {field["m"]}\n'
            f'[curve]\na = {values["a"]}\norder = "{named.curve.order:#x}"\n{lines}'
        )
        assert spec.curve == named.curve and spec == read_spec(f"{name} normal")
        assert (spec.name, spec.aliases, spec.normal) == (f"{named.name}_normal", (), None)
    shown = summarise(Variant.of(spec, ["portable"]))
    assert all(shown["field"][key] == field[key] for key in ("type", "p", "complexity"))
    assert shown["curve"]["gx"] == values["gx_normal"]


def test_x962_by_oid(read, facts):
    spec, values = read(ObjectIdentifier("1.2.840.10045.3.0.8").dump()), facts["x962_c2onb191v4"]
    for key in ("a", "b", "gx"):
        assert hex(spec.field.written(getattr(spec.curve, key))) == values[f"{key}_normal"]


@pytest.mark.parametrize("name", ["K-163 normal", "B-163 normal", "c2onb191v4", "c2onb191v5"])
def test_explicit_parameters(read, name):
    spec = read_spec(name)
    gx, gy, ring = spec.curve.gx, spec.curve.gy, gf2.Residues(spec.field.modulus)
    x, bit = written(spec, gx), written(spec, ring.multiply(gy, ring.invert(gx)))[-1] & 1
    body = encodebytes(explicit(spec, b"\4" + x + written(spec, gy))).decode()
    assert read(f"-----BEGIN EC PARAMETERS-----\n{body}-----END EC PARAMETERS-----") == spec
    assert read(explicit(spec, bytes([2 + bit]) + x)) == spec
    other = read(explicit(spec, bytes([3 - bit]) + x))
    assert other.curve.gy == gx ^ gy and "another generator" in other.warnings[-1]
