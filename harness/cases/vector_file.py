"""Reads a known-answer file in the format of NIST's CAVP."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from fieldsmith.generator.errors import InputError
from fieldsmith.generator.spec.files import read_file
from fieldsmith.generator.spec.text import decode

SIZE_LIMIT, LINE_LIMIT = 16 << 20, 500_000
# Each kind's fields, as NIST spells them. A file is of the first kind that has all of its fields.
KINDS = {
    "KeyPair": "d Qx Qy",
    "PKV": "Qx Qy Result",
    "SigGen": "Msg d Qx Qy k R S",
    "SigVer": "Msg Qx Qy R S Result",
    "CDH": "QCAVSx QCAVSy dIUT QIUTx QIUTy ZIUT",
}
_KEYS = {kind: {key.lower(): key for key in keys.split()} for kind, keys in KINDS.items()}
_COUNTERS = {"n", "count"}


class Case(NamedTuple):
    curve: str
    hash: str
    numbers: dict[str, int]  # by field, in lower case; a result is 1 or 0
    message: bytes = b""


@dataclass(frozen=True)
class VectorFile:
    name: str
    kind: str  # empty where it is not supported
    cases: tuple[Case, ...] = ()


class _Field(NamedTuple):
    line: int
    heading: tuple[str, str]  # the curve and the hash
    key: str
    text: str


def read_vectors(path: Path) -> VectorFile:
    return VectorFile(path.name, *read_file(path, SIZE_LIMIT, _parse))


def _parse(data: bytes) -> tuple[str, tuple[Case, ...]]:
    if (text := decode(data)).count("\n") > LINE_LIMIT:
        raise InputError(f"the file is longer than the limit of {LINE_LIMIT:,} lines")
    fields, stray = _fields(text)
    present = {field.key for field in fields}
    kind = next((kind for kind, keys in _KEYS.items() if present <= keys.keys()), "")
    if not kind:  # other kinds of file have other lines too, such as PEM blocks
        return "", ()
    if stray:
        raise InputError(f"line {stray}: expected `name = value` or a [heading]")
    keys, cases = _KEYS[kind], []
    for start in range(0, len(fields), len(keys)):
        record = fields[start : start + len(keys)]
        line, heading, *_ = record[0]
        if missing := keys.keys() - {field.key for field in record if field.heading == heading}:
            raise InputError(f"line {line}: this case has no {keys[min(missing)]}")
        if not heading[0]:
            raise InputError(f"line {line}: no heading such as [K-283] names the curve")
        numbers = {field.key: _number(field) for field in record if field.key != "msg"}
        message = next((_message(field) for field in record if field.key == "msg"), b"")
        cases.append(Case(*heading, numbers, message))
    return kind, tuple(cases)


def _fields(text: str) -> tuple[list[_Field], int]:
    """Each `key = value`, and the first line that is not understood, or 0."""
    fields, heading, stray = [], ("", ""), 0
    for number, raw in enumerate(text.split("\n"), 1):
        line = raw.partition("#")[0].strip().lower()
        key, equals, value = (part.strip() for part in line.partition("="))
        if line.startswith("[") and line.endswith("]"):
            curve, _, digest = (part.strip() for part in line[1:-1].partition(","))
            heading = heading if " " in curve else (curve, digest)  # a sentence names a method
        elif equals and key not in _COUNTERS:
            fields.append(_Field(number, heading, key, value))
        elif line and not equals:
            stray = stray or number
    if not fields:
        raise InputError("the file holds no test vectors")
    return fields, stray


def _number(field: _Field) -> int:
    if field.key != "result":
        return int(_digits(field), 16)
    if not re.match(r"(p|pass|f|fail)\b", field.text):
        raise InputError(f"line {field.line}: the result must be P or F")
    return field.text[0] == "p"


def _message(field: _Field) -> bytes:
    if len(digits := field.text and _digits(field)) % 2:
        raise InputError(f"line {field.line}: the message has an odd number of digits")
    return bytes.fromhex(digits)


def _digits(field: _Field) -> str:
    digits = re.sub(r"^0x|[\s:]", "", field.text)
    if not re.fullmatch("[0-9a-f]+", digits):
        raise InputError(f"line {field.line}: {field.key} is not a hexadecimal number")
    return digits
