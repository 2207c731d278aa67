"""Two exports in one environment, used as a program for pyca/cryptography would use them."""

import copy
import hashlib
import importlib
import pickle
import shutil
import site
import sys
import sysconfig
import venv
from base64 import encodebytes
from itertools import product
from pathlib import Path

import pytest
from cryptography import x509 as pyca_x509
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec as pyca_ec
from cryptography.hazmat.primitives.asymmetric.utils import Prehashed
from cryptography.hazmat.primitives.serialization import (
    BestAvailableEncryption,
    Encoding,
    NoEncryption,
    PrivateFormat,
    PublicFormat,
)

from tests.exports.test_python import OUTSIDE_SUBGROUP, need_openssl, openssl, run, spec_file

TOY = 'name = "toy"\nfield.polynomial = "z^7 + z + 1"\ncurve = {a = 1, b = 1}'
SHA256 = pyca_ec.ECDSA(hashes.SHA256())
SPKI, X962 = PublicFormat.SubjectPublicKeyInfo, Encoding.X962

# Written for a pyca that had these curves, but for the imports.
PROGRAM = """
from fieldsmith_cryptography import InvalidSignature, default_backend, hashes, utils
from fieldsmith_cryptography import ec, serialization

key = serialization.load_pem_private_key(private_pem, password=None, backend=default_backend())
peer = serialization.load_pem_public_key(peer_pem, backend=default_backend())
assert isinstance(key, ec.EllipticCurvePrivateKey) and isinstance(peer, ec.EllipticCurvePublicKey)
assert isinstance(key.curve, getattr(ec, key.curve.name.upper()))
width = (key.curve.key_size + 7) // 8
r, s = utils.decode_dss_signature(key.sign(b"ours", ec.ECDSA(hashes.SHA1())))
signature = utils.encode_dss_signature(r, s)
peer.verify(peer_signature, b"theirs", ec.ECDSA(hashes.SHA1()))
try:
    peer.verify(signature, b"ours", ec.ECDSA(hashes.SHA1()))
except InvalidSignature:
    secret = key.exchange(ec.ECDH(), peer)
saved = key.private_bytes(
    serialization.Encoding.PEM,
    serialization.PrivateFormat.TraditionalOpenSSL,
    serialization.NoEncryption(),
)
"""


def pip(environment, *arguments):
    run(environment / "bin/python", "-m", "pip", "--disable-pip-version-check", *arguments)


def packages_in(environment):
    return Path(sysconfig.get_path("purelib", vars={"base": environment}))


@pytest.fixture(scope="module")
def environment(exported, tmp_path_factory):
    """K-163 comes from one export, K-409 from another, and a toy curve from both."""
    folder = tmp_path_factory.mktemp("environment")
    toy = spec_file(folder, TOY)
    venv.create(folder, symlinks=True)
    (packages_in(folder) / "tools.pth").write_text(sysconfig.get_path("purelib"))
    small = {"targets": ["portable"], "optimise": "size"}
    first, second = (exported("python", name, toy, **small) for name in ("K-163", "K-409"))
    install = "install", "--no-build-isolation", "--no-deps", "--no-index", "--no-compile"
    pip(folder, *install, first)
    shutil.copytree(first / "build", second / "build")  # as when both are exported to one folder
    pip(folder, *install, second)
    return folder


@pytest.fixture(scope="module")
def ours(environment):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "path", list(sys.path))
        site.addsitedir(packages_in(environment))
        for name in ("ec", "serialization", "x509"):
            importlib.import_module(f"fieldsmith_cryptography.{name}")
        yield sys.modules["fieldsmith_cryptography"]
    for name in [name for name in sys.modules if name.startswith("fieldsmith_")]:
        del sys.modules[name]


@pytest.fixture(scope="module")
def key(ours):
    return ours.ec.derive_private_key(3**100, ours.ec.SECT163K1())


def pem_of(key):
    return key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())


@pytest.mark.parametrize(("gone", "left"), [("k163", "SECT409K1"), ("k409", "SECT163K1")])
def test_either_export_outlives_the_other(gone, left, environment, tmp_path):
    own = shutil.copytree(environment, tmp_path / "environment", symlinks=True)
    pip(own, "uninstall", "--yes", f"fieldsmith-{gone}-toy")
    program = f"""if True:
        import importlib.util, fieldsmith_toy
        from fieldsmith_cryptography import ec
        assert fieldsmith_toy.selftest() and not importlib.util.find_spec("fieldsmith_{gone}")
        ec.generate_private_key(ec.{left}()), ec.generate_private_key(ec.TOY())
    """
    run(own / "bin/python", "-c", program)


