"""Shortened polynomials, std-curves JSON, OpenSSL's text, and files that are no plain files."""

import os
import shutil
import subprocess
from base64 import urlsafe_b64encode

import pytest
from asn1crypto.core import ObjectIdentifier
from asn1crypto.keys import ECDomainParameters

from fieldsmith import InputError
from fieldsmith.generator.algebra import gf2
from fieldsmith.generator.algebra.normal import periods
from fieldsmith.generator.errors import unknown
from fieldsmith.generator.spec import read_spec

needs_openssl = pytest.mark.skipif(not shutil.which("openssl"), reason="needs the openssl command")


def entry(title, **changes):
    spec = read_spec(title)
    field, curve = spec.field, spec.curve
    modulus = periods(field.degree, 2).minimal_polynomial if field.normal else field.modulus
    a, b, x, y = ({"raw": hex(field.written(v))} for v in (curve.a, curve.b, curve.gx, curve.gy))
    return {
        "name": title,
        "field": {
            "type": "Binary",
            "degree": field.degree,
            "basis": "normal" if field.normal else "poly",
            "poly": [{"power": e, "coeff": "0x01"} for e in gf2.exponents(modulus)],
        },
        "form": "Weierstrass",
        "params": {"a": a, "b": b},
        "generator": {"x": x, "y": y},
        "order": hex(curve.order),
        "cofactor": hex(curve.cofactor),
    } | changes


def openssl(command, data=None):
    arguments = ["openssl", *command.split()]
    return subprocess.run(arguments, input=data, capture_output=True, check=True).stdout


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("0x1b degree 8", "AES"),
        ("0x1B, m = 64", "GF(2^64)"),
        ("0x87 degree 128", "GHASH"),
        ("0x11b degree 8", "AES"),
        ("[4, 3, 1, 0] degree 8", "AES"),
        ("0x8d Koopman", "AES"),
        ("0xd8 reflected", "AES"),
        ("0xd8, degree 8, reflected", "AES"),
        (f"0xe1{'00' * 15} reflected", "GHASH"),
        ("0b1 0001 1011", "AES"),
        ("0b11011000 reflected", "AES"),
        ("Polynomial: 01:1b", "AES"),
        ("(167, 6, 0, 0)", "167,6"),
        ("{283,12,7,5,0}", "283,12,7,5"),
        ("0x11bULL", "AES"),
        ("'α^8 + α^4 + 1*α^3 + α + 1 = 0'", "AES"),
        ("x^8 + x^4 + x^3 + x + 1 (mod 2)", "AES"),
        ("GF(2)[z]/(z^8 + z^4 + z^3 + z + 1)", "AES"),
        ("GF(2^31-1)[x]/(x^3-5)", "M31^3"),
        ("Poly(x^2 + 1, GF(2147483647))", "M31^2"),
    ],
)
def test_notations_as_arguments_and_in_files(read, text, same):
    in_file = read(f'[field]\npolynomial = "{text}"')
    assert read_spec(text).field == in_file.field == read(f"{text}\n").field
    assert in_file.field == read_spec(same).field


@pytest.mark.parametrize(
    ("keys", "same"),
    [
        ("degree = 128\npolynomial = 0x87", "GHASH"),
        ("degree = 8\npolynomial = [4, 3, 1]", "AES"),
        ('polynomial = ["0x11b"]', "AES"),
        ("degree = 233\npolynomial = [74]", "233,74"),
        ('characteristic = "ff:ff:ff:ff:00:00:00:01"', "Goldilocks"),
        ('characteristic = "0xFFFFFFFF 00000001"', "Goldilocks"),
    ],
)
def test_keys(read, keys, same):
    assert read(f"[field]\n{keys}").field == read_spec(same).field


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0x8d", r"'0x8d degree M'.*'z\^8 \+ z\^4 \+ z\^3 \+ z \+ 1' write '0x8d koopman'"),
        ("0xd8", r"'z\^8 \+ z\^4 \+ z\^3 \+ z \+ 1' write '0xd8 reflected'"),
        ("0x8d koopman reflected", "not both"),
        ("0x8d koopman degree 9", "the degree is 9, but the polynomial's is 8"),
        ("z^4 + z^3 + z + 1 degree 8", "the degree is 8, but the polynomial's is 4"),
        ("8,4,3,1 reflected", "follows a polynomial in hex"),
        ("0x1b degree 99999999999", "above the limit"),
        ("[1, 0, 0, 1, 1]", "'0b10011' if the constant term is last, or '0b11001'"),
        ("100011011", "for binary digits write '0b100011011'"),
        ("65537", r"for the prime field write 'GF\(65537\)'"),
        ("m = 163", r"write 'GF\(2\^163\)'"),
        ("2^163", r"write 'GF\(2\^163\)'"),
        ("74 degree 233", "'233,74,0'.*'0x4a degree 233'"),
        ("0x7fffffff", r"reducible.*'GF\(2147483647\)'"),
        ("sect193k1", "did you mean"),
        ("secp283k1", "did you mean 'K-283'"),
    ],
)
def test_what_is_ambiguous_gets_its_readings(text, cause):
    with pytest.raises(InputError, match=cause):
        read_spec(text)


