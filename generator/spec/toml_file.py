"""Reads fieldsmith's own parameter files, which are TOML."""

import re
import tomllib
from collections.abc import Callable, Sequence
from typing import Any

from ..algebra import gf2
from ..errors import InputError, may_be_key, unknown
from .binomial import check_prime, extension_of
from .draft import CurveDraft, Draft, NormalDraft
from .expression import parse_expression, parse_number, typed
from .model import ExtensionField
from .modulus import check_degree
from .notation import binary_degree, is_ring, parse_field, split_basis
from .polynomial import parse_polynomial
from .prefix import prefix_from_name
from .text import parse_count, parse_integer, plain, quoted
from .tower import element_of, index_of_number, split_steps

FORMAT = 1
_MAX_DOTS = 200  # on a line: tomllib's memory is quadratic in the depth of a dotted key
_MAX_DOTS_IN_ALL = 5000
_KEYS = {
    "": ("format", "name", "description", "aliases", "field", "curve", "choices", "kernels"),
    "field": ("polynomial", "characteristic", "basis", "degree", "type", "beta"),
    "curve": ("a", "b", "order", "cofactor", "gx", "gy"),
}
UsualModulus = Callable[[int, NormalDraft], int]


def parse_toml(text: str, usual: UsualModulus | None = None) -> Draft:
    """Parses a file. `usual` supplies the polynomial for a normal basis that names none."""
    top = _load(text)
    if (version := parse_integer(top.get("format", FORMAT), "format")) != FORMAT:
        raise InputError(f"format {quoted(version)} is unknown; this release reads format {FORMAT}")
    top = _table(top, "", required=["field"])
    field = _table(top["field"], "field")
    normal = _normal(field)
    draft, variable = _field(field, normal, text, usual)
    modulus, extension = draft.modulus, draft.extension

    curve = None
    if "curve" in top:
        given = _table(top["curve"], "curve", required=["a", "b"])
        numbers = {
            key: parse_integer(value, key)
            if key in ("order", "cofactor") or modulus
            else _element(value, key, extension, variable)
            if extension
            else _in_binary_tower(value, key, draft)
            for key, value in given.items()
        }
        if normal:  # where the field's one is all ones
            for key in ("a", "b", "gx", "gy"):
                if numbers.get(key) == 1:
                    numbers[key] = _normal_one(given[key], key, gf2.degree(modulus), text)
        curve = CurveDraft(**numbers)
    if not isinstance(aliases := top.get("aliases", []), list):
        raise InputError("aliases must be a list of names")
    description = _text(top.get("description", ""), "description")
    return Draft(
        modulus=modulus,
        extension=extension,
        tower=draft.tower,
        normal=normal,
        curve=curve,
        name=prefix_from_name(_text(top["name"], "name")) if "name" in top else "",
        description="".join(c if c.isprintable() else " " for c in description),
        aliases=tuple(_text(alias, "an alias") for alias in aliases),
        choices={
            k: _text(v, quoted(k)) for k, v in _table(top.get("choices", {}), "choices").items()
        },
        kernels=_kernels(top.get("kernels", {})),
    )


def _field(
    field: dict[str, Any], normal: NormalDraft | None, source: str, usual: UsualModulus | None
) -> tuple[Draft, str]:
    """Reads the [field] table. Returns the draft, and the variable of its polynomial."""
    p = check_prime(_number(field.get("characteristic", 2), "the characteristic"))
    written, variable = field.get("polynomial", "x"), ""
    if isinstance(written, str) and is_ring(written) and (ring := parse_field(written)):
        draft, own = ring[0], ring[0].field.characteristic
        if "characteristic" in field and own != p:
            raise InputError(f"the characteristic is {p}, but the polynomial's ring has {own}")
        if ring[1]:
            raise InputError("a file must give every polynomial of a tower, from GF(p) on")
        variable = next((letter for letter, _ in split_steps(typed(written))), "x")
    elif p == 2:
        return Draft(_modulus(field, normal, source, usual)), ""
    elif isinstance(written, str):
        terms, variable = parse_expression(written, "the polynomial")
        draft = Draft(extension=extension_of(p, terms, variable))
    else:
        raise InputError('for an odd characteristic, the polynomial is text, such as "x^7 - 2"')
    if normal and not draft.modulus:
        raise InputError("a normal basis needs characteristic 2, and no tower")
    m = parse_count(field.get("degree", draft.field.degree), "degree")
    if m != draft.field.degree and "polynomial" not in field:
        raise _lacks_polynomial(p, m)
    if m != draft.field.degree:
        raise InputError(f"the degree is {quoted(m)}, but the polynomial's is {draft.field.degree}")
    return draft, variable


def _kernels(table: object) -> dict[str, str]:
    """Reads the [kernels] table. Its names go into C, so they keep their letter case."""
    if not isinstance(table, dict):
        raise InputError("kernels must be a table, headed [kernels]")
    return {name: _text(text, f"the kernel {quoted(name)}") for name, text in table.items()}


def _normal(field: dict[str, Any]) -> NormalDraft | None:
    basis = _text(field.get("basis", "polynomial"), "basis")
    if plain(basis) == "polynomial":
        if stray := [key for key in ("type", "beta") if key in field]:
            raise InputError(f'the key {stray[0]!r} needs basis = "normal"')
        return None
    rest, normal = split_basis(basis)
    if rest or not normal:
        raise unknown("basis", basis, ["polynomial", "normal"])
    kind = parse_count(field["type"], "type") if "type" in field else None
    beta = parse_integer(field["beta"], "beta") if "beta" in field else None
    if len({kind, normal.type} - {None}) > 1:
        raise InputError("`basis` and `type` give different types")
    return NormalDraft(normal.type if kind is None else kind, beta, normal.optimal)


