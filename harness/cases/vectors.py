"""Turns the cases of known-answer files into test suites for a curve."""

import hashlib
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from fieldsmith.generator.errors import InputError, quoted
from fieldsmith.generator.spec import read_spec
from fieldsmith.generator.spec.model import Spec
from fieldsmith.harness.cases.calls import Suite
from fieldsmith.harness.cases.curves import expect_decoding
from fieldsmith.harness.cases.vector_case import KINDS, LEFT_OUT, Case
from fieldsmith.harness.cases.vector_file import VectorFile
from fieldsmith.harness.evidence.checks import Check
from fieldsmith.harness.oracle import Group, group_of

_CURVES_LISTED = 20
_NIST_NAME = re.compile(r"[kb]-\d+|sect\d+[kr]\d")


def without_keys(check: Check, files: Sequence[VectorFile], spec: Spec) -> Check:
    """Hides all values but public points in a failure, as a user's file may hold real keys."""
    if check.name not in (file.name for file in files):
        return check
    point = f"04[0-9a-f]{{{4 * spec.field.byte_length}}}"
    value = re.compile(f"(?m): (?!{point}$)[0-9a-f]+$")
    return replace(check, detail=value.sub(": not shown", check.detail))


def check_used(files: Sequence[VectorFile], specs: Sequence[Spec]) -> None:
    """Refuses a file that checks nothing, so that it is not thought to have passed."""
    for file in files:
        if not file.kind:
            raise InputError(
                f"{file.name} is not a kind of file that --vectors reads; those are NIST's "
                f"{', '.join(KINDS)}, and ACVP's JSON for ECDSA, KAS-ECC's CDH-Component and "
                "KAS-ECC-SSC"
            )
        kinds = {case.kind for spec in specs for case in _cases(file, spec)}
        if kinds == {LEFT_OUT}:
            raise InputError(
                f"{file.name} has no case that can be run. Randomised hashing is left out, and so "
                "is an agreement that is not one Diffie-Hellman with its private key and its "
                "secret; internalProjection.json has those"
            )
        if not kinds:
            curves = sorted({case.curve for case in file.cases})[:_CURVES_LISTED]
            raise InputError(
                f"{file.name} has no case for {' or '.join(spec.name for spec in specs)}. Cases "
                f"are read for binary curves, and its own are for {', '.join(map(quoted, curves))}"
            )


def _cases(file: VectorFile, spec: Spec) -> list[Case]:
    names = {name for name in {case.curve for case in file.cases} if _names(name, spec)}
    return [case for case in file.cases if case.curve in names and spec.field.characteristic == 2]


def vector_suite(file: VectorFile, spec: Spec) -> Suite:
    suite, own = Suite("outsiders", file.name), _cases(file, spec)
    cases = [case for case in own if case.kind != LEFT_OUT]
    suite.note = f"{len(cases)} cases" if cases else f"the file has no case for {spec.name}"
    if left_out := len(own) - len(cases):
        suite.note = f"{len(cases)} cases, and {left_out} left out"
    if not cases:
        return suite
    # A component test gives digests. Nothing else in a CAVP file tells it from the others.
    hashed = "msg" in KINDS.get(file.kind, "").lower() and all(
        len(case.message) == len(_digest(case)) for case in cases
    )
    for case in cases:
        digest = case.message if hashed or not case.hash else _digest(case)
        try:
            _CALLS[case.kind or file.kind](suite, group_of(spec), case.numbers, digest)
        except OverflowError:
            raise InputError(f"{file.name}: a number is too wide for {case.curve}") from None
    return suite


def _digest(case: Case) -> bytes:
    name = re.sub("^sha2?[-_]?(?=1$|224|256|384|512)", "sha", case.hash)
    if shake := re.fullmatch("shake[-_]?(128|256)", name):  # FIPS 186-5 takes twice the strength
        function = hashlib.shake_128 if shake[1] == "128" else hashlib.shake_256
        return function(case.message).digest(int(shake[1]) // 4)
    try:
        return hashlib.new(re.sub("[-/]", "_", name), case.message).digest()
    except (ValueError, TypeError):
        heading = f"[{case.curve},{case.hash}]"
        raise InputError(
            f"{quoted(heading)} names no known hash, as [K-283,SHA-256] does"
        ) from None


def _names(heading: str, spec: Spec) -> bool:
    """Whether a heading names this curve. NIST's names match by parameters, so files do too."""
    if _NIST_NAME.fullmatch(heading) and str(spec.field.degree) in heading:
        with suppress(InputError):
            named = read_spec(heading)
            return (named.field, named.curve) == (spec.field, spec.curve)
    return spec.curve is not None and heading in map(str.lower, (spec.name, *spec.aliases))


def _key(g: Group, x: int, y: int, valid: int = 1) -> bytes:
    """An uncompressed public key. An invalid one that is too wide stays too long."""
    size = g.field.size if valid else max(g.field.size, (max(x, y).bit_length() + 7) // 8)
    return (b"\4" + x.to_bytes(size) + y.to_bytes(size))[: 2 * g.point_bytes]


def _validation(suite: Suite, g: Group, v: dict[str, int], digest: bytes) -> None:
    point = g.field.read(v["qx"]), g.field.read(v["qy"])
    expect_decoding(suite, g, _key(g, *point, v["result"]), point if v["result"] else None)


def _key_pair(suite: Suite, g: Group, v: dict[str, int], digest: bytes) -> None:
    _validation(suite, g, v | {"result": 1}, digest)
    d, key = g.scalars(v["d"] % g.curve.order), _key(g, v["qx"], v["qy"])
    suite.expect("public_key", d, gives=key, returns=len(key))
    suite.expect("point_mul", d, g.padded(g.generator), gives=key)
    suite.expect("point_mul_vartime", d, g.padded(g.generator), gives=key)


def _verification(suite: Suite, g: Group, v: dict[str, int], digest: bytes) -> None:
    limit, valid = 256**g.curve.scalar_bytes - 1, v["result"]
    signature = g.scalars(*(v[part] if valid else min(v[part], limit) for part in "rs"))
    key = _key(g, v["qx"], v["qy"], valid)
    suite.expect("ecdsa_verify_vartime", signature, key, digest, returns=valid)


def _signing(suite: Suite, g: Group, v: dict[str, int], digest: bytes) -> None:
    d, key = g.scalars(v["d"]), _key(g, v["qx"], v["qy"])
    suite.expect("public_key", d, gives=key, returns=len(key))
    signature = g.scalars(v["r"], v["s"])
    suite.expect("ecdsa_sign_with_nonce", d, g.scalars(v["k"]), digest, gives=signature, returns=1)
    _verification(suite, g, v | {"result": 1}, digest)


def _agreement(suite: Suite, g: Group, v: dict[str, int], digest: bytes) -> None:
    d, key = g.scalars(v["diut"]), _key(g, v["qiutx"], v["qiuty"])
    suite.expect("public_key", d, gives=key, returns=len(key))
    peer, secret = _key(g, v["qcavsx"], v["qcavsy"]), v["ziut"].to_bytes(g.field.size)
    suite.expect("ecdh_cofactor", d, peer, gives=secret, returns=1)


_CALLS: dict[str, Callable[[Suite, Group, dict[str, int], bytes], None]] = {
    "KeyPair": _key_pair,
    "PKV": _validation,
    "SigGen": _signing,
    "SigVer": _verification,
    "CDH": _agreement,
}