def test_no_export_carries_the_packages_of_an_earlier_one(environment):
    [record] = packages_in(environment).glob("fieldsmith_k409_toy-*/RECORD")
    assert "fieldsmith_k409/" in record.read_text() and "k163" not in record.read_text()


def test_the_plain_package_needs_no_pyca(environment):
    program = "import sys; sys.modules['cryptography'] = None; from fieldsmith_k163 import *; "
    run(environment / "bin/python", "-c", program + "PrivateKey.generate().to_pem()")


@pytest.mark.parametrize("curve", ["sect163k1", "sect409k1", "prime256v1"])
def test_a_program_for_pyca_agrees_with_openssl(curve, ours, tmp_path):
    need_openssl()
    private, peer, signature = (tmp_path / name for name in "abc")
    for path in (private, peer):
        path.write_bytes(openssl("ecparam -genkey -name", curve))
    names = {
        "private_pem": private.read_bytes(),
        "peer_pem": openssl("pkey -pubout -in", peer),
        "peer_signature": openssl("dgst -sha1 -sign", peer, stdin=b"theirs"),
    }
    exec(PROGRAM, names)
    signature.write_bytes(names["signature"])
    openssl("dgst -sha1 -prverify", private, "-signature", signature, stdin=b"ours")
    peer.write_bytes(names["peer_pem"])
    assert names["secret"] == openssl("pkeyutl -derive -inkey", private, "-peerkey", peer)
    assert names["width"] == len(names["secret"])
    assert names["saved"] == openssl("ec -in", private)
    assert names["peer"].public_bytes(Encoding.PEM, SPKI) == names["peer_pem"]


def test_curves(ours):
    ec = ours.ec
    assert (ec.SECT409K1.name, ec.SECT409K1().key_size) == ("sect409k1", 409)
    assert ec.TOY().group_order == 71 and isinstance(ec.TOY(), pyca_ec.EllipticCurve)
    assert ec.EllipticCurveOID.SECT163K1.dotted_string == "1.3.132.0.1"
    for name in ("SECT163K1", "SECP256R1"):
        assert ec.get_curve_for_oid(getattr(ec.EllipticCurveOID, name)) is getattr(ec, name)
        assert name in dir(ec) and name in ec.__all__
    with pytest.raises(LookupError):
        ec.get_curve_for_oid(pyca_x509.ObjectIdentifier("1.2.3"))
    with pytest.raises(AttributeError, match="SECT163K1, SECT409K1, TOY"):
        ec.SECT113R1()

    class Frozen(pyca_ec.EllipticCurve):
        name, key_size, group_order = "sect163k1", 163, ec.SECT163K1.group_order

    alice, bob = (ec.generate_private_key(curve()) for curve in (Frozen, ec.SECT163K1))
    assert alice.exchange(ec.ECDH(), bob.public_key()) == bob.exchange(
        ec.ECDH(), alice.public_key()
    )


@pytest.mark.parametrize("name", ["SECT163K1", "TOY", "SECP256R1"])
def test_every_form_of_a_key_reads_back(name, ours):
    ec, serialization = ours.ec, ours.serialization
    curve = getattr(ec, name)()
    key = ec.derive_private_key(5, curve)
    public, numbers = key.public_key(), key.private_numbers()
    for module in (ec, pyca_ec):
        assert isinstance(key, module.EllipticCurvePrivateKey)
        assert isinstance(public, module.EllipticCurvePublicKey)
        assert not isinstance(key, module.EllipticCurvePublicKey)
    assert isinstance(numbers, ec.EllipticCurvePrivateNumbers) and numbers.private_value == 5
    x, y = numbers.public_numbers.x, numbers.public_numbers.y
    again = ec.EllipticCurvePrivateNumbers(5, ec.EllipticCurvePublicNumbers(x, y, curve))
    assert again == numbers and again.private_key().public_key() == public
    assert again.public_numbers.public_key() == copy.deepcopy(public) == public
    for format in (PublicFormat.CompressedPoint, PublicFormat.UncompressedPoint):
        point = public.public_bytes(X962, format)
        assert ec.EllipticCurvePublicKey.from_encoded_point(curve, point) == public
    width = (key.key_size + 7) // 8
    assert point == b"\4" + x.to_bytes(width) + y.to_bytes(width)
    assert serialization.load_der_public_key(public.public_bytes(Encoding.DER, SPKI)) == public
    loaders = {
        Encoding.PEM: serialization.load_pem_private_key,
        Encoding.DER: serialization.load_der_private_key,
    }
    for encoding, format in product(
        loaders, (PrivateFormat.PKCS8, PrivateFormat.TraditionalOpenSSL)
    ):
        data = key.private_bytes(encoding, format, NoEncryption())
        assert loaders[encoding](bytearray(data), None).private_numbers() == numbers


