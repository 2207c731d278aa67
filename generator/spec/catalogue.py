"""Looks up the named fields and curves, which are the TOML files of params/."""

import re
from difflib import get_close_matches
from functools import cache
from importlib.resources import files

from ..algebra import gf2
from ..errors import InputError
from .binomial import binomial_text
from .draft import Draft, unsupported
from .text import plain, quoted
from .toml_file import parse_toml
from .tower import steps_text

_LARGE = "is over a large prime field"
_PRIME_CURVES = (
    r"(nist)?p\d+|secp(\d*[02468]|521)[kr]\d|(prime|brainpoolp?|ed|x|curve)\d+([rtv]\d)?"
)
_OTHER_CURVES = {
    r"secp(160|192|224|256)k1": f'is called "Koblitz" by SEC 2, but {_LARGE}',
    _PRIME_CURVES: _LARGE,
    r"(oakley|ipsec)(ec2n|group)?[34]": "has a generator whose order is not prime",
    r"c2onb239v5": "is not a named spec: the generator quoted for it does not have prime order",
    r"\d+(\.\d+)+": "is not the OID of a named spec",
}


@cache
def named_specs() -> tuple[Draft, ...]:
    """Every named spec: curves first, then fields. They are unchecked, so listing is quick."""
    paths = (path for path in files("fieldsmith.params").iterdir() if path.name.endswith(".toml"))
    drafts = (parse_toml(path.read_text("utf-8")) for path in paths)
    return tuple(sorted(drafts, key=_place))


def listing() -> list[dict[str, object]]:
    return [
        {
            "name": draft.aliases[0],
            "prefix": draft.name,
            "aliases": list(draft.aliases),
            "kind": "curve" if draft.curve else "field",
            "degree": draft.field.degree,
            "characteristic": hex(draft.field.characteristic),
            "polynomial": _polynomial(draft),
            "field": draft.field.text,
            **({"basis": "normal", "type": draft.normal.type} if draft.normal else {}),
            "description": draft.description,
        }
        for draft in named_specs()
    ]


def _polynomial(draft: Draft) -> str:
    if draft.tower:
        return steps_text(draft.tower)
    return binomial_text(draft.extension) if draft.extension else gf2.to_text(draft.modulus)


def find_named(name: str) -> Draft | None:
    return _index().get(name_key(name))


def unknown_name(name: str) -> InputError:
    key = name_key(name[:80])
    for pattern, reason in _OTHER_CURVES.items():
        if re.fullmatch(pattern, key):
            return unsupported(f"{quoted(name)} {reason}")
    hint = "`fieldsmith list` shows the names"
    for nearest in _nearest(key):
        title, *others = _index()[nearest].aliases
        spelt = "".join([f", which is {o!r}" for o in others if name_key(o) == nearest][:1])
        hint = f"did you mean {title!r}{spelt if name_key(title) != nearest else ''}?"
    return InputError(f"{quoted(name)} is not a named spec, a polynomial or a file; {hint}")


def is_over_a_large_prime(name: str) -> bool:
    return bool(re.fullmatch(_PRIME_CURVES, name_key(name)))


def _nearest(key: str) -> list[str]:
    """The closest name, preferring one of the same size: people more often mistype letters."""
    size = max(re.findall("[0-9]{3,}", key), default=None)
    alike = [name for name in _index() if size in re.findall("[0-9]+", name)]
    return get_close_matches(key, alike, 1, cutoff=0.4) or get_close_matches(key, _index(), 1)


def _place(draft: Draft) -> tuple[bool, int, int, int, str]:
    field = draft.field
    return draft.curve is None, field.characteristic, field.degree, draft.modulus, draft.name


@cache
def _index() -> dict[str, Draft]:
    return {
        name_key(name): draft for draft in named_specs() for name in (draft.name, *draft.aliases)
    }


def name_key(name: str) -> str:
    """A name without case or punctuation, for lookup. A minus sign after a ^ is kept."""
    head, caret, tail = re.sub("[ _/]", "", plain(name)).partition("^")
    return head.replace("-", "") + caret + re.sub("-(?![0-9])", "", tail)
