"""Parses integers and polynomials as people write them, such as 2^61 - 1 or 3x^2 - 5."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from ..errors import InputError
from .literals import refuse_literals
from .text import plain, quoted

MAX_LENGTH, MAX_BITS, MAX_TERMS, MAX_DEPTH = 4096, 4096, 33, 16
# With several variables, each has so many bits of one exponent, and there may be so many terms.
EXPONENT_BITS, MAX_MIXED_TERMS = 16, 1100
GREEK = re.compile(r"\\(alpha|beta|gamma|theta|omega|xi|zeta)(?![a-z])")
LABEL = r"^([a-z](_\(?\w+\)?)? ?(\( ?[a-zα-ω] ?\) ?)?:?=|polynomial:)"  # as in "f(x) ="
_MARKUP = [
    (r"\\(?:math[a-z]+|text[a-z]*|operatorname) ?(?:\{ ?([a-z]+) ?\}| ([a-z]))", r"\1\2"),
    (r"</?(i|em|var|math)>|\\(left|right|(display|text)style)\b|\\\\$|&(?==)", ""),
    (r"[$`'\"‘’“”]|\\[,;! ()\[\]]|\\left|\\right|\\quad", " "),  # delimiters and spacing
    (r"^\{([^=]*=.*)\}$", r"\1"),  # as Wikipedia wraps a formula
    (r"<sup>([^<]*)</sup>", r"^(\1)"),
    (r"<sub>([^<]*)</sub>", r"_(\1)"),
    (r"\( ?1 ?<< ?([0-9]+) ?\)", r"(2^\1)"),
    (r"[{<⟨〈]|\\langle", "("),
    (r"[}>⟩〉]|\\rangle", ")"),
    (r"\*\*|ˆ", "^"),
    (r"[·⋅×]|\\cdot|\\times", "*"),
]
_TOKEN = re.compile(r"0x[0-9a-f][0-9a-f_]*|[0-9][0-9_]*|\S|$")
_SPACED_HEX = re.compile(r"0x[0-9a-f]+( [0-9a-f]{2,})+|(0x)?[0-9a-f]+(:[0-9a-f]+)+")
Terms = dict[int, int]  # from exponents to coefficients, none of which is 0
_Listed = list[tuple[int, int]]  # each term's exponent and coefficient, with like terms kept apart


class Polynomial(NamedTuple):
    terms: Terms
    variable: str  # empty if there is none


def without_markup(text: str) -> str:
    """Rewrites LaTeX, HTML and typeset symbols as they would be typed."""
    text = GREEK.sub(lambda name: unicodedata.lookup(f"greek small letter {name[1]}"), text)
    for pattern, replacement in _MARKUP:
        text = re.sub(pattern, replacement, text).strip()
    return text


@lru_cache(8)
def typed(given: str) -> str:
    """The text with no markup, no final full stop, and no spaces around symbols."""
    return re.sub(r"(?<![ \w]) +| +(?![ \w])|[.;] *$", "", without_markup(plain(given))).strip()


def is_bracketed(text: str) -> bool:
    """Whether one pair of brackets encloses it all: true of (2^29-3), but not of (1)+(2)."""
    depths = accumulate((symbol == "(") - (symbol == ")") for symbol in text[:-1])
    return text[:1] + text[-1:] == "()" and all(depth > 0 for depth in depths)


def parse_expression(given: str, what: str) -> Polynomial:
    return _parsed(given, what, _Parser)


def parse_in_variables(
    given: str, what: str, variables: Sequence[str], literal: Callable[[str], Terms]
) -> Terms:
    """Parses a polynomial in several variables. `literal` gives each number's terms."""
    return _parsed(given, what, lambda text: _MixedParser(text, variables, literal)).terms


def _parsed(given: str, what: str, parser_of: Callable[[str], "_Parser"]) -> Polynomial:
    try:
        if len(given) > MAX_LENGTH:
            raise InputError(f"it is longer than the limit of {MAX_LENGTH} characters")
        refuse_literals(given)
        text = re.sub(LABEL, "", typed(given))
        if _SPACED_HEX.fullmatch(text):
            text = "0x" + re.sub("^0x|[ :]", "", text)
        parser = parser_of(text)
        terms = _collected(parser.whole())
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


def binary_exponents(text: str) -> list[int]:
    """The exponents of a polynomial over GF(2), with any repeats. The text has no markup."""
    return [exponent for exponent, _ in _Parser(text, binary=True).whole()]


