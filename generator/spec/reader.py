"""From a SPEC argument to a checked spec."""

import os
import re
from dataclasses import astuple, replace
from pathlib import Path

from ..algebra import gf2
from ..errors import InputError
from .binomial import checked_extension
from .catalogue import find_named, named_specs, unknown_name
from .curve import checked_curve, weaknesses
from .draft import CurveDraft, Draft
from .model import BinaryField, Curve, ExtensionField, Spec
from .modulus import checked_field
from .notation import parse_field
from .odd_curve import caveats, checked_odd_curve
from .polynomial import parse_polynomial
from .prefix import default_prefix
from .text import decode, plain, read_file
from .toml_file import parse_toml

MAX_FILE_BYTES = 256 * 1024
_PATH = re.compile(r"(?i)\.(toml|pem|der|crt|cer|key|pub|txt|json)$|^[.~]*/|^[\w.-]+/[\w./-]*$")
_NAME = re.compile(r"[a-z][\w /-]*|[a-z]{3}[\w -]*\^[0-9]+|[0-9]+(\.[0-9]+)+|")


def read_spec(argument: str | os.PathLike[str]) -> Spec:
    """A name, a polynomial, a field or a file. A name wins over a file of the same name."""
    if not isinstance(argument, str):
        return _from_file(Path(argument))
    if named := find_named(argument):
        return _checked(named, named.aliases[0])
    if not (is_file := os.path.isfile(argument)) and (field := parse_field(argument)):
        draft, note = field
        return replace(_checked(draft), warnings=(note,) if note else ())
    if is_file or _PATH.search(argument):
        return _from_file(Path(argument))
    if _NAME.fullmatch(plain(argument)):
        raise unknown_name(argument)
    return _checked(Draft(parse_polynomial(argument)))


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
    field: BinaryField | ExtensionField
    curve: Curve | None = None
    warnings: tuple[str, ...] = ()
    if draft.extension:
        field = checked_extension(draft.extension)
        if draft.curve:
            curve = checked_odd_curve(field, draft.curve)
            warnings = tuple(caveats(field, curve))
    else:
        field = checked_field(draft.modulus)
        if draft.curve:
            curve = checked_curve(field, draft.curve)
            warnings = tuple(weaknesses(field, curve))
    spec = Spec(
        name=draft.name or default_prefix(field, curve),
        field=field,
        curve=curve,
        choices=dict(draft.choices),
        argument=argument or (field.text if draft.extension else gf2.to_text(draft.modulus)),
        warnings=warnings,
        description=draft.description,
    )
    return _recognised(spec, draft)


def _recognised(spec: Spec, draft: Draft) -> Spec:
    """Standard names follow from the parameters: an edited copy of a named spec has lost them."""
    for named in named_specs():
        if named.field != spec.field:
            continue
        if not named.curve and not spec.curve:
            return replace(spec, aliases=named.aliases)
        if named.curve and spec.curve and astuple(named.curve)[:2] == astuple(spec.curve)[:2]:
            title = named.aliases[0]
            if named.curve != CurveDraft(*astuple(spec.curve)[:6]):
                note = f"this is the curve of {title} with another generator, so keys will differ"
                return replace(spec, warnings=(*spec.warnings, note))
            spec = replace(spec, name=draft.name or named.name, aliases=named.aliases)
            # Any file that says no more than the name does gives the same output as the name.
            is_plain = spec.name == named.name and not spec.choices
            return (
                replace(spec, argument=title, description=named.description) if is_plain else spec
            )
    return spec