def test_a_prime_that_is_irreducible_too_draws_a_warning():
    assert f"GF({0xFFFFFFFF00000001})" in read_spec("0xffffffff00000001").warnings[0]
    assert read_spec("0x11b").warnings == ()


@pytest.mark.parametrize("name", ["secg/sect163k1", "urn:oid:1.3.132.0.1", "Curve K-163"])
def test_qualified_names(name):
    assert read_spec(name) == read_spec("K-163")


@pytest.mark.parametrize("text", ["GF(2**64)", "'GF(2^64)'"])
def test_other_spellings_of_a_named_field_keep_their_own_prefix(text):
    assert read_spec(text).name == "gf2_64_4_3_1"


def test_the_nearest_name_ignores_case_and_a_long_one_is_cut():
    assert "did you mean 'avx2'" in str(unknown("target", "AVX3", ["portable", "avx2"]))
    assert len(str(unknown("target", "x" * 100_000, ["avx2"]))) < 200


@pytest.mark.parametrize("name", ["sect113r1", "c2onb191v4"])
def test_json(read, name):
    assert read(entry(name)) == read_spec(name)


def test_json_with_a_compressed_generator(read):
    given = entry("c2onb191v4")
    given["generator"] = {
        "x": {"raw": f"0x02{given['generator']['x']['raw'][2:]}"},
        "y": {"raw": ""},
    }
    assert read(given) == read_spec("c2onb191v4")


def test_json_without_a_generator(read):
    spec = read(entry("K-163", name="My curve", generator=None))
    assert (spec.name, spec.curve.order) == ("my_curve", read_spec("K-163").curve.order)
    assert "another generator" in spec.warnings[-1]


@pytest.mark.parametrize("key", ["Generator", "genrator"])
def test_json_with_a_misspelt_generator(read, key):
    given = entry("sect113r1")
    given[key] = given.pop("generator")
    with pytest.raises(InputError, match="did you mean 'generator'"):
        read(given)


@pytest.mark.parametrize("encoding", ["utf-32-le", "utf-32-be", "utf-16-be"])
def test_wide_text_without_a_byte_order_mark(read, encoding):
    assert read('[field]\npolynomial = "7,1"\n'.encode(encoding)).name == "gf2_7_1"


def test_a_long_name_is_cut_to_a_prefix(read):
    assert read(f'name = "{"curve " * 20}"\n[field]\npolynomial = "7,1"').name == "_".join(
        ["curve"] * 8
    )


KEY = read_spec("B-163").curve.gx.to_bytes(21)


@pytest.mark.parametrize(
    "key", [KEY, KEY.hex(), f'"{KEY.hex()}"', ", ".join(map(hex, KEY)), urlsafe_b64encode(KEY)]
)
def test_a_bare_key_is_neither_read_nor_quoted(read, key):
    with pytest.raises(
        InputError, match=r"spec.toml: (not valid TOML|these digits are not).{,160}$"
    ):
        read(key)


def test_a_pasted_block_with_a_name_in_another_script(read):
    assert read('```toml\nname = "Поле"\n[field]\npolynomial = "7,1"\n```\n').name == "gf2_7_1"
    assert read(entry("sect113r1", cofactor=2.0)) == read_spec("sect113r1")


def test_json_category(read):
    prime = {"name": "P-256", "field": {"type": "Prime", "p": "0x17"}}
    category = {"name": "Some", "curves": [prime, entry("sect113r1"), entry("sect113r2")]}
    assert read(category, "#SECT113R2") == read_spec("sect113r2")
    assert read(category, "#1.3.132.0.5") == read_spec("sect113r2")
    for pick, cause in {
        "": "3 curves.*#NAME.*are 'sect113r1', 'sect113r2'",
        "#P-256": "'prime', and only binary curves",
        "#p-257": "did you mean 'P-256'",
    }.items():
        with pytest.raises(InputError, match=cause):
            read(category, pick)


