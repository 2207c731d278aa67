import re
import shutil
import subprocess
from collections import Counter
from dataclasses import asdict, replace
from importlib.resources import files
from random import Random

import pytest
from asn1crypto.core import ObjectIdentifier
from sympy import factorint, isprime

from fieldsmith import InputError
from fieldsmith.generator.algebra.affine import AffineCurve
from fieldsmith.generator.spec import read_spec
from fieldsmith.generator.spec.counting import point_counts
from fieldsmith.generator.spec.primes import is_prime

FIELD = '[field]\npolynomial = "z^17 + z^3 + 1"\n'
K163 = files("fieldsmith.params").joinpath("k163.toml").read_text()
needs_openssl = pytest.mark.skipif(not shutil.which("openssl"), reason="needs the openssl command")


def curve_file(polynomial, **curve):
    lines = "".join(f"{k} = {v!r}\n" for k, v in ({"b": 1} | curve).items() if v is not None)
    return f'[field]\npolynomial = "{polynomial}"\n[curve]\n{lines}'


def openssl(command, data=None):
    arguments = ["openssl", *command.split()]
    return subprocess.run(arguments, input=data, capture_output=True, check=True).stdout


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings(read, encoding, line_end):
    assert read(f"# café\n{K163}".replace("\n", line_end).encode(encoding)) == read_spec("K-163")


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_short_file_in_unicode(read, mark, encoding):
    assert read(f"{mark}x³+x²+1".encode(encoding)).field.modulus == 0b1101


def test_latin_1_keeps_its_letters(read):
    assert read("x³+x²+1\n".encode("latin-1")).field.modulus == 0b1101
    assert read(f'name = "été"\n{FIELD}'.encode("latin-1")).name == "ete"


@pytest.mark.parametrize("value", ["0x20009", "[17, 3, 0]", '"02:00:09"'])
def test_polynomial_values(read, value):
    assert read(f"[field]\npolynomial = {value}").field.modulus == 0x20009


@pytest.mark.parametrize(
    "write",
    [int, str, hex, lambda n: n.to_bytes(21).hex(" ", 4), lambda n: n.to_bytes(21).hex(":")],
)
def test_integer_values(read, write):
    named = read_spec("K-163")
    values = {key: write(value) for key, value in asdict(named.curve).items()}
    assert read(curve_file("163,7,6,3", **values)) == named


def test_choices_become_text(read):
    spec = read(FIELD + '[choices]\nwidth = 5\nlazy = true\nmultiply = "karatsuba"')
    assert spec.choices == {"width": "5", "lazy": "true", "multiply": "karatsuba"}
    assert spec.argument == "spec.toml"


