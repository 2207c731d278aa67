"""Parameter files in TOML."""

import re
import tomllib
from collections.abc import Sequence
from typing import Any

from ..errors import InputError, unknown
from .draft import CurveDraft, Draft, unsupported
from .polynomial import parse_polynomial
from .prefix import prefix_from_name
from .text import parse_integer, plain, quoted

FORMAT = 1
_MAX_DOTS = 200  # on a line: tomllib's memory is quadratic in the depth of a dotted key
_KEYS = {
    "": ("format", "name", "description", "aliases", "field", "curve", "choices"),
    "field": ("polynomial", "characteristic"),
    "curve": ("a", "b", "order", "cofactor", "gx", "gy"),
}


def parse_toml(text: str) -> Draft:
    top = _load(text)
    if (version := parse_integer(top.get("format", FORMAT), "format")) != FORMAT:
        raise InputError(f"format {quoted(version)} is unknown; this release reads format {FORMAT}")
    top = _table(top, "", required=["field"])
    field = _table(top["field"], "field", required=["polynomial"])
    if (characteristic := field.get("characteristic", 2)) not in (2, "2"):
        raise unsupported(f"the characteristic is {quoted(characteristic)}")

    curve = None
    if "curve" in top:
        given = _table(top["curve"], "curve", required=["a", "b"])
        numbers = {key: parse_integer(value, key) for key, value in given.items()}
        curve = CurveDraft(**numbers)
    if not isinstance(aliases := top.get("aliases", []), list):
        raise InputError("aliases must be a list of names")
    description = _text(top.get("description", ""), "description")
    return Draft(
        modulus=parse_polynomial(_polynomial_text(field["polynomial"], text)),
        curve=curve,
        name=prefix_from_name(_text(top["name"], "name")) if "name" in top else "",
        description="".join(c if c.isprintable() else " " for c in description),
        aliases=tuple(_text(alias, "an alias") for alias in aliases),
        choices={k: _text(v, k) for k, v in _table(top.get("choices", {}), "choices").items()},
    )


def _load(text: str) -> dict[str, Any]:
    try:
        if any(line.count(".") > _MAX_DOTS for line in text.split("\n")):
            raise RecursionError
        return tomllib.loads(text)
    except RecursionError:
        raise InputError("the file is nested too deeply") from None
    except ValueError as error:
        raise InputError(f"not valid TOML, PEM or DER: {error}") from None


def _table(value: object, name: str, required: Sequence[str] = ()) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f"{name} must be a table, headed [{name}]")
    table = {plain(key): item for key, item in value.items()}
    where = f"[{name}]" if name else "the file"
    if len(table) < len(value):
        raise InputError(f"{where} gives one key twice, in different letter case")
    for key in table:
        if key not in _KEYS.get(name, [key]):
            if homes := [home for home, keys in _KEYS.items() if key in keys]:
                home = f"under [{homes[0]}]" if homes[0] else "above the first table"
                raise InputError(f"the key {key!r} belongs {home}")
            raise unknown(f"[{name}] key" if name else "key", key[:80], _KEYS[name])
    if missing := [key for key in required if key not in table]:
        raise InputError(f"{where} lacks {' and '.join(map(repr, missing))}")
    return table


def _text(value: object, what: str) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, int) and value.bit_length() <= 64:
        return str(value).lower()
    raise InputError(f"{what} must be text, a small integer or a Boolean")


def _polynomial_text(value: object, source: str) -> str:
    if isinstance(value, list):
        return ",".join(_text(exponent, "an exponent") for exponent in value)
    # Unquoted, 0x11b is a polynomial but 283 may be a degree; only the source tells them apart.
    if isinstance(value, int) and re.search(
        r"(?im)^[^#\n]*polynomial\W?[ \t]*=[ \t]*0[xb]", source
    ):
        return hex(value)
    return _text(value, "polynomial")
