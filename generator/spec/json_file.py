"""Reads binary curves from the JSON of the Standard Curve Database (J08nY/std-curves)."""

from difflib import get_close_matches
from typing import Any

from ..algebra import gf2
from ..algebra.normal import periods
from ..errors import InputError, unknown
from .catalogue import find_named, name_key
from .draft import CurveDraft, Draft, point_of, unsupported
from .files import load_json
from .modulus import modulus_of
from .normal import standard_modulus, x962_basis
from .prefix import prefix_from_name
from .text import parse_count, parse_integer, plain, quoted

_LISTED = 100  # names in a message
_OPTIONAL: dict[str, Any] = {"generator": dict, "order": str | int, "cofactor": str | int}
_KINDS: dict[type, str] = {dict: "an object", list: "a list", str: "text"}


def parse_json(text: str, pick: str = "") -> Draft:
    """Reads a file of one curve, or the curve named `pick` from a file of several."""
    top = load_json(text)
    is_category = isinstance(top, dict) and "curves" in top
    curves = _get(top, "curves", list) if is_category else top if isinstance(top, list) else [top]
    if pick:
        names = [_get(curve, "name", str) for curve in curves]
        picked = [c for c, n in zip(curves, names, strict=True) if name_key(n) == name_key(pick)]
        if not picked and (named := find_named(pick)):
            picked = [c for c, n in zip(curves, names, strict=True) if find_named(n) is named][:1]
        if not (curves := picked):
            raise unknown("curve", pick, names[:_LISTED])
    if len(curves) == 1:
        return _draft(curves[0])
    if not (binary := [_get(c, "name", str) for c in curves if _field_type(c) == "binary"]):
        raise unsupported("the file has no curve over a binary field")
    raise InputError(
        f"the file has {len(curves)} curves; choose one by adding #NAME to the file's name. "
        f"The binary ones are {', '.join(map(quoted, binary[:_LISTED]))}"
    )


def _draft(entry: object) -> Draft:
    if (kind := _field_type(entry)) != "binary":
        raise unsupported(
            f"the field's type is {quoted(kind)}, and only binary curves are read from JSON"
        )
    assert isinstance(entry, dict)
    # Other keys are for other readers; but a misspelt optional one would be derived in silence.
    for key, value in entry.items():
        missing = [k for k, kind in _OPTIONAL.items() if k not in entry and isinstance(value, kind)]
        if get_close_matches(key[:80].lower(), missing, cutoff=0.8):
            raise unknown("key", key, missing)
    if (form := plain(_get(entry, "form", str, "Weierstrass"))) != "weierstrass":
        raise InputError(f"the curve's form is {quoted(form)}, and only Weierstrass is read")
    field = entry["field"]
    modulus = _polynomial(_get(field, "poly", list))
    m, normal = gf2.degree(modulus), None
    if (degree := parse_count(field.get("degree", m), "degree")) != m:
        raise InputError(f"the degree is {quoted(degree)}, but the polynomial's is {m}")
    if (basis := plain(_get(field, "basis", str))) == "normal":
        normal = x962_basis(m)
        if modulus != periods(m, normal.type or 0).minimal_polynomial:
            raise InputError(
                f"`poly` is not the polynomial of the Gaussian normal basis of type {normal.type}; "
                "give a curve in another normal basis as TOML"
            )
        modulus = standard_modulus(m, normal)
    elif basis != "poly":
        raise unknown("basis", basis, ["poly", "normal"])

    a, b = (_element(_get(entry, "params", dict), key) for key in "ab")
    order, cofactor = (
        None if entry.get(key) is None else parse_integer(entry[key], key)
        for key in ("order", "cofactor")
    )
    generator = _generator(_get(entry, "generator", dict, {}), m)
    name = _get(entry, "name", str, "")
    return Draft(
        modulus,
        CurveDraft(a, b, order, cofactor, *generator),
        name=prefix_from_name(name) if name and not find_named(name) else "",
        normal=normal,
    )


def _generator(point: dict[str, Any], m: int) -> tuple[int | None, ...]:
    if not point:
        return ()
    x = _element(point, "x")
    if _get(point, "y", dict).get("raw") == "":  # x then holds a whole compressed point
        return point_of(x.to_bytes((x.bit_length() + 7) // 8), m)
    return x, _element(point, "y")


def _element(parent: dict[str, Any], key: str) -> int:
    if "raw" in (element := _get(parent, key, dict)):
        return parse_integer(element["raw"], key)
    raise InputError(f"{key} lacks 'raw'")


def _polynomial(terms: list[Any]) -> int:
    powers = []
    for term in terms:
        power, coefficient = (parse_count(_get(term, k, object), k) for k in ("power", "coeff"))
        if coefficient > 1:
            raise InputError(
                f"a coefficient of a binary field's polynomial is {quoted(coefficient)}"
            )
        powers += [power] * coefficient
    return modulus_of(powers)


def _field_type(entry: object) -> str:
    return plain(_get(_get(entry, "field", dict), "type", str))


def _get(parent: object, key: str, kind: type, default: object = None) -> Any:
    value = parent.get(key) if isinstance(parent, dict) else None
    if value is None and (value := default) is None:
        raise InputError(f"not a curve in std-curves JSON: {key!r} is missing")
    if not isinstance(value, kind):
        raise InputError(f"{key!r} must be {_KINDS[kind]}")
    return value