@pytest.mark.parametrize(
    ("name", "prefix"),
    [("My Curve-1", "my_curve_1"), ("../été */", "ete"), ("17", "fs_17"), ("int", "fs_int")],
)
def test_names_become_prefixes(read, name, prefix):
    assert read(f'name = "{name}"\n{FIELD}').name == prefix


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("[field", "not valid TOML"),
        ("#" * 300_000, "larger than the limit"),
        ("a = " + "[" * 5000, "nested too deeply"),
        ("a." * 50_000 + "a = 1", "nested too deeply"),
        ("format = 2\n" + FIELD, "format 2 is unknown"),
        ('name = "x"', "lacks 'field'"),
        ("field = 3", "must be a table"),
        ('[field]\npolynomal = "3,1"', "did you mean 'polynomial'"),
        (FIELD + 'name = "x"', "belongs above the first table"),
        (FIELD + 'characteristic = "2^29 - 3"', "reducible.*divides it"),
        ("# polynomial = 0x11b\n[field]\npolynomial = 283", "ambiguous"),
        (FIELD + "[choices]\nwidth = 1.5", "'width' must be"),
        (FIELD + "[curve]\na = 1", "lacks 'b'"),
        (curve_file("17,3", a=-1), "a must be a non-negative integer"),
        (curve_file("17,3", a=1, b=5, order=101, cofactor=1298), "order 101 does not divide"),
        (curve_file("17,3", a=1, b=5, order=50021), "Hasse"),
        (curve_file("17,3", a=1, b=5, order=65537), "no point of order"),
        (curve_file("17,3", a=1, b=5, order=2), "must be an odd prime"),
        (curve_file("17,3", a=1, gx=1 << 17, gy=0), "gx is not in the field"),
        (curve_file("17,3", a=1, gx=5), "both gx and gy"),
        (curve_file("17,3", a=1, gx=0, gy=1), "order 2"),
        (curve_file("17,3", a=0, gx=1, gy=0), "does not have order"),
        (curve_file("17,3", a=1, order=65537), "does not divide"),
        (curve_file("17,3", a=1, order=0), "does not divide"),
        (curve_file("17,3", a=1, cofactor=1), "not prime"),
        (curve_file("17,3", a=0, order=239, cofactor=4), "order times cofactor"),
        (curve_file("8,4,3,1", a=0), "exactly once"),
        (curve_file("2,1", a=0), "odd prime"),
        (curve_file("1223,255", a=1), "cannot factor.*give `order`"),
        ("-----BEGIN EC PARAMETERS-----\nBgUrg!QAEA==\n-----END", "Base64"),
        ("-----BEGIN EC PARAMETERS-----\nBgUrgQ==\n-----END", "damaged"),
    ],
    ids=lambda value: value[:30],
)
def test_refusals(read, content, cause):
    with pytest.raises(InputError, match=f"spec.toml: .*{cause}"):
        read(content)


def test_a_singular_curve_and_a_wrong_generator(read):
    curve = read_spec("K-571").curve
    with pytest.raises(InputError, match="singular"):
        read(curve_file("571,10,5,2", **asdict(replace(curve, b=0))))
    with pytest.raises(InputError, match="generator is not on the curve"):
        read(curve_file("571,10,5,2", **asdict(replace(curve, gy=curve.gy ^ 1))))


@pytest.mark.parametrize("polynomial", ["5,2", "6,1", "7,1"])
@pytest.mark.parametrize("a", [0, 1])
def test_derived_parameters_agree_with_counting(read, polynomial, a):
    spec = read(curve_file(polynomial, a=a))
    curve, model = spec.curve, AffineCurve(spec.field.modulus, a, 1)
    elements = range(1 << spec.field.degree)
    points = 1 + sum(model.contains(x, y) for x in elements for y in elements)
    assert (curve.order * curve.cofactor, curve.order) == (points, max(factorint(points)))
    assert model.contains(curve.gx, curve.gy)
    assert model.multiply(curve.order, (curve.gx, curve.gy)) is None
    assert "weak curve" in spec.warnings[0]


