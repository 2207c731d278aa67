"""ACVP's JSON, made here with the model, against the same cases as CAVP's text."""

import hashlib
import json
from copy import deepcopy
from random import Random

import pytest

from fieldsmith.generator.errors import InputError
from fieldsmith.generator.library.variant import Variant
from fieldsmith.generator.spec import read_spec
from fieldsmith.harness.build import build
from fieldsmith.harness.cases.vector_file import read_vector_files
from fieldsmith.harness.cases.vectors import check_used, vector_suite
from fieldsmith.harness.oracle import group_of
from fieldsmith.harness.oracle.rfc6979 import leading_bits

SPEC = read_spec("sect113r1")
G, N = group_of(SPEC), SPEC.curve.order
D, K, PEER = (Random(seed).randrange(N) for seed in range(3))
MESSAGE = b"a message"


def hexes(**numbers):
    return {key: f"{number:030X}" for key, number in numbers.items()}


def point(prefix, d, suffixes="XY"):
    return hexes(**{prefix + s: c for s, c in zip(suffixes, G.mul_base(d), strict=True)})


def signature(digest):
    r = G.mul_base(K)[0] % N
    return hexes(r=r, s=(leading_bits(N, digest) + r * D) * pow(K, -1, N) % N)


def agreement(iut="", server=""):
    def name(use, rest):
        return use + rest if use else rest[0].lower() + rest[1:]

    secret = G.mul_base(SPEC.curve.cofactor * D * PEER % N)[0]
    keys = point(name(iut, "PublicIut"), D) | point(name(server, "PublicServer"), PEER)
    return keys | hexes(z=secret, **{name(iut, "PrivateIut"): D})


KEY, SECRET = point("q", D, "xy"), hexes(d=D)
SIGNED = {"message": MESSAGE.hex(), **signature(hashlib.sha256(MESSAGE).digest())}
SHA2 = {"hashAlg": "SHA2-256"}


def vector_set(mode, test, **group):
    algorithm, _, mode = mode.partition(" ")
    group = {"tgId": 1, "testType": "AFT", "curve": "sect113r1", **group}
    groups = [group | {"tests": [{"tcId": 1, **test}]}]
    return {"vsId": 0, "algorithm": algorithm, "mode": mode or None, "testGroups": groups}


def halves(whole, *answered):
    """As prompt.json and expectedResults.json."""
    prompt = deepcopy(whole)
    [group] = prompt["testGroups"]
    [test] = group["tests"]
    own = {key: test.pop(key) for key in answered if key in test}
    shared = {key: group.pop(key) for key in answered if key in group}
    return prompt, whole | {"testGroups": [{"tgId": 1, **shared, "tests": [{"tcId": 1, **own}]}]}


def cavp(**fields):
    return "[sect113r1,SHA-256]\n" + "".join(f"{k} = {v}\n" for k, v in fields.items())


VERIFIED = cavp(Msg=SIGNED["message"], R=SIGNED["r"], S=SIGNED["s"], Result="P", **KEY)
SIG_VER = vector_set("ECDSA sigVer", SIGNED | KEY | {"testPassed": True}, **SHA2)
CDH = cavp(**point("QCAVS", PEER), dIUT=SECRET["d"], **point("QIUT", D), ZIUT=agreement()["z"])
SAME = {
    "keyGen": (vector_set("ECDSA keyGen", SECRET | KEY), cavp(**SECRET, **KEY)),
    "keyVer": (
        vector_set("ECDSA keyVer", KEY | {"qx": "F" * 32, "testPassed": False}),
        cavp(**KEY | {"qx": "F" * 32}, Result="F"),
    ),
    "sigGen": (
        vector_set("ECDSA sigGen", SIGNED | hexes(k=K), **SECRET, **KEY, **SHA2),
        VERIFIED.replace("Result = P", f"d = {D:x}\nk = {K:x}"),
    ),
    "sigGen without its key": (vector_set("DetECDSA sigGen", SIGNED, **KEY, **SHA2), VERIFIED),
    "sigGen of a digest": (
        vector_set(
            "ECDSA sigGen",
            SIGNED | {"message": hashlib.sha256(MESSAGE).hexdigest()},
            componentTest=True,
            **KEY | SHA2,
        ),
        VERIFIED,
    ),
    "sigVer": (SIG_VER, VERIFIED),
    "CDH": (vector_set("KAS-ECC CDH-Component", agreement()), CDH),
    "SSC": (
        vector_set(
            "KAS-ECC-SSC", agreement("static", "ephemeral"), scheme="onePassDh", kasRole="responder"
        ),
        CDH,
    ),
}


