"""Integers and polynomials over them, as people write them: 2^61 - 1, or 3x^2 - 5."""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from ..errors import InputError
from .literals import refuse_literals
from .text import plain, quoted

MAX_LENGTH, MAX_BITS, MAX_TERMS, MAX_DEPTH = 4096, 4096, 33, 16
_REWRITES = [
    (r"\\(?:math[a-z]+|text[a-z]*|operatorname) ?(?:\{ ?([a-z]+) ?\}| ([a-z]))", r"\1\2"),
    (r"[$`'\"]|\\[,;! ()\[\]]|\\left|\\right|\\quad", " "),
    (r"<sup>([^<]*)</sup>", r"^(\1)"),
    (r"<sub>([^<]*)</sub>", r"_(\1)"),
    (r"\( ?1 ?<< ?([0-9]+) ?\)", r"(2^\1)"),
    (r"[{<⟨〈]|\\langle", "("),
    (r"[}>⟩〉]|\\rangle", ")"),
    (r"\*\*", "^"),
    (r"[·⋅×]|\\cdot|\\times", "*"),
    (r"(?<![ \w]) +| +(?![ \w])|[.;] *$", ""),
]
_TOKEN = re.compile(r"0x[0-9a-f][0-9a-f_]*|[0-9][0-9_]*|\S")
_SPACED_HEX = re.compile(r"0x[0-9a-f]+( [0-9a-f]{2,})+|(0x)?[0-9a-f]+(:[0-9a-f]+)+")
Terms = dict[int, int]  # from exponents to coefficients, none of which is 0


class Polynomial(NamedTuple):
    terms: Terms
    variable: str  # empty if there is none


@lru_cache(8)
def typed(given: str) -> str:
    """LaTeX, HTML and typeset text as they would be typed, with no space beside a symbol."""
    text = plain(given)
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    return text.strip()


def parse_expression(given: str, what: str) -> Polynomial:
    try:
        if len(given) > MAX_LENGTH:
            raise InputError(f"it is longer than the limit of {MAX_LENGTH} characters")
        refuse_literals(given)
        text = re.sub(r"^[a-z](\([a-z]\))?:?=", "", typed(given))
        if _SPACED_HEX.fullmatch(text):
            text = "0x" + re.sub("^0x|[ :]", "", text)
        parser = _Parser(text)
        terms = parser.sum(0)
        parser.expect("")
    except InputError as error:
        raise InputError(f"cannot read {what} {quoted(given)}: {error}") from None
    return Polynomial(terms, parser.variable)


def parse_number(given: str, what: str) -> int:
    terms, variable = parse_expression(given, what)
    if variable:
        raise InputError(
            f"{what} must be a number, such as 2^61 - 1, 65537 or 0x10001; found {quoted(given)}"
        )
    return terms.get(0, 0)


class _Parser:
    def __init__(self, text: str) -> None:
        self.tokens: list[str] = ["", *reversed(_TOKEN.findall(text))]
        self.variable = ""

    def take(self, *symbols: str) -> str:
        return self.tokens.pop() if self.tokens[-1] in symbols else ""

    def expect(self, symbol: str) -> None:
        if (token := self.tokens.pop()) != symbol:
            raise _unexpected(token)

    def sum(self, depth: int) -> Terms:
        if depth > MAX_DEPTH:
            raise InputError(f"it is nested too deeply: the limit is {MAX_DEPTH} brackets")
        total, sign = Counter[int](), self.take("+", "-") or "+"
        while sign:
            (total.subtract if sign == "-" else total.update)(self.product(depth))
            sign = self.take("+", "-")
        return {e: c for e, c in total.items() if c}

    def product(self, depth: int) -> Terms:
        result = self.power(depth)
        while self.take("*") or self.tokens[-1] == "(" or self.tokens[-1].isalpha():
            result = _times(result, self.power(depth))
        return result

    def power(self, depth: int) -> Terms:
        base = self.atom(depth)
        if not self.take("^"):
            return base
        exponent = self.atom(depth)
        if any(exponent) or (n := exponent.get(0, 0)) < 0:
            raise InputError("an exponent must be a whole number")
        if n > MAX_BITS:
            raise InputError(f"the exponent {quoted(n)} is far above the limit of {MAX_BITS}")
        if base.keys() == {0} and (base[0].bit_length() - 1) * n <= MAX_BITS:
            return _times({0: base[0] ** n}, {0: 1})
        result = {0: 1}
        for bit in f"{n:b}":
            result = _times(result, result)
            result = _times(result, base) if bit == "1" else result
        return result

    def atom(self, depth: int) -> Terms:
        if (token := self.tokens.pop()) == "(":
            inner = self.sum(depth + 1)
            self.expect(")")
            return inner
        if token.isalpha():
            if self.variable not in ("", token):
                raise InputError(f"it has more than one variable: {self.variable}, {token}")
            self.variable = token
            return {1: 1}
        if not re.match("[0-9]", token):
            raise _unexpected(token)
        if re.match("0[0-9_]", token):
            raise InputError(f"{quoted(token)} has a leading zero; write hex with 0x")
        return _times({0: int(token.replace("_", ""), 0)}, {0: 1})


def _times(a: Terms, b: Terms) -> Terms:
    product: Terms = {}
    for i, x in a.items():
        for j, y in b.items():
            product[i + j] = product.get(i + j, 0) + x * y
    if len(product) > MAX_TERMS or max(product, default=0) > MAX_BITS:
        raise InputError("its degree is far above the limit")
    if any(c.bit_length() > MAX_BITS for c in product.values()):
        raise InputError(f"a number in it is above the limit of {MAX_BITS} bits")
    return {e: c for e, c in product.items() if c}


def _unexpected(token: str) -> InputError:
    return InputError(f"{quoted(token)} is out of place" if token else "it ends too soon")
