"""No nonce gives a key away, and no compiler or level leaves one behind."""

import re
import shutil
from base64 import b64decode
from dataclasses import replace
from hashlib import sha256

import pytest
from asn1crypto.algos import DSASignature
from asn1crypto.keys import PrivateKeyInfo

from fieldsmith.generator.errors import InputError
from fieldsmith.generator.library.declarations import DECLARATIONS, SCALAR_BYTES
from fieldsmith.generator.spec import read_spec
from fieldsmith.harness.cases.calls import Suite
from fieldsmith.harness.evidence import residue
from fieldsmith.harness.evidence.validate import validate
from fieldsmith.harness.toolchain.compiler import newest, working_toolchain

SWEEP = pytest.mark.sweep
X86 = "avx512", "avx2", "pclmul", "portable", "portable32"
LEVELS = "-O0", "-Og", "-O1", "-O2", "-O3", "-Os", "-Oz"
TRIPLES = "aarch64-linux-gnu", "arm-linux-gnueabihf", "powerpc-linux-gnu"


def test_every_function_that_takes_a_secret_scalar_is_checked():
    secret = (d for d in DECLARATIONS.values() if d.takes_secrets)
    names = {d.name for d in secret if any(SCALAR_BYTES in p.length for p in d.inputs)}
    assert "ecdh" in names and names <= set(residue.TRIALS)


def self_test():
    suite = Suite("build", "self-test")
    suite.expect("selftest", returns=1)
    return suite


def assert_nothing_is_left(sources, compiler, *flags):
    try:
        toolchain = working_toolchain((newest(compiler) or compiler, *flags))
    except InputError as error:
        pytest.skip(str(error)[:200])
    unproved = replace(sources, kernels=dict.fromkeys(sources.kernels, ()))
    checks = validate(unproved, [self_test()], toolchain, emulate=False).checks
    assert not [check for check in checks if check.status == "failed"]
    assert {check.status for check in checks if check.name in residue.NAMES} == {"passed"}


@pytest.mark.parametrize(
    ("compiler", "level"), [("gcc", "-O0"), ("gcc", "-Os"), ("gcc", "-O2"), ("clang", "-O0")]
)
def test_a_small_curve(compiler, level, koblitz, sources_of):
    sources = sources_of(koblitz("z^11 + z^2 + 1", 1), "avx512", "pclmul", "portable")
    assert_nothing_is_left(sources, compiler, level)


@SWEEP
@pytest.mark.parametrize("level", [*LEVELS, "-O3 -march=native", "-O2 -fstack-protector-all"])
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("name", ["K-283", "B-163", "paper-32"])
def test_every_level(name, compiler, level, sources_of):
    assert_nothing_is_left(sources_of(name, *X86), compiler, *level.split())


@SWEEP
@pytest.mark.parametrize("level", ["-O0", "-O2", "-Os"])
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("triple", TRIPLES)
def test_other_machines(triple, compiler, level, sources_of):
    sources = sources_of("K-163", "pmull", "portable", "portable32")
    if compiler == "clang":
        assert_nothing_is_left(sources, "clang", f"--target={triple}", level)
    elif shutil.which(f"{triple}-gcc"):
        assert_nothing_is_left(sources, f"{triple}-gcc", level)
    else:
        pytest.skip(f"{triple}-gcc is not installed")


@pytest.mark.parametrize(
    "name",
    ["K-163", *(pytest.param(name, marks=SWEEP) for name in ("K-233", "K-283", "K-409", "K-571"))],
)
def test_the_vectors_of_rfc_6979(name, sources_of, assert_valid, vectors_folder):
    text, size = (
        (vectors_folder / "evppkey_ecdsa_rfc6979.txt").read_text(),
        read_spec(name).curve.scalar_bytes,
    )
    pem = re.search(rf"PrivateKey={name}_PRIV\n.*\n([^-]*)", text)[1]
    d = PrivateKeyInfo.load(b64decode(pem))["private_key"].parsed["private_key"].native
    case = rf'DigestSign = SHA256\nKey = {name}_PRIV\n.*\nInput = "(.*)"\nOutput = (\w+)'
    suite = Suite("outsiders", "RFC")
    for message, der in re.findall(case, text):
        pair = DSASignature.load(bytes.fromhex(der)).native.values()
        digest, signature = (
            sha256(message.encode()).digest(),
            b"".join(n.to_bytes(size) for n in pair),
        )
        suite.expect("ecdsa_sign", d.to_bytes(size), b"", digest, gives=signature, returns=1)
    assert suite.count == 2
    assert "RFC" in assert_valid(sources_of(name, "avx2", "portable32"), [suite])
