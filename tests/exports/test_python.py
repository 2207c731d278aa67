"""Each test takes one installed project through several checks, since installing is the cost."""

import copy
import hashlib
import importlib
import pickle
import re
import shutil
import subprocess
import sys
from array import array
from contextlib import contextmanager
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from asn1crypto.parser import emit

from fieldsmith.generator.errors import InputError
from fieldsmith.generator.exports.project import project_name
from fieldsmith.generator.exports.python import KIND, STAND_IN, for_numpy
from fieldsmith.generator.library.variant import Variant
from fieldsmith.generator.spec import read_spec
from fieldsmith.generator.spec.checking import with_kernels
from fieldsmith.harness.toolchain.sources import generate

pytest.importorskip("cffi")

# No OID, a Python keyword for a name, and a scalar that is shorter than a field element.
UNNAMED = 'name = "lambda"\nfield.polynomial = "z^97 + z^6 + 1"\ncurve = {a = 0, b = 1}'
G2_X = bytes.fromhex("00cb5ca2738fe300aacfb00b42a77b828d8a5c41eb")
OUTSIDE_SUBGROUP = bytes.fromhex(
    "04063f514f39f4587684f96c8dd6558e69339a1efed906e880da4f20e0ac54ef4a4c71f176345d744bebed"
)


def run(*command, stdin=None, cwd=None):
    done = subprocess.run(list(map(str, command)), input=stdin, capture_output=True, cwd=cwd)
    assert done.returncode == 0, (done.stdout + done.stderr).decode()
    return done.stdout


def openssl(line, *more, stdin=None):
    return run("openssl", *line.split(), *more, stdin=stdin)


@contextmanager
def installed(project):
    site = project / "site"
    flags = ["--no-build-isolation", "--no-deps", "--no-index", "--no-compile", "--target", site]
    run(sys.executable, "-m", "pip", "install", *flags, project)
    sys.path.insert(0, str(site))
    try:
        names = [path.parent.name for path in site.glob("*/py.typed")]
        names = [name for name in names if name != STAND_IN]
        yield {name.removeprefix("fieldsmith_"): importlib.import_module(name) for name in names}
    finally:
        sys.path.remove(str(site))
        for name in [name for name in sys.modules if name.startswith("fieldsmith_")]:
            del sys.modules[name]


def spec_file(folder, text):
    path = folder / f"{len(list(folder.iterdir()))}.toml"
    path.write_text(text)
    return path


def test_a_project_of_two_curves_and_a_field(exported, tmp_path, subtests, request):
    project = exported("python", "K-163", spec_file(tmp_path, UNNAMED), "AES")
    with installed(project) as packages:
        k163, unnamed, aes = (packages[name] for name in ("k163", "lambda", "aes"))
        checks = {
            "field": lambda: check_field(aes, k163),
            "arrays": lambda: check_arrays(aes, k163),
            "points": lambda: check_points(k163, unnamed),
            "scalars": lambda: check_scalars(k163, unnamed),
            "keys": lambda: check_keys(k163, unnamed),
            "signatures": lambda: check_signatures(k163),
            "damaged files": lambda: check_damaged_files(k163, unnamed),
            "old cofactors": lambda: check_old_cofactors(k163),
            "openssl, named": lambda: check_with_openssl(k163, tmp_path),
            "openssl, no OID": lambda: check_with_openssl(unnamed, tmp_path),
            "foreign files": lambda: check_foreign_files(k163),
            "RFC 6979": lambda: check_rfc6979(
                k163, "K-163", request.getfixturevalue("vectors_folder")
            ),
            "README and types": lambda: check_readme_and_types(project),
        }
        for name, check in checks.items():
            with subtests.test(name):
                check()


@pytest.mark.sweep
def test_all_binary_curves_of_rfc6979(exported, vectors_folder, tmp_path):
    names = [f"{kind}-{m}" for kind in "KB" for m in (163, 233, 283, 409, 571)]
    with installed(exported("python", *names)) as packages:
        for name in names:
            package = packages[name.lower().replace("-", "")]
            check_rfc6979(package, name, vectors_folder)
            check_with_openssl(package, tmp_path)


