"""From a SPEC argument to a checked spec."""

import os
import re
from dataclasses import astuple, replace
from pathlib import Path

from ..algebra import gf2
from ..errors import InputError
from .catalogue import find_named, named_specs, unknown_name
from .curve import checked_curve, weaknesses
from .draft import CurveDraft, Draft
from .model import Spec
from .modulus import checked_field, sparsest
from .polynomial import parse_polynomial
from .prefix import default_prefix
from .text import decode, plain, read_file
from .toml_file import parse_toml

MAX_FILE_BYTES = 256 * 1024
_PATH = re.compile(r"(?i)\.(toml|pem|der|crt|cer|key|pub|txt|json)$|^[.~]*/|^[\w.-]+/[\w./-]*$")
_NAME = re.compile(r"[a-z][\w /-]*|[0-9]+(\.[0-9]+)+|")
_DEGREE_ALONE = re.compile(r"gf ?\( ?2 ?(?:\^|\*\*) ?\{?([0-9]{1,100})\}? ?\)")


def read_spec(argument: str | os.PathLike[str]) -> Spec:
    """A name, a polynomial, GF(2^m) or a file. A name wins over a file of the same name."""
    if not isinstance(argument, str):
        return _from_file(Path(argument))
    if named := find_named(argument):
        return _checked(named, named.aliases[0])
    if os.path.isfile(argument) or _PATH.search(argument):
        return _from_file(Path(argument))
    if _NAME.fullmatch(text := plain(argument)):
        raise unknown_name(argument)
    if not (match := _DEGREE_ALONE.fullmatch(text)):
        return _checked(Draft(parse_polynomial(argument)))
    spec = _checked(Draft(sparsest(int(match[1]))))
    note = f"no polynomial was given, so the least of the sparsest is used: {spec.argument}"
    return replace(spec, warnings=(note,))


def _from_file(path: Path) -> Spec:
    return read_file(path, MAX_FILE_BYTES, lambda data: _checked(_parse_file(data), path.name))


def _parse_file(data: bytes) -> Draft:
    from .der_file import parse_der, parse_pem  # slow to import

    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"the file is larger than the limit of {MAX_FILE_BYTES // 1024} KiB")
    if not (text := decode(data)).strip():
        raise InputError("the file is empty")
    if data[0] in (0x06, 0x30) and 0x06 in data:  # an OID, or a sequence that holds one
        return parse_der(data)
    return parse_pem(text) if re.search("(?m)^[^#\n]*-----BEGIN", text) else parse_toml(text)


def _checked(draft: Draft, argument: str = "") -> Spec:
    field = checked_field(draft.modulus)
    curve = checked_curve(field, draft.curve) if draft.curve else None
    spec = Spec(
        name=draft.name or default_prefix(field, curve),
        field=field,
        curve=curve,
        choices=dict(draft.choices),
        argument=argument or gf2.to_text(field.modulus),
        warnings=tuple(weaknesses(field, curve)) if curve else (),
        description=draft.description,
    )
    return _recognised(spec, draft)


def _recognised(spec: Spec, draft: Draft) -> Spec:
    """Standard names follow from the parameters: an edited copy of a named spec has lost them."""
    for named in named_specs():
        if named.modulus != spec.field.modulus:
            continue
        if not named.curve and not spec.curve:
            return replace(spec, aliases=named.aliases)
        if named.curve and spec.curve and astuple(named.curve)[:2] == astuple(spec.curve)[:2]:
            title = named.aliases[0]
            if named.curve != CurveDraft(*astuple(spec.curve)):
                note = f"this is the curve of {title} with another generator, so keys will differ"
                return replace(spec, warnings=(*spec.warnings, note))
            spec = replace(spec, name=draft.name or named.name, aliases=named.aliases)
            # Any file that says no more than the name does gives the same output as the name.
            is_plain = spec.name == named.name and not spec.choices
            return (
                replace(spec, argument=title, description=named.description) if is_plain else spec
            )
    return spec