@pytest.mark.parametrize("name", ["SECT163K1", "SECP256R1"])
def test_mistakes_raise_what_they_do_in_pyca(name, ours):
    ec, load = ours.ec, ours.serialization.load_pem_private_key
    curve = getattr(ec, name)()
    key, stranger = (ec.generate_private_key(each) for each in (curve, ec.SECP384R1()))
    public, numbers = key.public_key(), key.public_key().public_numbers()
    point, signature = (
        public.public_bytes(X962, PublicFormat.UncompressedPoint),
        key.sign(b"", SHA256),
    )
    from_point, locked = ec.EllipticCurvePublicKey.from_encoded_point, BestAvailableEncryption(b"a")
    encrypted = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, locked)
    for error, call in [
        (InvalidSignature, lambda: public.verify(signature, b"other", SHA256)),
        (InvalidSignature, lambda: public.verify(signature + b"\0", b"", SHA256)),
        (UnsupportedAlgorithm, lambda: key.sign(b"", hashes.SHA256())),
        (UnsupportedAlgorithm, lambda: key.exchange(None, public)),
        (TypeError, lambda: key.sign("text", SHA256)),
        (TypeError, lambda: key.exchange(ec.ECDH(), point)),
        (TypeError, lambda: ec.generate_private_key("sect163k1")),
        (TypeError, lambda: ec.derive_private_key(1.0, curve)),
        (TypeError, lambda: ec.EllipticCurvePublicNumbers("1", 1, curve)),
        (TypeError, lambda: public.public_bytes("PEM", SPKI)),
        (TypeError, lambda: key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, None)),
        (TypeError, lambda: load(pem_of(key).decode(), None)),
        (TypeError, lambda: load(pem_of(key), b"a")),
        (TypeError, lambda: load(encrypted, None)),
        (ValueError, lambda: load(encrypted, b"b")),
        (ValueError, lambda: load(pem_of(key)[:-40], None)),
        (ValueError, lambda: key.sign(b"short", ec.ECDSA(Prehashed(hashes.SHA256())))),
        (ValueError, lambda: key.exchange(ec.ECDH(), stranger.public_key())),
        (ValueError, lambda: ec.derive_private_key(0, curve)),
        (ValueError, lambda: ec.derive_private_key(curve.group_order, curve)),
        (ValueError, lambda: ec.EllipticCurvePrivateNumbers(1, numbers).private_key()),
        (ValueError, lambda: ec.EllipticCurvePublicNumbers(numbers.x, 1, curve).public_key()),
        (ValueError, lambda: ec.EllipticCurvePublicNumbers(-1, 1, curve).public_key()),
        (ValueError, lambda: from_point(curve, b"")),
        (ValueError, lambda: from_point(curve, b"\6" + point[1:])),
        (ValueError, lambda: from_point(curve, b"\7" + point[1:])),
        (ValueError, lambda: public.public_bytes(Encoding.PEM, PublicFormat.CompressedPoint)),
        (ValueError, lambda: key.private_bytes(Encoding.Raw, PrivateFormat.Raw, NoEncryption())),
        (
            ValueError,
            lambda: key.private_bytes(Encoding.DER, PrivateFormat.TraditionalOpenSSL, locked),
        ),
    ]:
        with pytest.raises(error):
            call()


@pytest.mark.parametrize("name", ["SHA1", "SHA256", "SHA3_384", "SHA512_224"])
def test_signatures_are_random_unless_asked_otherwise(name, key, ours):
    hash, digest = getattr(hashes, name)(), hashlib.new(name.lower(), b"text").digest()
    plain = importlib.import_module("fieldsmith_k163").PrivateKey.from_pem(pem_of(key))
    for algorithm, data in [(hash, b"text"), (Prehashed(hash), digest)]:
        fixed = key.sign(data, ours.ec.ECDSA(algorithm, deterministic_signing=True))
        assert fixed == plain.sign(b"text", name.lower())
        signatures = {fixed, *(key.sign(data, pyca_ec.ECDSA(algorithm)) for _ in range(2))}
        assert len(signatures) == 3
        for signature in signatures:
            key.public_key().verify(signature, b"text", pyca_ec.ECDSA(hash))


def test_numbers_do_not_show_the_key(key):
    numbers = key.private_numbers()
    assert str(numbers.private_value) not in repr(numbers) + repr(key)
    assert copy.copy(numbers) == pickle.loads(pickle.dumps(numbers)) == numbers


