"""Reads EC parameters as `openssl ecparam -text` prints them, alone or with a key."""

import re

from ..algebra import gf2
from ..errors import InputError
from .catalogue import find_named, unknown_name
from .draft import CurveDraft, Draft, point_of, unsupported
from .modulus import check_degree
from .text import parse_integer, plain, quoted

# "label: value", but not a line of bytes such as "ab:cd".
_ENTRY = re.compile(r"(?![0-9a-f]{2}:)([a-z][a-z0-9 -]*)(?:\([a-z]+\))?:(.*)")


def is_openssl_text(text: str) -> bool:
    return bool(re.search(r"(?im)^[ \t]*(ASN1 OID|Field Type):", text))


def parse_openssl_text(text: str) -> Draft:
    entries = _entries(text)
    if oid := entries.get("asn1 oid"):
        if named := find_named(oid):
            return named
        raise unknown_name(oid)
    if entries.get("field type") != "characteristic-two-field":
        raise unsupported("the curve is not over a binary field")
    if missing := [k for k in ("polynomial", "a", "b", "generator", "order") if k not in entries]:
        raise InputError(f"OpenSSL's text lacks {missing[0]!r}")

    def number(label: str) -> int:  # a small one is printed as "2 (0x2)"
        small = re.fullmatch(r"([0-9]+) \(0x[0-9a-f]+\)", entries[label])
        return parse_integer(small[1] if small else f"0x{entries[label]}", label)

    modulus, point = number("polynomial"), number("generator")
    m = check_degree(gf2.degree(modulus))
    basis = {3: "tpbasis", 5: "ppbasis"}.get(modulus.bit_count())
    if entries.get("basis type", basis) != basis:
        raise InputError(f"the basis type {quoted(entries['basis type'])} is not the polynomial's")
    generator = point_of(point.to_bytes((point.bit_length() + 7) // 8), m)
    cofactor = number("cofactor") if "cofactor" in entries else None
    curve = CurveDraft(number("a"), number("b"), number("order"), cofactor, *generator)
    return Draft(modulus, curve)


def _entries(text: str) -> dict[str, str]:
    lines: dict[str, list[str]] = {}
    below: list[str] = []
    for line in map(plain, text.split("\n")):
        if not (match := _ENTRY.fullmatch(line)):
            if re.fullmatch("[0-9a-f: ]+", line):
                below.append(line)
        elif (label := match[1].strip()) in lines and label in ("asn1 oid", "field type"):
            raise InputError("OpenSSL's text gives more than one curve; keep only one")
        else:
            below = lines[label] = [match[2]]
    return {label: "".join(parts).strip() for label, parts in lines.items()}
