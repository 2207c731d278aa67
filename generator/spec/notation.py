"""The notations that name a whole field: GF(p), GF(p^m), GF(p)[x]/(f), and a normal basis."""

import re

from ..algebra import gf2
from ..errors import InputError
from .binomial import check_prime, extension_of, least_binomial
from .draft import Draft, NormalDraft, unsupported
from .expression import MAX_LENGTH, is_bracketed, parse_expression, parse_number, typed
from .literals import refuse_literals
from .modulus import sparsest
from .polynomial import parse_polynomial
from .text import plain

_NUMBER = r"(?:0x[0-9a-f_]+|[0-9])[-+*^()0-9a-fx_]*"
_FIELD = re.compile(
    rf"(?:gf|f|z)_?(?P<size>\(+-?{_NUMBER}|(?<=_)[0-9]+|[0-9]+(?=\[))"
    r"(?:\[(?P<variable>[^]]*)\](?:/(?P<modulus>.*))?)?"
)
_PRIME_LAST = re.compile(r"(gf|f|z)_?(?:p|\(p(\^[()0-9]+)?\))(.*?),? ?(?:with |where )?p=(.*)")
_PRIME_ALONE = re.compile(r"(p=)?(?=.*[-+])[(0-9*]+\^[-+*^()0-9]+|p=[1-9][0-9]*")
_POWER = re.compile(r"\((0x[0-9a-f]+|[0-9]+|\(.*\))\^([0-9]+|\([0-9]+\))\)")
_SPARSEST = "no polynomial was given, so the least of the sparsest is used"
_BINARY = re.compile(r"(?:gf|f)_?\(+2\^\(?([0-9]{1,9})\)+|gf2_([0-9]{1,9})")
_TYPE = r"(?:[ ,(_-]*t(?:ype)?|(?<=normal)|(?<=[go]nb))[ =:_-]*([0-9]+(?![0-9])|ii?(?![a-z]))"
_BASIS = re.compile(
    r"(?:^|(?<=[0-9)])|[ ,;(_-]+)"
    rf"(?:{_TYPE}|[ ,(_-]*(?:gaussian|optimal|normal|basis|[go]nb|in|an?|the|with|of))+\)?$"
)
_LONGEST_BASIS = 60  # characters


def split_basis(given: str) -> tuple[str, NormalDraft | None]:
    """'K-163 normal type 4' gives 'k-163', and the basis."""
    text = plain(given)
    match = _BASIS.search(text, max(0, len(text) - _LONGEST_BASIS))
    if not match or not re.search("normal|[go]nb", words := match[0]):
        return given, None
    kinds = {int(k) if k.isdigit() else len(k) for k in re.findall(_TYPE, words)}
    if len(kinds) > 1:
        raise InputError("give one type of normal basis")
    optimal = "onb" in words or "optimal" in words
    return text[: match.start()], NormalDraft(min(kinds, default=None), optimal=optimal)


def binary_degree(given: str) -> int | None:
    """The m of GF(2^m)."""
    match = _BINARY.fullmatch(typed(given)) if len(given) <= MAX_LENGTH else None
    return int(match[1] or match[2]) if match else None


def parse_field(given: str) -> tuple[Draft, str] | None:
    """The field, with a note of anything that was assumed. None if this is no such notation."""
    if ring := split_ring(given):
        return _quotient(*ring)
    if not (match := _field(given)):
        return None
    size = match["size"]
    power = _POWER.fullmatch(size) or _POWER.fullmatch(f"({size})")
    is_power = power and ("(" not in power[1] or is_bracketed(power[1]))
    base, exponent = power.groups() if power and is_power else (size, "1")
    p, m = check_prime(parse_number(base, "the characteristic")), int(exponent.strip("()"))
    if p == 2:
        return Draft(sparsest(m)), f"{_SPARSEST}: {gf2.to_text(sparsest(m))}"
    field = least_binomial(p, m)
    return Draft(extension=field), f"{_SPARSEST}: {field.text}" * (m > 1)


def split_ring(given: str) -> tuple[int, str, str] | None:
    """The p, x and f of GF(p)[x]/(f)."""
    if not (match := _field(given)) or (variable := match["variable"]) is None:
        return None
    refuse_literals(given)
    if not match["modulus"]:
        raise InputError(f"a polynomial must follow [{variable}], as in GF(7)[x]/(x^2 + 1)")
    if re.fullmatch(r"\(2\^[0-9]+\)", match["size"]) and match["size"] != "(2^1)":
        raise unsupported(f"the coefficients must be in a prime field, as in GF(2)[{variable}]/(f)")
    p = check_prime(parse_number(match["size"], "the characteristic"))
    return p, variable, match["modulus"]


def _field(given: str) -> re.Match[str] | None:
    text = typed(given) if len(given) <= MAX_LENGTH else ""
    if "p=" in text and (match := _PRIME_LAST.fullmatch(text)):
        text = f"gf(({match[4]}){match[2] or ''}){match[3]}"
    text = re.sub(r"^z/([0-9]+|\([^[]*\))z", r"gf(\1)", text)
    text = re.sub(r"^poly\(([^,]*),(gf\((?!2\))[^,]*\))\)$", r"\2[x]/(\1)", text)  # of galois
    if _PRIME_ALONE.fullmatch(text):
        text = f"gf({text.removeprefix('p=')})"
    return _FIELD.fullmatch(text)


def _quotient(p: int, variable: str, modulus: str) -> tuple[Draft, str]:
    if p == 2:
        return Draft(parse_polynomial(modulus)), ""
    terms, used = parse_expression(modulus, "the polynomial")
    if used not in ("", variable):
        raise InputError(f"the polynomial is in {used}, but the ring is in {variable!r}")
    return Draft(extension=extension_of(p, terms)), ""