@pytest.mark.parametrize(
    "line",
    [
        "ec -aes128",
        "ec -aes192",
        "ec -aes256",
        "ec -des3",
        "ec -des -provider legacy -provider default",
        "pkcs8 -topk8",
        "pkcs8 -topk8 -outform DER",
        "pkcs8 -topk8 -v2 des3 -v2prf hmacWithSHA1",
        "pkcs8 -topk8 -scrypt",
        "pkcs8 -topk8 -v1 PBE-SHA1-3DES",
        "pkcs8 -topk8 -v1 PBE-SHA1-2DES",
        "pkcs8 -topk8 -v1 PBE-MD5-DES -provider legacy -provider default",
    ],
)
def test_keys_that_openssl_encrypted_load(line, key, ours):
    need_openssl()
    load = getattr(ours.serialization, f"load_{'der' if 'DER' in line else 'pem'}_private_key")
    data = openssl(line, "-passout", "pass:pässword", stdin=pem_of(key))
    data = data if "DER" in line else data.replace(b"\n", b"\r\n")
    assert pem_of(load(data, "pässword".encode())) == pem_of(key)
    with pytest.raises(ValueError):
        load(data, b"password")
    with pytest.raises(TypeError, match="no password"):
        load(data, None)


@pytest.mark.parametrize("format", ["PKCS8", "TraditionalOpenSSL"])
def test_openssl_decrypts_our_keys(format, key):
    need_openssl()
    locked = BestAvailableEncryption(b"word")
    pem = key.private_bytes(Encoding.PEM, getattr(PrivateFormat, format), locked)
    assert b"ENCRYPTED" in pem and openssl("pkey -passin pass:word", stdin=pem) == pem_of(key)


@pytest.mark.parametrize(
    "line",
    [
        "genrsa -traditional 1024",
        "genrsa -aes128 -passout pass:word 1024",
        "genpkey -algorithm ed25519",
    ],
)
def test_other_keys_go_to_pyca(line, ours):
    need_openssl()
    pem = openssl(line)
    key = ours.serialization.load_pem_private_key(pem, b"word" if "pass" in line else None)
    public = ours.serialization.load_pem_public_key(
        openssl("pkey -passin pass:word -pubout", stdin=pem)
    )
    assert key.public_key() == public and type(key).__module__.startswith("cryptography")


def test_keys_that_nothing_can_use_are_refused(key, ours):
    need_openssl()
    with pytest.raises(UnsupportedAlgorithm):
        ours.serialization.load_pem_private_key(openssl("ecparam -genkey -name sect113r1"), None)
    der = key.public_key().public_bytes(Encoding.DER, SPKI)[:-43] + OUTSIDE_SUBGROUP
    pem = b"-----BEGIN PUBLIC KEY-----\n" + encodebytes(der) + b"-----END PUBLIC KEY-----\n"
    with pytest.raises(ValueError, match="subgroup"):
        ours.serialization.load_pem_public_key(pem)


@pytest.mark.parametrize("name", ["SECT409K1", "SECP256R1"])
def test_the_key_of_a_certificate(name, ours, tmp_path):
    need_openssl()
    x509, key = ours.x509, ours.ec.generate_private_key(getattr(ours.ec, name)())
    (path := tmp_path / "key.pem").write_bytes(pem_of(key))
    pem = openssl("req -x509 -subj /CN=device -key", path)
    certificate = x509.load_pem_x509_certificate(pem)
    der = certificate.public_bytes(Encoding.DER)
    assert isinstance(certificate, x509.Certificate)
    assert certificate.subject.get_attributes_for_oid(x509.NameOID.COMMON_NAME)[0].value == "device"
    assert x509.load_pem_x509_certificates(pem + pem) == [x509.load_der_x509_certificate(der)] * 2
    assert certificate.public_key() == key.public_key()
    signed = certificate.signature, certificate.tbs_certificate_bytes
    certificate.public_key().verify(*signed, certificate.signature_algorithm_parameters)
    # With an algorithm that no library here knows, the certificate is left to pyca.
    unknown = der.replace(bytes.fromhex("2a8648ce3d0201"), bytes.fromhex("2a8648ce3d0263"))
    assert isinstance(x509.load_der_x509_certificate(unknown), pyca_x509.Certificate)
    k409 = importlib.import_module("fieldsmith_k409")
    for data in (pem, pem.decode(), der):
        if name == "SECT409K1":
            found = k409.PublicKey.from_certificate(data)
            assert found.to_der() == key.public_key().public_bytes(Encoding.DER, SPKI)
        else:
            with pytest.raises(k409.WrongCurve):
                k409.PublicKey.from_certificate(data)
