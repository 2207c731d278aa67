"""Reads the JSON of NIST's ACVP, and converts its tests to the kinds of case that CAVP has."""

import re
from collections import ChainMap
from collections.abc import Iterator, MutableMapping
from typing import Any, NamedTuple

from fieldsmith.generator.errors import InputError, quoted
from fieldsmith.generator.spec.files import load_json
from fieldsmith.harness.cases.vector_case import KINDS, LEFT_OUT, Case

Test = MutableMapping[str, Any]  # with the values of its group; keys are in lower case
MODES = {
    "ecdsa keygen": "KeyPair",
    "ecdsa keyver": "PKV",
    "ecdsa siggen": "SigGen",
    "detecdsa siggen": "SigGen",
    "ecdsa sigver": "SigVer",
    "kas-ecc cdh-component": "CDH",
    "kas-ecc-ssc": "CDH",
}
_CURVE = ("curve", "domainparametergenerationmode")
# The schemes whose secret is one Diffie-Hellman, with the keys of the initiator and the responder.
_SCHEMES = {
    "": ("", ""),
    "ephemeralunified": ("ephemeral", "ephemeral"),
    "onepassdh": ("ephemeral", "static"),
    "staticunified": ("static", "static"),
}
_SPELLINGS = {"msg": "message", "result": "testpassed"}


class VectorSet(NamedTuple):
    labels: dict[str, str]  # those that it has of vsId, algorithm, mode and revision
    tests: dict[tuple[int, int], Test]  # by tgId and tcId

    @property
    def mode(self) -> str:
        return f"{self.labels.get('algorithm', '')} {self.labels.get('mode', '')}".strip()

    @property
    def is_answers(self) -> bool:
        """Whether it has results without their inputs, as expectedResults.json does."""
        return not any(key in test for test in self.tests.values() for key in (*_CURVE, "testtype"))

    def answers(self, prompt: "VectorSet") -> bool:
        agree = all(prompt.labels.get(key, label) == label for key, label in self.labels.items())
        return agree and self.tests.keys() <= prompt.tests.keys()

    def with_answers(self, answers: "VectorSet") -> "VectorSet":
        tests = {at: ChainMap(test, self.tests[at]) for at, test in answers.tests.items()}
        return VectorSet(self.labels, self.tests | tests)


def parse_sets(text: str) -> list[VectorSet]:
    """Reads one vector set, or an array of them beside a header such as acvVersion."""
    document = load_json(text)
    parts = _objects(document if isinstance(document, list) else [document], "the file")
    sets = [_vector_set(part) for part in parts if "testgroups" in part]
    if not any(each.tests for each in sets):
        raise InputError("the file holds no test vectors: ACVP's JSON has them in `testGroups`")
    return [each for each in sets if each.tests]


def _vector_set(part: dict[str, Any]) -> VectorSet:
    tests: dict[tuple[int, int], Test] = {}
    for group in _objects(part["testgroups"], "testGroups"):
        for test in _objects(group.get("tests"), "tests"):
            at: Any = group.get("tgid"), test.get("tcid")
            if not all(type(number) is int for number in at) or at in tests:
                raise InputError("each group needs a tgId, and each test a tcId of its own")
            tests[at] = ChainMap(test, group)
    keys = ("vsid", "algorithm", "mode", "revision")
    return VectorSet({key: _word(part, key) for key in keys if _word(part, key)}, tests)


def _objects(items: object, what: str) -> list[dict[str, Any]]:
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise InputError(f"{what} must hold an array of objects")
    return [{k.lower(): v for k, v in item.items() if v is not None} for item in items]


def cases_of(vectors: VectorSet) -> Iterator[Case]:
    """The cases of a vector set. Yields nothing if its algorithm is not supported."""
    for test in vectors.tests.values() if vectors.mode in MODES else ():
        try:
            yield _case(MODES[vectors.mode], test)
        except InputError as error:
            raise InputError(f"tcId {quoted(test['tcid'])}: {error}") from None


def _case(kind: str, test: Test) -> Case:
    if not (curve := _word(test, _CURVE[0]) or _word(test, _CURVE[1])):
        raise InputError("its group names no curve")
    if kind == "SigGen" and not ("d" in test and "k" in test):  # the signature can only be verified
        kind, test = "SigVer", ChainMap({"testpassed": True}, test)
    names = {key: _SPELLINGS.get(key, key) for key in KINDS[kind].lower().split()}
    if kind == "CDH":
        names = _agreement(test)
    # SP 800-106 hashes a string of bits that is not whole bytes, which hashlib cannot.
    if not names or _word(test, "conformance") == "sp800-106":
        return Case(curve, "", {}, kind=LEFT_OUT)
    if missing := [name for name in names.values() if name not in test]:
        raise InputError(
            f"there is no `{missing[0]}`. A prompt needs its expected results: give both files"
        )
    message, digest = b"", ""
    if names.pop("msg", None):
        message = _bytes(test, "message")
        is_digest = "true" in (_word(test, "componenttest"), _word(test, "component"))
        if not is_digest and not (digest := _word(test, "hashalg")):
            raise InputError("its group names no hashAlg")
    numbers = {key: _number(test, name) for key, name in names.items()}
    return Case(curve, digest, numbers, message, kind)


def _agreement(test: Test) -> dict[str, str]:
    """ACVP's name for each field of CDH; empty unless a private key and its secret are there."""
    uses = _SCHEMES.get(_word(test, "scheme"))
    if not uses or _word(test, "testpassed") == "false" or "hashz" in test:
        return {}
    iut, server = uses[::-1] if _word(test, "kasrole") == "responder" else uses
    if f"{iut}privateiut" not in test:
        return {}
    return {
        **{f"qcavs{c}": f"{server}publicserver{c}" for c in "xy"},
        **{f"qiut{c}": f"{iut}publiciut{c}" for c in "xy"},
        "diut": f"{iut}privateiut",
        "ziut": "z",
        # Without its verdict, the secret of a validation test may be one that is wrong on purpose.
        **({"result": "testpassed"} if _word(test, "testtype") == "val" else {}),
    }


def _word(values: Test, key: str) -> str:
    value = values.get(key, "")
    return str(value).strip().lower() if isinstance(value, str | int) else ""


def _number(test: Test, key: str) -> int:
    if key != "testpassed":
        return int(_digits(test, key) or "0", 16)
    if _word(test, key) not in ("true", "false"):
        raise InputError("testPassed must be true or false")
    return _word(test, key) == "true"


def _bytes(test: Test, key: str) -> bytes:
    if len(digits := _digits(test, key)) % 2:
        raise InputError(f"the {key} has an odd number of digits")
    return bytes.fromhex(digits)


def _digits(test: Test, key: str) -> str:
    if not isinstance(test[key], str) or not re.fullmatch("[0-9a-fA-F]*", test[key]):
        raise InputError(f"{key} is not a string of hexadecimal digits")
    return str(test[key])
