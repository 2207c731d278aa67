"""What people paste: an algebra system's definition of a field, or a key with no file around it."""

import shutil
import subprocess
from base64 import b64encode, urlsafe_b64encode

import pytest
from asn1crypto import keys, pem

from fieldsmith import InputError
from fieldsmith.generator.spec import read_spec

AES = "x^8+x^4+x^3+x+1"
SAME = {
    "AES": [
        f"K.<a> = GF(2^8, modulus={AES})",
        f"sage: K.<a> = GF(2**8, name='a', modulus={AES}); K",
        f"GF(256, 'a', modulus={AES})",
        "F = FiniteField(2^8, 'a', modulus=[1,1,0,1,1,0,0,0,1])",
        f"R.<x> = GF(2)[]; K.<a> = GF(2).extension({AES})",
        f"Univariate Quotient Polynomial Ring in a over Finite Field of size 2 with modulus {AES}",
        f'import galois\n\nGF = galois.GF(2**8,\n   irreducible_poly="{AES}")\nprint(GF)',
        "galois.GF(2, 8, irreducible_poly=0x11b)",
        "galois.GF(2**8, irreducible_poly=283)",
        "galois.Poly([1,0,0,0,1,1,0,1,1])",
        "galois.Poly.Degrees([8,4,3,1,0])",
        f"<class 'galois.GF(2^8, primitive_element='x + 1', irreducible_poly='{AES}')'>",
        f"Galois Field:\n  name: GF(2^8)\n  order: 256\n  irreducible_poly: {AES}\n  is_pr: False",
        "Poly(x**8 + x**4 + x**3 + x + 1, x, modulus=2)",
        "Poly(x**8 + x**4 + x**3 + x + 1, x, domain='GF(2)')",
        f"ext<GF(2) | {AES}>",
        f"P<x> := PolynomialRing(GF(2));\nf := {AES};\nF<a> := ext<GF(2)|f>;",
        "$.1^8 + $.1^4 + $.1^3 + $.1 + 1",
        f"ffgen(Mod(1,2)*({AES}))",
        f"g = ffgen(({AES})*Mod(1,2), 'a)",
        "%1 = Mod(1, 2)*x^8 + Mod(1, 2)*x^4 + Mod(1, 2)*x^3 + Mod(1, 2)*x + Mod(1, 2)",
        "27 degree 8",
    ],
    "GF(3)[x]/(x^5 + 2x + 1)": [
        "galois.GF(3**5, irreducible_poly=[1,0,0,0,2,1])",
        "GF(3^5, 'a', modulus=[1,2,0,0,0,1])",
        "Poly(x**5 - x + 1, x, modulus=3)",
        "Mod(1, 3)*x^5 + Mod(2, 3)*x + Mod(1, 3)",
        "R.<x> = GF(3)[]\nx^5 - x + 1",
    ],
    "QM31": [
        "p = 2^31-1\nF = GF(p)\nR.<x> = F[]\nK.<i> = F.extension(x^2+1)\n"
        "S.<y> = K[]\nL.<u> = K.extension(y^2 - 2 - i)"
    ],
}


@pytest.mark.parametrize(("name", "text"), [(n, text) for n in SAME for text in SAME[n]])
def test_a_definition_as_an_argument_and_in_a_file(name, text, read):
    for spec in read_spec(text), read(text + "\n"), read(text.replace("\n", "\r\n")):
        assert spec.field == read_spec(name).field
        assert not spec.warnings