@pytest.mark.sweep
def test_unusual_specs(exported, tmp_path):
    tiny = 'name = "json"\nfield.polynomial = "z^5 + z^2 + 1"\ncurve = {a = 1, b = 1}'
    dense = 'name = "dense"\nfield.polynomial = "7,5,4,3,2,1"\ncurve = {a = 1, b = 1}'
    specs = [spec_file(tmp_path, text) for text in (tiny, dense)]
    with installed(exported("python", *specs, "c2pnb176v1")) as packages:
        for package in packages.values():
            key = package.PrivateKey.generate()
            key.public_key().verify(key.sign(b"text"), b"text")
        check_with_openssl(packages["c2pnb176v1"], tmp_path)
        with pytest.raises(ValueError, match="trinomial or pentanomial"):
            packages["dense"].PrivateKey.generate().to_pem()
    other_basis = {"representation": "z^163+z^57+z^49+z^29+1", "threads": "on"}
    with installed(exported("python", "K-163", **other_basis)) as packages:
        check_with_openssl(packages["k163"], tmp_path)


def test_a_long_list_of_specs_gets_a_short_name_of_its_own():
    variants = [Variant.of(read_spec("AES"), prefix=f"field{i}") for i in range(12)]
    assert project_name(variants[:2]) == "fieldsmith_field0_field1"
    assert len(project_name(variants)) <= 64
    assert project_name(variants) != project_name(variants[:-1])


def test_no_prefix_takes_the_name_of_the_stand_in():
    with pytest.raises(InputError, match="another --prefix"):
        KIND.check([Variant.of(read_spec("AES"), prefix="Cryptography")])


def check_field(aes, other):
    F = aes.FieldElement
    assert aes.selftest() and aes.backend() == "pclmul"
    assert not hasattr(aes, "Point")
    a, b = F(0x57), F.from_bytes(bytearray(b"\x83"))
    assert [int(x) for x in (a * b, a + b, a - b, -a, F(0x53) ** -1)] == [193, 212, 212, 87, 202]
    assert a * b / b == a == a**256 == a.sqrt().square() != b
    assert F(0) ** 0 == F(1) and not F(0).inverse()
    every = [F(n) for n in range(256)]
    assert F.mul_batch(every, F.inverse_batch(every)) == [F(0)] + [F(1)] * 255
    assert F.mul_batch([], []) == []
    for c in every:
        root = c.solve_quadratic()
        assert root is None if c.trace() else root * root + root == c
    assert {pickle.loads(pickle.dumps(a)), copy.deepcopy(a)} == {a}
    foreign = other.FieldElement(1)
    for error, call in [
        (ZeroDivisionError, lambda: a / F(0)),
        (ValueError, lambda: F(256)),
        (ValueError, lambda: F(-1)),
        (ValueError, lambda: other.FieldElement(1 << 163)),
        (ValueError, lambda: F.from_bytes(b"")),
        (ValueError, lambda: F.mul_batch([a], [a, b])),
        (TypeError, lambda: F.from_bytes(1)),
        (TypeError, lambda: a * foreign),
        (TypeError, lambda: F.inverse_batch([foreign])),
    ]:
        with pytest.raises(error):
            call()