def test_json_in_an_unknown_normal_basis(read):
    given = entry("sect113r1")
    given["field"]["basis"] = "normal"
    with pytest.raises(InputError, match="not the polynomial of the Gaussian normal basis"):
        read(given)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"field": {"type": "Extension"}}, "'extension', and only binary curves"),
        ({"kind": "fieldsmith profile"}, "'field' is missing"),
        ('{"order": 1, "order": 2}', "'order' has two values"),
        ('{"a":' * 20_000, "nested too deeply"),
        ("".join(f"k{i}{'.a' * 199} = 1\n" for i in range(30)), "nested too deeply"),
        ("[field]\npolynomial = z^7 + z + 1", "single quotes"),
        ("[field]\ncharacteristic = 7\ndegree = 2", r"must give the polynomial.*GF\(7\^2\)"),
        ("[field]\ncharacteristic = 3\n[curve]\na = -1\nb = -1", "no point but the identity"),
        ("ecdsa-sha2-nistp256 AAAAE2Vj", "SSH key"),
        ("-----BEGIN OPENSSH PRIVATE KEY-----\n", "SSH key"),
        (ECDomainParameters("named", ObjectIdentifier("1.3" + ".1" * 33_000).dotted).dump(), "32"),
        (f'[field]\npolynomial = "7,1"\n[curve]\na = 1\nb = 1\norder = {2**3217 - 1}', "Hasse"),
        ('[field]\ncharacteristic = 7\npolynomial = "GF(11)[x]/(x^2+1)"', "ring has 11"),
        ('[field]\ncharacteristic = 7\ndegree = 3\npolynomial = "x^2+1"', "the degree is 3"),
    ],
    ids=lambda value: ascii(value)[:24],
)
def test_refused_files(read, content, cause):
    with pytest.raises(InputError, match=f"spec.toml: .*{cause}"):
        read(content)


@needs_openssl
@pytest.mark.parametrize(
    "options", ["", "-param_enc explicit", "-param_enc explicit -conv_form compressed"]
)
@pytest.mark.parametrize("name", ["sect163k1", "sect113r1"])
def test_openssl_text(read, name, options):
    assert read(openssl(f"ecparam -name {name} -text -noout {options}")) == read_spec(name)


@needs_openssl
@pytest.mark.parametrize(
    "command", ["ec -text -noout -param_enc explicit", "req -new -subj /CN=a -key /dev/stdin"]
)
def test_the_text_of_a_key_and_a_request(read, command):
    key = openssl("ecparam -name sect113r1 -genkey -noout")
    assert read(openssl(command, key)) == read_spec("sect113r1")


@needs_openssl
@pytest.mark.parametrize(
    ("command", "alone"),
    [
        ("genpkey -algorithm ed25519", "for ED25519"),
        ("ecparam -name prime256v1 -genkey", "large prime field"),
        ("genpkey -algorithm ed25519 -aes128 -pass pass:word", "encrypted"),
    ],
)
def test_blocks_without_a_binary_curve_are_passed_over(read, command, alone):
    own, other = openssl("ecparam -name sect113r1"), openssl(command)
    assert read(own + other) == read(other + own) == read_spec("sect113r1")
    with pytest.raises(InputError, match=alone):
        read(other)


@needs_openssl
def test_blocks_are_compared_as_curves(read):
    named, explicit = (openssl(f"ecparam -name sect113r1 {o}") for o in ("", "-param_enc explicit"))
    assert read(named + explicit) == read_spec("sect113r1")
    with pytest.raises(InputError, match="different curves"):
        read(explicit + openssl("ecparam -name sect113r2"))


def test_a_pipe_is_read_and_a_folder_or_an_endless_device_is_refused(tmp_path):
    reader, writer = os.pipe()
    os.write(writer, b'[field]\npolynomial = "7,1"')
    os.close(writer)
    assert read_spec(f"/dev/fd/{reader}").field.degree == 7
    os.close(reader)
    os.mkfifo(tmp_path / "idle")
    for path, cause in {
        tmp_path: "directory",
        "/dev/zero": "limit",
        tmp_path / "idle": "empty",
    }.items():
        with pytest.raises(InputError, match=cause):
            read_spec(path)