@pytest.mark.parametrize(
    "text",
    [
        "K.<a> = GF(2^8)",
        "galois.GF(2**8)",
        "F<a> := GF(2,8);",
        "Finite Field in a of size 2^8",
        "<class 'galois.GF(2^8)'>",
    ],
)
def test_with_no_polynomial_these_systems_mean_conways(text):
    spec = read_spec(text)
    assert spec.field.modulus == 0x11D
    assert "Conway" in spec.warnings[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("galois.GF(2**163)", "each system picks its own"),
        ("ffgen(2^8)", "PARI picks"),
        ("GF(2^8, modulus=x^7+x+1)", "has degree 7"),
        ('K.<a> = GF(2^8, modulus="primitive")', "no polynomial"),
        ("K.<a> = GF(2^8, modulus=x^8+y+1)", "more than one unknown"),
        ("K.<a> = GF(2^8, modulus=x^8+1)", "reducible"),
        ("Mod(1, 2)*x^2 + Mod(1, 3)", "different moduli"),
    ],
)
def test_a_definition_that_gives_no_one_field(text, cause):
    with pytest.raises(InputError, match=cause):
        read_spec(text)


def test_nothing_is_evaluated(tmp_path):
    with pytest.raises(InputError):
        read_spec(f"K.<a> = GF(2^8, modulus=open('{tmp_path}/made', 'w'))")
    assert not list(tmp_path.iterdir())


def test_a_file_of_one_long_number(read):
    all_ones = (1 << 163) - 1
    assert read(f"{all_ones:#x}\n").field.modulus == all_ones


def test_bouncy_castles_name():
    assert read_spec("c2pnb176w1").curve == read_spec("c2pnb176v1").curve


@pytest.fixture(scope="module")
def openssl(tmp_path_factory):
    """Runs OpenSSL beside a K-283 key and its certificate."""
    if not shutil.which("openssl"):
        pytest.skip("needs the openssl command")
    folder = tmp_path_factory.mktemp("keys")

    def run(words):
        return subprocess.run(
            ["openssl", *words.split()], cwd=folder, check=True, capture_output=True
        ).stdout

    run("ecparam -name sect283k1 -genkey -noout -out key.pem")
    run("req -x509 -key key.pem -subj /CN=test -out cert.pem")
    return run


ENCODINGS = {
    "base64": lambda der: b64encode(der).decode(),
    "url": lambda der: urlsafe_b64encode(der).decode().rstrip("="),
    "hex": bytes.hex,
    "colons": lambda der: der.hex(":").upper(),
    "c": lambda der: "{" + ", ".join(f"{byte:#04x}" for byte in der) + "}",
    "json": lambda der: pem.armor("EC PRIVATE KEY", der).decode().replace("\n", "\\n"),
}


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_bare_key_gives_its_curve_and_a_damaged_one_is_never_quoted(encoding, openssl, read):
    der = openssl("ec -in key.pem -outform DER")
    text = ENCODINGS[encoding](der)
    assert read_spec(text).curve == read(text).curve == read_spec("K-283").curve
    secret = keys.ECPrivateKey.load(der)["private_key"].contents
    for damaged in text[: len(text) * 2 // 5], text[3:-9], ENCODINGS[encoding](secret):
        for reader in read_spec, read:
            with pytest.raises(InputError) as error:
                reader(damaged)
            pieces = (damaged[i : i + 12] for i in range(30, len(damaged) - 30))
            assert not any(piece in str(error.value) for piece in pieces)


def test_a_bare_public_key_certificate_or_point(openssl):
    public = openssl("ec -in key.pem -pubout -outform DER")
    point = keys.PublicKeyInfo.load(public)["public_key"].native
    for data in public, openssl("x509 -in cert.pem -outform DER"), point:
        for text in b64encode(data).decode(), data.hex():
            assert read_spec(text).curve == read_spec("K-283").curve


@pytest.mark.parametrize("form", ["PEM", "DER"])
def test_pkcs7(form, openssl, read):
    bundle = openssl(f"crl2pkcs7 -nocrl -certfile cert.pem -outform {form}")
    assert read(bundle).curve == read_spec("K-283").curve


def test_a_key_store_is_named_with_the_command_that_opens_it(openssl, read):
    with pytest.raises(InputError, match=r"PKCS #12 .* `openssl pkcs12 "):
        read(openssl("pkcs12 -export -inkey key.pem -in cert.pem -passout pass:word"))
    with pytest.raises(InputError, match="keytool"):
        read(b"\xfe\xed\xfe\xed\0\0\0\2")