def check_arrays(aes, k163):
    """tests/harness/test_load_arrays.py has the rest, as the class is the same."""
    F, Array, every = aes.FieldElement, aes.FieldArray, np.arange(256, dtype=np.uint8)
    products = F.mul_batch(every, F.inverse_batch(every))
    assert products.dtype == np.uint8 and products.tolist() == [0] + [1] * 255
    a = Array(every)
    assert F.inverse_batch(a)[0x53] == a.inverse()[0x53] == F(0xCA) and not a.inverse()[0]
    assert F.inverse_batch(np.array([F(0x53)], object)) == [F(0xCA)]
    assert (F(0x83) * a)[0x57] == F(0xC1) and np.array_equal(pickle.loads(pickle.dumps(a)), a)
    wide = np.array([2**162, 3], object)
    assert k163.FieldElement.mul_batch(wide, np.array([2, 3])).tolist() == [0xC9, 5]
    g = k163.Point.generator()
    assert k163.Point.mul_batch(np.array([2, -1]), [g, g]) == [g + g, -g]
    for error, call in [
        (ZeroDivisionError, lambda: a / a),
        (ValueError, lambda: F.mul_batch(every, every[:1])),
        (ValueError, lambda: F.inverse_batch(np.array([256]))),
        (TypeError, lambda: a * k163.FieldArray(every)),
        (TypeError, lambda: Array(k163.FieldArray(every))),
        (TypeError, lambda: F.from_bytes(np.array([5], np.uint64))),
    ]:
        with pytest.raises(error):
            call()
    without_numpy = (
        "import sys; sys.modules['numpy'] = None; from fieldsmith_k163 import *; "
        "PrivateKey.generate(); FieldElement.inverse_batch([FieldElement(1)])"
    )
    run(sys.executable, "-c", without_numpy, cwd=Path(k163.__file__).parents[1])


def test_a_packed_field_with_kernels(tmp_path):
    statements = {"fold": "r[i] = a[i] + beta * (b[i] - a[i])", "norm": "r = sum(a[i]^2)"}
    spec = with_kernels(read_spec("GF(251)"), statements)
    variant = for_numpy(Variant.of(spec, ["portable"], prefix="small"))
    for name, text in KIND.files([generate(variant, prove=False)]).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    with installed(tmp_path) as packages:
        small, buffer = packages["small"], np.array([1, 2, 250], np.uint8)
        F, a = small.FieldElement, small.FieldArray(buffer, copy=False)
        assert F.mul_batch([F(2), F(250)], [F(3), F(250)]) == [F(6), F(1)]
        assert small.kernels.norm(a) == F(6)
        small.kernels.fold(a, F(2), [5, 5, 5], r=a)
        assert buffer.tolist() == [9, 8, 11]


def check_points(k163, other):
    Point = k163.Point
    g, zero = Point.generator(), Point.identity()
    assert bytes((g + g).coordinates()[0]) == G2_X
    assert 5 * g - g == g * (4).to_bytes(21) == Point.mul_base(4) == Point.mul_add_vartime(1, 3, g)
    assert g - g == zero == k163.ORDER * g and bytes(zero) == b"\0" and not zero
    assert Point.mul_batch(range(9), [g] * 9) == [k * g for k in range(9)]
    assert Point.from_bytes(g.to_bytes(compressed=True)) == g != -g
    assert pickle.loads(pickle.dumps([g, zero])) == [g, zero]
    for error, call in [
        (ValueError, lambda: g * b"\1"),
        (ValueError, lambda: Point.from_bytes(OUTSIDE_SUBGROUP)),
        (ValueError, lambda: Point.from_bytes(b"")),
        (ValueError, lambda: Point.mul_batch([1], [g, g])),
        (ValueError, lambda: k163.PublicKey(zero)),
        (TypeError, lambda: g + other.Point.generator()),
        (TypeError, Point),
    ]:
        with pytest.raises(error):
            call()


def check_scalars(k163, other):
    Scalar, n, g = k163.Scalar, k163.ORDER, k163.Point.generator()
    x, y = 3**200, 5**90
    a, b = Scalar.from_bytes(x.to_bytes(50)), Scalar(y)
    expected = [x + y, x - y, x * y, x * pow(y, -1, n), -x]
    assert [int(c) for c in (a + b, a - b, a * b, a / b, -a)] == [c % n for c in expected]
    assert a * g == g * a == k163.Point.mul_base(a) == x * g
    assert k163.PrivateKey(bytes(a)).public_key().point() == a * g
    assert a and not Scalar(n) and not Scalar.from_bytes(b"").inverse()
    assert {pickle.loads(pickle.dumps(a)), Scalar(x)} == {a} and repr(a) == "<Scalar of K-163>"
    for error, call in [
        (ZeroDivisionError, lambda: a / Scalar(0)),
        (TypeError, lambda: a + 1),
        (TypeError, lambda: Scalar(1.5)),
        (TypeError, lambda: a * other.Scalar(1)),
        (TypeError, lambda: other.Scalar(1) * g),
    ]:
        with pytest.raises(error):
            call()


