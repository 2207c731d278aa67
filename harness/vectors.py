"""Known-answer files in the format of NIST's CAVP: key pairs and public-key validation."""

import codecs
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from fieldsmith.generator.errors import InputError
from fieldsmith.generator.spec import read_spec
from fieldsmith.generator.spec.model import Spec
from fieldsmith.harness.calls import Suite
from fieldsmith.harness.curve_cases import expect_decoding
from fieldsmith.harness.oracle import Group

SIZE_LIMIT = 16 << 20
_KINDS = ({"d", "qx", "qy"}, {"qx", "qy", "result"})
_COUNTERS = {"n", "count"}
_NIST_NAME = re.compile(r"[kb]-\d+|sect\d+[kr]\d")


@dataclass(frozen=True)
class Case:
    curve: str
    x: int
    y: int
    valid: bool
    private_key: int | None


@dataclass(frozen=True)
class VectorFile:
    name: str
    cases: tuple[Case, ...] | None  # None for a kind of file that is not supported

    def suite(self, spec: Spec) -> Suite:
        suite = Suite("outsiders", self.name)
        if self.cases is None:
            suite.note = "not a kind of file that is supported: only KeyPair and PKV files are"
            return suite
        names = {name for name in {case.curve for case in self.cases} if _names(name, spec)}
        if not names:
            suite.note = f"the file has no case for {spec.name}"
        for case in self.cases:
            if case.curve in names:
                _expect(suite, Group(spec), case)
        return suite


def read_vectors(path: Path) -> VectorFile:
    fields = _fields(path)
    keys = {key for _, _, key, _ in fields}
    if not any(keys <= kind for kind in _KINDS):
        return VectorFile(path.name, None)
    kind = _KINDS["result" in keys]
    cases = []
    for start in range(0, len(fields), len(kind)):
        record = fields[start : start + len(kind)]
        line, curve, *_ = record[0]
        if missing := kind - {key for _, section, key, _ in record if section == curve}:
            raise InputError(f"{path}, line {line}: this case has no {min(missing).capitalize()}")
        if not curve:
            raise InputError(f"{path}, line {line}: no heading such as [K-283] names the curve")
        values = {key: _value(key, text, f"{path}, line {at}") for at, _, key, text in record}
        valid = bool(values.get("result", True))
        cases.append(Case(curve, values["qx"], values["qy"], valid, values.get("d")))
    return VectorFile(path.name, tuple(cases))


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(SIZE_LIMIT + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > SIZE_LIMIT:
        raise InputError(f"{path} is larger than {SIZE_LIMIT >> 20} MiB")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", errors="replace")
    if b"\0" in data[:2]:
        return data.decode("utf-16-le" if data[0] else "utf-16-be", errors="replace")
    return data.decode("utf-8-sig", errors="replace")


def _fields(path: Path) -> list[tuple[int, str, str, str]]:
    """The line number, curve, key and value of each `key = value`."""
    fields, curve, stray = [], "", 0
    for number, raw in enumerate(_text(path).splitlines(), 1):
        line = raw.partition("#")[0].strip().strip("\x1a").lower()
        key, equals, value = (part.strip() for part in line.partition("="))
        if line.startswith("[") and line.endswith("]"):
            heading = line[1:-1].split(",")[0].strip()
            curve = curve if " " in heading else heading  # a sentence names a method
        elif equals and key not in _COUNTERS:
            fields.append((number, curve, key, value))
        elif line and not equals:
            stray = stray or number
    if not fields:
        raise InputError(f"{path} holds no test vectors")
    # Other kinds of file have other lines, such as PEM blocks.
    if stray and {key for _, _, key, _ in fields} <= set.union(*_KINDS):
        raise InputError(f"{path}, line {stray}: expected `name = value` or a [heading]")
    return fields


def _value(key: str, text: str, where: str) -> int:
    if key == "result":
        if not re.match(r"(p|pass|f|fail)\b", text):
            raise InputError(f"{where}: the result must be P or F, not {text[:40]!r}")
        return text[0] == "p"
    if not re.fullmatch(r"(0x)?[0-9a-f]+", text):
        raise InputError(f"{where}: {text[:40]!r} is not a hexadecimal number")
    return int(text, 16)


def _names(heading: str, spec: Spec) -> bool:
    """A standard name goes by the parameters, so it also finds a curve read from a file."""
    if _NIST_NAME.fullmatch(heading) and str(spec.field.degree) in heading:
        with suppress(InputError):
            named = read_spec(heading)
            return (named.field, named.curve) == (spec.field, spec.curve)
    return spec.curve is not None and heading in map(str.lower, (spec.name, *spec.aliases))


def _expect(suite: Suite, g: Group, case: Case) -> None:
    # A coordinate that is too wide makes an encoding that is too long: it is never cut.
    size = max(g.field.size, (max(case.x, case.y).bit_length() + 7) // 8)
    data = b"\4" + case.x.to_bytes(size) + case.y.to_bytes(size)
    if size > g.field.size and case.valid:
        raise InputError(f"{suite.name}: Qx = {case.x:x} or its Qy is too wide for {case.curve}")
    expect_decoding(suite, g, data[: 2 * g.point_bytes], (case.x, case.y) if case.valid else None)
    if case.private_key is not None:
        d = g.scalars(case.private_key % g.curve.order)
        suite.expect("point_mul_base", d, gives=data)
        suite.expect("point_mul", d, g.padded(g.generator), gives=data)
        suite.expect("point_mul_vartime", d, g.padded(g.generator), gives=data)