@pytest.mark.parametrize("modulus", [0b111, 0b10011, 0b100101, 0b1000011])
def test_every_b_and_both_twists_are_counted(modulus):
    elements = range(1 << modulus.bit_length() - 1)
    for a in (0, 1, 2, 3, len(elements) // 2):
        line = AffineCurve(modulus, a, 0).field
        values = Counter(
            line.multiply(y, y ^ x) ^ line.multiply(line.square(x), x ^ a)
            for x in elements
            for y in elements
        )
        for b in elements[1:]:
            assert point_counts(AffineCurve(modulus, a, b))[-1] == 1 + values[b]


@pytest.mark.parametrize("name", ["c2pnb176v1", "c2pnb208w1"])
def test_the_order_of_a_subfield_curve_is_derived(read, name):
    spec, unknown = read_spec(name), {"order": None, "cofactor": None}
    derived = read(curve_file(hex(spec.field.modulus), **asdict(spec.curve) | unknown))
    assert derived == spec


def test_hasse_settles_the_cofactor(read):
    spec = read_spec("c2tnb191v3")
    polynomial, given = hex(spec.field.modulus), asdict(spec.curve)
    assert read(curve_file(polynomial, **given | {"cofactor": None})) == spec
    for wrong in (2, 3, 12):
        with pytest.raises(InputError, match="cofactor"):
            read(curve_file(polynomial, **given | {"cofactor": wrong}))
    other = read(curve_file(polynomial, **given | {"gx": None, "gy": None}))
    assert re.fullmatch("curve191_[0-9a-f]{8}", other.name)
    assert "c2tnb191v3 with another generator" in other.warnings[0]


def test_a_large_cofactor_is_factored(read):
    assert read(curve_file("127,1", a=0)).curve.cofactor == 4473808684


def test_another_generator_loses_the_standard_names(read):
    spec = read(K163.partition("order")[0])
    assert spec.curve.order == read_spec("K-163").curve.order
    assert spec.aliases == ()
    assert "K-163 with another generator" in spec.warnings[0]


def test_primality_agrees_with_sympy():
    numbers = [*range(3000), 3215031751, 3825123056546413051, 2**127 - 1, 2**128 + 1]
    assert [n for n in numbers if is_prime(n) != isprime(n)] == []


@needs_openssl
@pytest.mark.parametrize("name", ["sect163k1", "sect163r2", "c2pnb176v1"])
@pytest.mark.parametrize(
    "options",
    [
        "",
        "-outform DER",
        "-param_enc explicit -text",
        "-param_enc explicit -conv_form compressed -outform DER",
        "-param_enc explicit -conv_form hybrid -genkey",
    ],
)
def test_openssl_parameters_equal_the_named_spec(read, name, options):
    assert read(openssl(f"ecparam -name {name} {options}")) == read_spec(name)


@needs_openssl
def test_every_binary_curve_of_openssl_by_name_by_oid_and_in_full(read):
    names = re.findall(r"(\S+?) *: .*binary field", openssl("ecparam -list_curves").decode())
    assert "sect283r1" in names
    for name in names:
        spec = read(openssl(f"ecparam -name {name} -param_enc explicit"))
        oid = ObjectIdentifier.load(openssl(f"ecparam -name {name} -outform DER")).dotted
        assert {name, oid} <= set(spec.aliases)
        assert spec == read_spec(name)


@needs_openssl
@pytest.mark.parametrize("form", ["PEM", "DER"])
@pytest.mark.parametrize(
    "command",
    ["ec", "pkcs8 -topk8 -nocrypt", "ec -pubout", "req -x509 -subj /CN=a -key /dev/stdin"],
)
def test_keys_and_certificates(read, command, form):
    key = openssl("ecparam -name sect233k1 -genkey -noout")
    assert read(openssl(f"{command} -outform {form}", key)) == read_spec("K-233")


@needs_openssl
@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("ecparam -name secp256k1", "secp256k1.*supports"),
        ("ecparam -name secp256k1 -param_enc explicit", "prime field"),
        ("ecparam -name Oakley-EC2N-3 -param_enc explicit", "order .* is not prime"),
        ("ecparam -name Oakley-EC2N-4 -param_enc explicit", "order .* is not prime"),
        ("genpkey -algorithm ed25519", "for ED25519"),
        ("genpkey -algorithm ed25519 -aes128 -pass pass:word", "encrypted"),
    ],
)
def test_other_openssl_files(read, command, cause):
    with pytest.raises(InputError, match=cause):
        read(openssl(command))


@needs_openssl
def test_two_curves_in_one_file(read):
    with pytest.raises(InputError, match="different curves"):
        read(openssl("ecparam -name sect163k1") + openssl("ecparam -name sect233k1"))


@needs_openssl
def test_damaged_der_is_refused_or_gives_the_same_curve(read):
    der, random = openssl("ecparam -name sect163k1 -param_enc explicit -outform DER"), Random(1)
    curve = read(der).curve
    for position in range(len(der)):
        flipped = bytearray(der)
        flipped[position] ^= 1 << random.randrange(8)
        for damaged in (der[:position], flipped):
            try:
                assert read(damaged).curve == curve
            except InputError:
                continue