def check_keys(k163, other):
    one, two = (k163.PrivateKey(d.to_bytes(21)) for d in (1, 2))
    g = one.public_key()
    assert two.ecdh(g) == one.ecdh_cofactor(g) == one.ecdh_cofactor(OUTSIDE_SUBGROUP) == G2_X
    for peer in (OUTSIDE_SUBGROUP, b"", b"\0", g.to_bytes()[:-1]):
        with pytest.raises(ValueError, match="not a SEC 1 point"):
            one.ecdh(peer)
    with pytest.raises(ValueError, match="small order"):
        one.ecdh_cofactor(b"\2" + bytes(21))
    with pytest.raises(TypeError):
        one.ecdh(other.PrivateKey.generate().public_key())
    for d in (bytes(21), k163.ORDER.to_bytes(21), b"\1" * 20, b"\0" + b"\1" * 21):
        with pytest.raises(ValueError, match="private key must"):
            k163.PrivateKey.from_bytes(d)
    seed = bytes(range(k163.SEED_BYTES))
    assert k163.PrivateKey.from_seed(seed).to_bytes() == bytes(k163.Scalar(int.from_bytes(seed)))
    for bad in (seed[1:], k163.ORDER.to_bytes(k163.SEED_BYTES)):
        with pytest.raises(ValueError, match="a seed must"):
            k163.PrivateKey.from_seed(bad)
    keys = {k163.PrivateKey.generate() for _ in range(64)}
    assert len(keys) == 64 and {repr(key) for key in keys} == {"<PrivateKey on K-163>"}
    assert max(key.to_bytes()[0] for key in keys) == 3  # the top bits are used


def check_signatures(package):
    key = package.PrivateKey((7).to_bytes(21))
    public, digest = key.public_key(), hashlib.sha3_256(b"text").digest()
    der, raw = (key.sign(b"text", hashlib.sha3_256, encoding=e) for e in ("der", "raw"))
    assert key.sign_digest(digest, "sha3_256") == der and len(raw) == 42
    public.verify(raw, b"text", "sha3_256", encoding="raw")
    public.verify_digest(der, digest)
    r, s = der[4 : 4 + der[3]], der[4 + der[3] :]
    loose = [
        der + b"\0",
        b"\x30\x81" + der[1:],
        b"\x30\x80" + der[2:] + b"\0\0",
        emit(0, 1, 16, emit(0, 0, 2, b"\0" + r) + s),
        emit(0, 1, 16, emit(0, 0, 2, b"\xff" + r) + s),
        emit(0, 1, 16, der[2:] + s),
    ]
    for bad in [raw, *loose, *damaged(der)]:
        with pytest.raises(package.InvalidSignature):
            public.verify_digest(bad, digest)
    for bad in (raw[:-1], raw + b"\0", bytes(42)):
        with pytest.raises(package.InvalidSignature):
            public.verify_digest(bad, digest, encoding="raw")
    with pytest.raises(ValueError, match="must be 20 bytes"):
        key.sign_digest(digest, "sha1")
    with pytest.raises(ValueError, match="fixed length"):
        key.sign(b"", "shake_128")
    with pytest.raises(ValueError, match="encoding"):
        key.sign(b"", encoding="DER")


def damaged(data):
    for i, byte in enumerate(data):
        yield data[:i]
        yield data[:i] + bytes([byte ^ 1 << i % 8]) + data[i + 1 :]


