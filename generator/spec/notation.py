"""Parses the notations for a field: GF(p), GF(p^m), GF(p)[x]/(f), towers and normal bases."""

import re
from dataclasses import replace

from ..algebra import gf2
from ..algebra.towers import Step, Tower
from ..errors import InputError
from .binomial import check_prime, extension_of, field_of, prime_power, sparsest_extension
from .draft import Draft, NormalDraft
from .expression import MAX_LENGTH, is_bracketed, parse_expression, parse_number, typed
from .literals import refuse_literals
from .modulus import sparsest
from .polynomial import parse_polynomial
from .text import plain
from .tower import DENSE, binary_step, extended, split_steps, steps_text, tower_of

_NUMBER = r"(?:0x[0-9a-f_]+|[0-9])[-+*^()0-9a-fx_]*"
_FIELD = re.compile(
    rf"(?:gf|f|z)_?(?P<size>\(+-?{_NUMBER}|(?<=_)[0-9]+|[0-9]+(?=\[))"
    r"(?P<steps>\[[^]]*\](?:[/\[].*)?)?"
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
    """Splits off any words that ask for a normal basis, as in 'K-163 normal type 4'."""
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
    if not (match := _field(given)):
        return None
    size, rest = match["size"], match["steps"] or ""
    if rest:
        refuse_literals(given)
    steps = split_steps(rest.removesuffix(DENSE.strip()).strip())
    power = _POWER.fullmatch(size) or _POWER.fullmatch(f"({size})")
    is_power = power and ("(" not in power[1] or is_bracketed(power[1]))
    base, exponent = power.groups() if power and is_power else (size, "1")
    p, m = parse_number(base, "the characteristic"), int(exponent.strip("()"))
    p, m = (steps and m == 1 and prime_power(p)) or (check_prime(p), m)
    is_dense = rest.endswith(DENSE.strip())
    if is_dense and (p > 2 or len(steps) + (m > 1) < 2):
        raise InputError("`dense` applies only to a binary tower")
    if m == 1 and len(steps) == 1:
        return _quotient(p, *steps[0]), ""
    first, note = _sparsest(p, m) if m != 1 or not steps else (Draft(), "")
    if not steps:
        return first, note
    tower = Tower(p, (), is_dense)
    if m > 1:
        taken = [variable for variable, _ in steps]
        variable = next(name for name in ("z" if p == 2 else "x", "t", "t0") if name not in taken)
        tower = extended(tower, replace(_step_of(first), variable=variable))
        note = f"{_SPARSEST}: {steps_text(tower)}"
    tower = tower_of(tower, steps)
    return Draft(tower=tower) if p == 2 else Draft(extension=field_of(tower)), note


def is_ring(given: str) -> bool:
    """Whether the text is a quotient ring, such as GF(p)[x]/(f), and not a bare polynomial."""
    return bool((match := _field(given)) and match["steps"])


def _sparsest(p: int, m: int) -> tuple[Draft, str]:
    if p == 2:
        return Draft(sparsest(m)), f"{_SPARSEST}: {gf2.to_text(sparsest(m))}"
    field = sparsest_extension(p, m)
    return Draft(extension=field), f"{_SPARSEST}: {field.text}" if m > 1 else ""


def _step_of(draft: Draft) -> Step:
    if not (field := draft.extension):
        return binary_step(draft.modulus, "z")
    tail = -field.omega % field.characteristic, *[0] * (field.degree - 1)
    return field.tower.steps[0] if field.tower else Step(tail, "x")


def _field(given: str) -> re.Match[str] | None:
    text = typed(given) if len(given) <= MAX_LENGTH else ""
    if "p=" in text and (match := _PRIME_LAST.fullmatch(text)):
        text = f"gf(({match[4]}){match[2] or ''}){match[3]}"
    text = re.sub(r"^z/([0-9]+|\([^[]*\))z", r"gf(\1)", text)
    text = re.sub(r"^poly\(([^,]*),(gf\((?!2\))[^,]*\))\)$", r"\2[x]/(\1)", text)  # of galois
    if _PRIME_ALONE.fullmatch(text):
        text = f"gf({text.removeprefix('p=')})"
    return _FIELD.fullmatch(text)


def _quotient(p: int, variable: str, modulus: str) -> Draft:
    if p == 2:
        return Draft(parse_polynomial(modulus))
    terms, used = parse_expression(modulus, "the polynomial")
    if used not in ("", variable):
        raise InputError(f"the polynomial is in {used}, but the ring is in {variable!r}")
    return Draft(extension=extension_of(p, terms, variable))