def _modulus(
    field: dict[str, Any], normal: NormalDraft | None, source: str, usual: UsualModulus | None
) -> int:
    degree = check_degree(parse_count(field["degree"], "degree")) if "degree" in field else None
    if normal and usual and "polynomial" not in field:
        if degree is None:
            raise InputError("[field] lacks 'degree'")
        return usual(degree, normal)
    if degree and "polynomial" not in field:
        raise InputError("'degree' alone needs basis = \"normal\"; else give `polynomial`")
    _table(field, "field", required=["polynomial"])
    if m := binary_degree(text := _polynomial_text(field["polynomial"], source)):
        raise _lacks_polynomial(2, m)
    return parse_polynomial(text, degree)


def _lacks_polynomial(p: int, m: int) -> InputError:
    command = f"fieldsmith show 'GF({p}^{quoted(m)})'"
    return InputError(f"a file must give the polynomial; `{command}` finds one")


def _normal_one(value: object, key: str, m: int, source: str) -> int:
    """Settles what 1 means in a normal basis, where the field's one is all ones.

    A plain 1 is the field's one. The last bit alone must be written with all its leading zeros.
    """
    one, width = (1 << m) - 1, max(2, -(-m // 4))
    text = plain(value) if isinstance(value, str) else "0x1" if _has_base(key, source) else "1"
    if text == "1":
        return one
    if len(re.sub("^0[xo]|[ :_]", "", text)) >= width:
        return 1
    raise InputError(
        f"{key} is ambiguous in a normal basis: for the field's one, which is all ones, write "
        f'{key} = 1; for the last bit alone, write {key} = "0x{1:0{width}x}"'
    )


def _has_base(key: str, source: str) -> bool:
    """Whether an unquoted integer has 0x, 0o or 0b, which only the source shows."""
    return bool(re.search(rf"(?im)^[^#\n]*\b{key}\W?[ \t]*=[ \t]*0[xob]", source))


def _load(text: str) -> dict[str, Any]:
    dots = [line.count(".") for line in text.split("\n") if not line.lstrip().startswith("#")]
    if max(dots, default=0) > _MAX_DOTS or sum(dots) > _MAX_DOTS_IN_ALL:
        raise InputError(
            f"the file is nested too deeply: the limit is {_MAX_DOTS} dots on a line, "
            f"and {_MAX_DOTS_IN_ALL} in all"
        )
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise InputError("the file is nested too deeply") from None
    except ValueError as error:
        hint = ""
        if str(error).startswith(("Invalid value", "Expected newline", "Unescaped")):
            hint = "; put text in single quotes, as in polynomial = 'z^7 + z + 1'"
        cause = "it may be a private key" if may_be_key(str(error)) else error
        raise InputError(f"not valid TOML, JSON, PEM or DER: {cause}{hint}") from None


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
            raise unknown(f"[{name}] key" if name else "key", key, _KEYS[name])
    if missing := [key for key in required if key not in table]:
        raise InputError(f"{where} lacks {' and '.join(map(repr, missing))}")
    return table


def _text(value: object, what: str) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, int) and value.bit_length() <= 64:
        return str(value).lower()
    raise InputError(f"{what} must be text, a small integer or a Boolean")


def _number(value: object, what: str) -> int:
    if isinstance(value, str):
        return parse_number(value, what)
    if type(value) is not int:
        raise InputError(f"{what} must be an integer; found {quoted(value)}")
    return value


def _in_binary_tower(value: object, key: str, draft: Draft) -> int:
    assert draft.tower
    if isinstance(value, str):
        return element_of(draft.tower, value, key)
    return index_of_number(draft.tower, parse_integer(value, key), key)


def _element(value: object, key: str, field: ExtensionField, variable: str) -> int:
    if isinstance(value, str) and field.tower and len(field.tower.steps) > 1:
        return field.ring.numbered(element_of(field.tower, value, key))
    if isinstance(value, list):
        listed = enumerate(value[: field.degree + 1])  # one too many is enough to refuse it by
        terms = {i: _number(c, f"a coefficient of {key}") for i, c in listed}
    elif isinstance(value, str):
        terms, used = parse_expression(value, key)
        if used not in ("", variable):
            raise InputError(f"{key} is in {used}, but the field's polynomial is in {variable}")
    else:
        terms = {0: _number(value, key)}
    p, m = field.characteristic, field.degree
    if max(terms, default=0) >= m or any(abs(c) >= p for c in terms.values()):
        raise InputError(
            f"{key} is not in the field: give an integer, a polynomial of degree below {m}, or a "
            f"list of coefficients with the constant term first, each between -{p} and {p}"
        )
    return field.ring.element(terms.get(i, 0) for i in range(m))


def _polynomial_text(value: object, source: str) -> str:
    if isinstance(value, list):
        text = ",".join(_text(exponent, "an exponent") for exponent in value)
        return f"{text},0" if text.isdecimal() else text  # which alone would be a bare number
    if isinstance(value, int) and _has_base("polynomial", source):  # 283 may be a degree
        return hex(value)
    return _text(value, "polynomial")