def check_damaged_files(package, other):
    key = package.PrivateKey((7).to_bytes(21))
    public = key.public_key()
    for expected, der in [
        (key, key.to_der()),
        (key, key.to_der("sec1", explicit=True)),
        (public, public.to_der(explicit=True)),
    ]:
        for bad in damaged(der):
            try:
                found = type(expected).from_der(bad)
            except ValueError:
                continue
            assert found == expected  # the damage was to something optional
        with pytest.raises(other.WrongCurve):
            getattr(other, type(expected).__name__).from_der(der)
    with pytest.raises(ValueError, match="not that of its private key"):
        package.PrivateKey.from_der(key.to_der().replace(key.to_bytes(), (8).to_bytes(21)))
    with pytest.raises(ValueError, match="cut short"):
        package.PrivateKey.from_pem(key.to_pem()[:-30])
    with pytest.raises(ValueError, match="no PRIVATE KEY"):
        package.PrivateKey.from_pem(public.to_pem())


def check_old_cofactors(k163):
    key = k163.PrivateKey((7).to_bytes(21))
    order = k163.ORDER.to_bytes(21)
    for expected in (key, key.public_key()):
        der = expected.to_der(explicit=True)
        assert order + b"\2\1\2" in der
        files = [der.replace(order + b"\2\1\2", order + bytes([2, 1, h])) for h in (0, 1, 3)]
        assert [type(expected).from_der(file) for file in files[:2]] == [expected] * 2
        with pytest.raises(k163.WrongCurve):
            type(expected).from_der(files[2])


def need_openssl():
    if not shutil.which("openssl"):
        pytest.skip("needs the openssl command")


def check_with_openssl(package, folder):
    need_openssl()
    ours = package.PrivateKey.generate()
    for format, explicit in product(("pkcs8", "sec1"), (False, True)):
        pem = ours.to_pem(format, explicit=explicit)
        again = openssl("pkey" if format == "pkcs8" else "ec", stdin=pem)
        assert package.PrivateKey.from_pem(again) == ours
        assert explicit or again == pem
    parameters, theirs_file, peer, signature = (folder / name for name in "abcd")
    parameters.write_bytes(openssl("ec -param_out", stdin=ours.to_pem()))
    theirs_file.write_bytes(openssl("ecparam -genkey -in", parameters))
    theirs = package.PrivateKey.from_pem(theirs_file.read_text())
    for form in ("compressed", "hybrid"):
        pem = openssl(f"ec -pubout -param_enc explicit -conv_form {form} -in", theirs_file)
        assert package.PublicKey.from_pem(pem) == theirs.public_key()

    peer.write_bytes(ours.public_key().to_pem(compressed=True))
    derive = ["-inkey", theirs_file, "-peerkey", peer, "-pkeyopt"]
    for mode, agree in enumerate([ours.ecdh, ours.ecdh_cofactor]):
        secret = openssl("pkeyutl -derive", *derive, f"ecdh_cofactor_mode:{mode}")
        assert secret == agree(theirs.public_key())
    signature.write_bytes(ours.sign(b"text", "sha384"))
    openssl("dgst -sha384 -verify", peer, "-signature", signature, stdin=b"text")
    theirs.public_key().verify(openssl("dgst -sha256 -sign", theirs_file, stdin=b"text"), b"text")


def check_foreign_files(k163):
    need_openssl()
    key = k163.PrivateKey((7).to_bytes(21))
    oid = emit(2, 1, 0, bytes.fromhex("06052b81040001"))
    for d in (b"\7", (7).to_bytes(22)):
        assert k163.PrivateKey.from_der(emit(0, 1, 16, b"\2\1\1" + emit(0, 0, 4, d) + oid)) == key
    for line, read in [
        ("ec -aes128", k163.PrivateKey.from_pem),
        ("pkcs8 -topk8", k163.PrivateKey.from_pem),
        ("pkcs8 -topk8 -outform DER", k163.PrivateKey.from_der),
    ]:
        with pytest.raises(ValueError, match="encrypted"):
            read(openssl(line, "-passout", "pass:word", stdin=key.to_pem()))
    for line in ("ecparam -genkey -name sect163r2", "genpkey -algorithm ed25519"):
        with pytest.raises(k163.WrongCurve):
            k163.PrivateKey.from_pem(openssl(line))


