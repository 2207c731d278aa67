"""Reads known-answer files: the text of NIST's CAVP, and the JSON of its ACVP."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from fieldsmith.generator.errors import InputError
from fieldsmith.generator.spec.files import read_file
from fieldsmith.generator.spec.text import decode
from fieldsmith.harness.cases.vector_case import KINDS, Case
from fieldsmith.harness.cases.vector_json import VectorSet, cases_of, parse_sets

SIZE_LIMIT, LINE_LIMIT = 16 << 20, 500_000
ACVP = "ACVP"  # the kind of a file whose cases have their own
_JSON = re.compile(r"\s*(\[\s*)?\{")
# A file is of the first kind that has all of its fields.
_KEYS = {kind: {key.lower(): key for key in keys.split()} for kind, keys in KINDS.items()}
_COUNTERS = {"n", "count"}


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


def read_vector_files(paths: Sequence[Path]) -> list[VectorFile]:
    """Reads the files. An ACVP prompt and its expected results are joined into one."""
    contents = {path: read_file(path, SIZE_LIMIT, _parse) for path in paths}
    sets = {path: content for path, content in contents.items() if isinstance(content, list)}
    prompts = {path: [s for s in sets[path] if not s.is_answers] for path in sets}
    for path in sets:
        for answers in (s for s in sets[path] if s.is_answers):
            _join(path, answers, prompts)
    return [
        _acvp_file(path, prompts[path])
        if isinstance(content, list)
        else VectorFile(path.name, *content)
        for path, content in contents.items()
        if prompts.get(path) != []
    ]


def _join(path: Path, answers: VectorSet, prompts: dict[Path, list[VectorSet]]) -> None:
    found = [(p, i) for p in prompts for i, s in enumerate(prompts[p]) if answers.answers(s)]
    found = [(p, i) for p, i in found if p.parent == path.parent] or found
    if len(found) != 1:
        cause = "fit several prompts: give one" if found else "need their prompt: give both files"
        raise InputError(f"{path}: these expected results {cause}")
    [(home, i)] = found
    prompts[home][i] = prompts[home][i].with_answers(answers)


def _acvp_file(path: Path, sets: list[VectorSet]) -> VectorFile:
    try:
        cases = tuple(case for each in sets for case in cases_of(each))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    # NIST's files all have the same few names, and their folders tell them apart.
    return VectorFile(str(Path(path.parent.name, path.name)), ACVP if cases else "", cases)


def _parse(data: bytes) -> tuple[str, tuple[Case, ...]] | list[VectorSet]:
    text = decode(data)
    return parse_sets(text) if _JSON.match(text) else _parse_cavp(text)


def _parse_cavp(text: str) -> tuple[str, tuple[Case, ...]]:
    if text.count("\n") > LINE_LIMIT:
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
