"""The notations for a polynomial over GF(2)."""

import re

from ..algebra import gf2
from ..errors import InputError
from .draft import unsupported
from .modulus import check_degree, modulus_of
from .text import plain, quoted

_MAX_LENGTH = 1 << 16  # holds every term of the highest degree, in the longest notation
_REWRITES = [
    (r"[$`]|\\[,;! ()\[\]]", " "),  # LaTeX's and Markdown's delimiters and spacing
    (r"^ *[a-z] ?\( ?[a-z] ?\) ?:?=|^ *[a-z] ?:?=|[.;] *$", ""),  # "f(x) =" and a full stop
    (r"^ *poly\((.*), ?gf\(2\)\) *$", r"\1"),
    (r"<sup> ?([0-9]+) ?</sup>|(?:\^|\*\*) ?[{(] ?([0-9]+) ?[})]", r"^\1\2"),
    (r"\*\*", "^"),
    (r"⊕|\\oplus", "+"),
]
_TERM = re.compile(r"1|([a-z])(?: ?\^? ?([0-9]+))?")


def parse_polynomial(given: str) -> int:
    """The degree is within the limits; irreducibility is not checked."""
    if len(given) > _MAX_LENGTH:
        raise InputError(f"the polynomial is longer than the limit of {_MAX_LENGTH} characters")
    text = plain(given)
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text).strip()
    if "normal" in text:
        raise InputError(
            f"{quoted(given)} is not a polynomial. A normal basis is written as in "
            '"GF(2^163) normal" or "K-163 normal type 4", or as basis = "normal" in a file'
        )
    if text.startswith("gf("):
        raise unsupported(f"{quoted(given)} is not GF(2^m), GF(p), GF(p)[x]/(f) or a polynomial")
    if text[:1] + text[-1:] in ("()", "[]", "{}"):
        text = text[1:-1].strip()

    if re.fullmatch("0|[1-9][0-9]*", text):
        raise _ambiguous(_number(text))
    if re.fullmatch("0b[01_]*1", text):
        return _within_limits(int(text[2:].replace("_", ""), 2))
    words = re.split(" ?[,;] ?| ", text.rstrip(","))
    if all(re.fullmatch("-1|0|[1-9][0-9]*", word) for word in words):
        exponents = [_number(word) for word in words[: -1 if words[-1] == "-1" else None]]
        # Tables leave out the constant term, which every irreducible polynomial has.
        return modulus_of(exponents) | 1
    if re.fullmatch("(0x)?[0-9a-f][0-9a-f :_]*", text):
        return _within_limits(int(re.sub("[ :_]", "", text), 16))
    return modulus_of(_algebraic(text))


def _algebraic(text: str) -> list[int]:
    exponents, variables = [], set()
    for term in re.split(" ?[+-] ?", text):
        if not (match := _TERM.fullmatch(term)):
            raise InputError(
                f"cannot read the term {quoted(term)} of the polynomial; write it as "
                "'z^233 + z^74 + 1', as the exponents '233,74,0', or in hex with 0x"
            )
        exponents.append(_number(match[2] or "1") if match[1] else 0)
        variables.add(match[1])
    if len(letters := sorted(variables - {None})) > 1:
        raise InputError(f"the polynomial has more than one variable: {', '.join(letters)}")
    return exponents


def _number(digits: str) -> int:
    if len(digits) > 1000:
        raise InputError(f"the number {quoted(digits)} is far above the limit on the degree")
    return int(digits)


def _within_limits(modulus: int) -> int:
    check_degree(gf2.degree(modulus))
    return modulus


def _ambiguous(number: int) -> InputError:
    if number < 2:
        check_degree(0)
    return InputError(
        f"the bare number {quoted(number)} is ambiguous: for a degree write "
        f"{quoted(f'GF(2^{number})')}, and for the polynomial {quoted(gf2.to_text(number))} "
        f"write {quoted(hex(number))}"
    )