def check_rfc6979(package, name, folder):
    text = (folder / "evppkey_ecdsa_rfc6979.txt").read_text()
    key = package.PrivateKey.from_pem(text.partition(f"PrivateKey={name}_PRIV")[2])
    public = package.PublicKey.from_pem(text.partition(f"PublicKey={name}_PUB")[2])
    assert key.public_key() == public
    case = rf'DigestSign = (\w+)\nKey = {name}_PRIV\n.*\nInput = "(.*)"\nOutput = (\w+)'
    cases = re.findall(case, text)
    assert len(cases) == 10
    for hash, message, expected in cases:
        assert key.sign(message.encode(), hash.lower()) == bytes.fromhex(expected)
        public.verify(bytes.fromhex(expected), message.encode(), hash.lower())


def check_readme_and_types(project):
    site = project / "site"
    examples = re.findall(r"```python\n(.*?)```", (project / "README.md").read_text(), re.DOTALL)
    assert len(examples) == 4
    for example in examples:
        exec(example, {})
    # --strict reports an ignore that is not needed, so this fails if the types are missing.
    wrong = "alice.sign('text')  # type: ignore[arg-type]\n"
    (site / "example.py").write_text("".join([*examples, wrong]))
    sources = ["example.py", *(path.parent.name for path in site.glob("*/py.typed"))]
    run(sys.executable, "-m", "mypy", "--strict", "--cache-dir=/dev/null", *sources, cwd=site)


@pytest.mark.sweep
def test_curves_of_odd_characteristic(exported, tmp_path):
    prime = 'name = "prime"\nfield.characteristic = "2^61-1"\ncurve = {a = -3, b = 7}'
    project = exported("python", "paper32", spec_file(tmp_path, prime), targets=("portable",))
    with installed(project) as packages:
        for package in packages.values():
            element, generate = package.FieldElement, package.PrivateKey.generate
            assert element(2) - element(3) == -element(1) != element(1)
            assert element(9).sqrt() == -element(3)
            assert None in [element(a).sqrt() for a in range(2, 9)]
            alice, bob = generate(), generate()
            assert alice.ecdh(bob.public_key()) == bob.ecdh(alice.public_key())
            alice.public_key().verify(alice.sign(b"message"), b"message")
        x, _ = packages["paper32"].Point.generator().coordinates()
        assert x.frobenius() == x ** (2**29 - 3) != x
        with pytest.raises(ValueError, match="use to_bytes"):
            packages["paper32"].PrivateKey.generate().to_pem()
        key = packages["prime"].PrivateKey.generate()
        assert type(key).from_pem(key.to_pem()) == key
        if shutil.which("openssl"):
            assert openssl("pkey -pubout", stdin=key.to_pem()) == key.public_key().to_pem()


@pytest.mark.sweep
def test_a_curve_in_a_normal_basis(exported):
    spec = read_spec("K-163 normal")
    with installed(exported("python", "K-163 normal")) as packages:
        [k163] = packages.values()
        x, y = (spec.field.written(n).to_bytes(21) for n in (spec.curve.gx, spec.curve.gy))
        assert k163.Point.generator().to_bytes() == b"\4" + x + y
        element = k163.FieldElement.from_polynomial_bytes(spec.curve.gx.to_bytes(21))
        assert element.to_bytes() == x
        assert element.to_polynomial_bytes() == spec.curve.gx.to_bytes(21)
        assert element**0 == k163.FieldElement(2**163 - 1)
        key = k163.PrivateKey.generate()
        assert k163.PrivateKey.from_pem(key.to_pem()) == key
        assert k163.PrivateKey.from_pem(key.to_pem("sec1")) == key
        public = k163.PublicKey.from_pem(key.public_key().to_pem(compressed=True))
        public.verify(key.sign(b"message", "sha256"), b"message", "sha256")


def test_typed_buffers_are_not_taken_for_bytes(exported):
    with installed(exported("python", "GF(2^64)", targets=["portable"])) as packages:
        read = packages["gf2_64"].FieldElement.from_bytes
        with pytest.raises(TypeError, match="items of type 'Q'"):
            read(memoryview(array("Q", [5])))
        assert int(read(array("B", [0] * 7 + [5]))) == 5