class _Parser:
    """A recursive-descent parser for polynomials in one variable.

    Over GF(2) it takes only sums, as 2x^2 and x^5 x^2 are more likely slips than products.
    """

    token, most_terms = _TOKEN, MAX_TERMS

    def __init__(self, text: str, binary: bool = False) -> None:
        self.text, self.binary = text, binary
        self.tokens = list(self.token.finditer(text))  # the last is empty
        self.position = 0
        self.variable = ""

    @property
    def next(self) -> str:
        return self.tokens[self.position][0]

    def pop(self) -> str:
        token = self.next
        self.position += 1
        return token

    def take(self, *symbols: str) -> str:
        return self.pop() if self.next in symbols else ""

    def whole(self) -> _Listed:
        terms = self.sum(0)
        if self.next:
            raise self.unexpected()
        return terms

    def sum(self, depth: int) -> _Listed:
        if depth > MAX_DEPTH:
            raise InputError(f"it is nested too deeply: the limit is {MAX_DEPTH} brackets")
        terms: _Listed = []
        sign = self.take("+", "-") or "+"
        while sign:
            terms += [(e, -c if sign == "-" else c) for e, c in self.product(depth)]
            sign = self.take("+", "-")
        return terms

    def product(self, depth: int) -> _Listed:
        result = self.power(depth)
        if self.binary:  # but for 1*x^2
            return self.power(depth) if result == [(0, 1)] and self.take("*") else result
        while self.take("*") or self.next == "(" or self.next[:1].isalpha():
            result = self.times(result, self.power(depth))
        return result

    def power(self, depth: int) -> _Listed:
        is_variable = self.next[:1].isalpha()
        base = self.atom(depth)
        if self.binary and not is_variable:
            return base
        has_caret = self.take("^")
        # x283 has lost its superscript. So has "x 283", unless 283 could be a coefficient.
        is_spaced = self.text.endswith(" ", 0, self.tokens[self.position].start())
        if is_variable and re.fullmatch("[0-9]+", self.next) and (self.binary or not is_spaced):
            n = decimal(self.pop())
            return [(n, 1)] if self.variable else self.raised(base, n)
        if not has_caret:
            return base
        exponent = _collected(self.atom(depth))
        if any(exponent) or (n := exponent.get(0, 0)) < 0:
            raise InputError("an exponent must be a whole number")
        return self.raised(base, n)

    def atom(self, depth: int) -> _Listed:
        if self.take("("):
            inner = self.sum(depth + 1)
            if not self.take(")"):
                raise self.unexpected()
            return inner
        if self.next[:1].isalpha():
            return [(self.weight(), 1)]
        if not re.match("1$" if self.binary else "[0-9]", self.next):
            raise self.unexpected()
        if re.match("0[0-9_]", token := self.pop()):
            raise InputError(f"{quoted(token)} has a leading zero; write hex with 0x")
        return self.times(self.number(token.replace("_", "")), [(0, 1)])

    def weight(self) -> int:
        """Consumes a variable, and returns the exponent that represents it."""
        if self.variable not in ("", self.next):
            raise self.second_variable()
        self.variable = self.pop()
        return 1

    def number(self, token: str) -> _Listed:
        return [(0, int(token, 0))]

    def raised(self, base: _Listed, n: int) -> _Listed:
        if n > MAX_BITS:
            raise InputError(f"the exponent {quoted(n)} is far above the limit of {MAX_BITS}")
        result = [(0, 1)]
        for bit in f"{n:b}":
            result = self.times(result, result)
            result = self.times(result, base) if bit == "1" else result
        return result

    def times(self, a: _Listed, b: _Listed) -> _Listed:
        left, right = _collected(a).items(), _collected(b).items()
        if len(left) * len(right) > 64 * MAX_MIXED_TERMS:
            raise InputError("it has too many terms to multiply out")
        product = _collected([(i + j, x * y) for i, x in left for j, y in right])
        if len(product) > self.most_terms or any(self.degree(e) > MAX_BITS for e in product):
            raise InputError("its degree is far above the limit")
        if any(c.bit_length() > MAX_BITS for c in product.values()):
            raise InputError(f"a number in it is above the limit of {MAX_BITS} bits")
        return list(product.items())

    def degree(self, exponent: int) -> int:
        return exponent

    def term(self) -> str:
        """The text between the signs on either side of the next token."""
        start = self.tokens[self.position].start()
        before, after = re.split("[+-]", self.text[:start]), re.split("[+-]", self.text[start:])
        return (before[-1] + after[0]).strip()

    def second_variable(self) -> InputError:
        if self.binary and re.match("[a-z]{2}", self.term()):  # a word, and no variable
            return self.unexpected()
        subject = "the polynomial" if self.binary else "it"
        return InputError(f"{subject} has more than one variable: {self.variable}, {self.next}")

    def unexpected(self) -> InputError:
        if not self.binary:
            return InputError(
                f"{quoted(self.next)} is out of place" if self.next else "it ends too soon"
            )
        term = self.term()
        hint = "; over an odd prime, as 'GF(2^29-3)[x]/(x^7-2)'" if term[:1].isdigit() else ""
        return InputError(
            f"cannot read the term {quoted(term)} of the polynomial; write it as "
            f"'z^233 + z^74 + 1', as the exponents '233,74,0', or in hex with 0x{hint}"
        )


class _MixedParser(_Parser):
    """Parses several variables, by packing their exponents into one integer."""

    most_terms = MAX_MIXED_TERMS

    def __init__(self, text: str, variables: Sequence[str], literal: Callable[[str], Terms]):
        self.variables, self.literal = variables, literal
        names = sorted(variables, key=len, reverse=True)
        self.token = re.compile("|".join([*names, _TOKEN.pattern]))
        super().__init__(text)

    def weight(self) -> int:
        if self.next not in self.variables:
            known = ", ".join(self.variables)
            raise InputError(f"{self.next} is none of the variables so far, which are {known}")
        return 1 << EXPONENT_BITS * self.variables.index(self.pop())

    def number(self, token: str) -> _Listed:
        return list(self.literal(token).items())

    def degree(self, exponent: int) -> int:
        starts = range(0, exponent.bit_length(), EXPONENT_BITS)
        return max((exponent >> at & (1 << EXPONENT_BITS) - 1 for at in starts), default=0)


def decimal(digits: str) -> int:
    """Reads an exponent or a degree, refusing one with absurdly many digits."""
    if len(digits) > 1000:
        raise InputError(f"the number {quoted(digits)} is far above the limit on the degree")
    return int(digits)


def _collected(terms: _Listed) -> Terms:
    total = Counter[int]()
    for exponent, coefficient in terms:
        total[exponent] += coefficient
    return {e: c for e, c in total.items() if c}