@pytest.fixture
def read(tmp_path):
    def write_and_read(*documents, encoding="utf-8"):
        paths = [tmp_path / f"{i}.json" for i in range(len(documents))]
        for path, document in zip(paths, documents, strict=True):
            path.write_text(
                document if isinstance(document, str) else json.dumps(document), encoding
            )
        files = read_vector_files(paths)
        check_used(files, [SPEC])
        return files

    return write_and_read


def calls(files):
    [suite] = [vector_suite(file, SPEC) for file in files]
    assert suite.count
    return suite.requests, suite.answers


@pytest.mark.parametrize("name", SAME)
def test_every_layout_makes_the_calls_of_the_cavp_file(read, name):
    whole, text = SAME[name]
    prompt, answers = halves(whole, "testPassed", "r", "s", "qx", "qy", "d", "z")
    bare = {key: answers[key] for key in ("vsId", "testGroups")}
    wrapped = [[{"acvVersion": "1.0"}, part] for part in (prompt, bare)]
    expected = calls(read(text))
    for documents in ([whole], [prompt, answers], [answers, prompt], wrapped):
        assert calls(read(*documents)) == expected
    assert calls(read(whole, encoding="utf-16")) == expected


def test_results_find_their_own_prompts(read):
    parts = [part for name in ("sigVer", "keyVer") for part in halves(SAME[name][0], "testPassed")]
    assert [f.cases[0].numbers["result"] for f in read(*parts[::-1])] == [0, 1]


@pytest.mark.sweep
def test_a_build_runs_a_bundle_and_finds_its_one_wrong_answer(tmp_path):
    shake = {"message": MESSAGE.hex(), **signature(hashlib.shake_128(MESSAGE).digest(32))}
    bundle = [
        {"acvVersion": "1.0"},
        *(whole for whole, _ in SAME.values()),
        vector_set("ECDSA sigGen", shake, hashAlg="SHAKE-128", **KEY),
        vector_set("ECDSA sigGen", SIGNED, conformance="SP800-106", **KEY, **SHA2),
        vector_set("ACVP-AES-ECB", {"pt": "00"}),
    ]
    wrong = vector_set("ECDSA keyGen", KEY | hexes(d=PEER))
    paths = [tmp_path / "right.json", tmp_path / "wrong.json"]
    for path, document in zip(paths, (bundle, wrong), strict=True):
        path.write_text(json.dumps(document))
    [manifest] = build([Variant.of(SPEC, ["portable"])], tmp_path, vectors=paths)
    right, failed = (check for check in manifest["checks"] if check["name"].endswith(".json"))
    assert (right["status"], failed["status"]) == ("passed", "failed")
    assert "9 cases, and 1 left out" in right["detail"]
    assert f"{PEER:x}" not in failed["detail"]


@pytest.mark.parametrize(
    ("documents", "cause"),
    [
        (["{"], "not valid JSON"),
        ([[{"acvVersion": "1.0"}]], "no test vectors"),
        ([{"testGroups": [{"tests": 1}]}], "tests must hold an array"),
        ([{"testGroups": [{"tests": [{}]}]}], "tgId"),
        (halves(SIG_VER, "testPassed")[:1], "tcId 1: .*testpassed.*give both"),
        (halves(SIG_VER, "testPassed")[1:], "need their prompt"),
        ([SIG_VER, *halves(SIG_VER, "testPassed")], "several prompts"),
        ([vector_set("KAS-ECC-SSC", agreement(), testType="VAL")], "testpassed.*give both"),
        ([vector_set("RSA sigVer", {})], "not a kind of file"),
        ([vector_set("ECDSA keyGen", SECRET | KEY, curve="P-256")], "no case for sect113r1"),
        ([vector_set("ECDSA keyGen", KEY | {"d": SECRET["d"] + "?"})], "d is not a string of hex"),
        ([vector_set("ECDSA keyVer", KEY | {"testPassed": 2})], "true or false"),
        ([vector_set("ECDSA sigGen", SIGNED, **KEY)], "no hashAlg"),
        ([vector_set("ECDSA sigGen", SIGNED | {"message": "0"}, **KEY, **SHA2)], "odd number"),
        ([vector_set("KAS-ECC-SSC", agreement(), scheme="fullMqv")], "no case that can be run"),
        ([vector_set("KAS-ECC CDH-Component", point("publicServer", D))], "internalProjection"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(read, documents, cause):
    with pytest.raises(InputError, match=cause) as error:
        read(*documents)
    assert SECRET["d"] not in str(error.value)
