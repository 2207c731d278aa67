"""Parses the statement of an array kernel: a map, r[i] = a[i] * c, or a sum, r = sum(a[i])."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..errors import InputError, may_be_key, quoted
from .text import normalised

MAX_LENGTH, MAX_OPERANDS, MAX_OPERATIONS, MAX_DEPTH = 4096, 16, 128, 32
MAX_KERNELS = 32
MAX_EXPONENT = (1 << 64) - 1
_TOKEN = re.compile(r"\*\*|[-+*]=|\w+|\S", re.ASCII)
_NAME = re.compile("[A-Za-z](_?[A-Za-z0-9]){0,31}")
_TYPESET = str.maketrans("·×∗⋅−–—", "****---", "\u200b\ufeff")
_SUPERSCRIPTS = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹]+")


class Operand(NamedTuple):
    name: str
    is_array: bool
    in_base: bool = False  # whether it lies in the field below

    @property
    def c_name(self) -> str:
        """Its name in C. A final underscore avoids clashes with keywords and macros."""
        return self.name if re.fullmatch("[a-hj-mo-z]", self.name) else f"{self.name}_"


class Term(NamedTuple):
    """A node of an expression: one of + - * ^ on `args`, an `operand` or a `constant`."""

    op: str
    args: tuple[Term, ...] = ()
    number: int = 0  # a constant, or an exponent
    operand: Operand | None = None

    def walk(self) -> Iterator[Term]:
        for arg in self.args:
            yield from arg.walk()
        yield self

    @property
    def operands(self) -> tuple[Operand, ...]:
        return tuple(dict.fromkeys(term.operand for term in self.walk() if term.operand))

    @property
    def varies(self) -> bool:
        """Whether its value depends on the loop's index."""
        return any(operand.is_array for operand in self.operands)


@dataclass(frozen=True)
class Statement:
    text: str
    result: Operand  # no array, for a sum
    term: Term

    @property
    def is_sum(self) -> bool:
        return not self.result.is_array

    @property
    def inputs(self) -> tuple[Operand, ...]:
        return tuple(operand for operand in self.term.operands if operand != self.result)

    @property
    def reads_result(self) -> bool:
        return self.result in self.term.operands

    def with_constants(self, change: Callable[[int], int]) -> Statement:
        def changed(term: Term) -> Term:
            number = change(term.number) if term.op == "constant" else term.number
            return term._replace(args=tuple(map(changed, term.args)), number=number)

        return replace(self, term=changed(self.term))


def check_name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise InputError(
            f"the kernel's name {quoted(name)} must be a C identifier: a letter, then up to 31 "
            "letters and digits, with single underscores between them"
        )
    return name


def parse_statement(text: str, characteristic: int = 2, degree: int = 1) -> Statement:
    """Parses a statement. The field's characteristic and degree say what constants mean."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"the statement is longer than the limit of {MAX_LENGTH} characters")
    typed = normalised("NFKC", _SUPERSCRIPTS.sub(r"^\g<0>", text)).translate(_TYPESET)
    return _Parser(" ".join(typed.split()).rstrip("; "), characteristic, degree).statement()


class _Parser:
    def __init__(self, text: str, characteristic: int, degree: int) -> None:
        self.text, self.characteristic, self.degree = text, characteristic, degree
        self.tokens = [(match[0], match.start()) for match in _TOKEN.finditer(text)]
        self.tokens.append(("", len(text)))
        self.at = self.operations = self.depth = 0
        self.index = ""
        self.seen: dict[str, Operand] = {}

    def statement(self) -> Statement:
        result = self.operand(in_base=False)
        assert result.operand
        if not (assignment := self.take("=", "+=", "-=", "*=")):
            raise self.fault("expected `=`")
        start = self.at
        if result.operand.is_array:
            term = self.sum()
            term = term if assignment == "=" else Term(assignment[0], (result, term))
        elif assignment == "=" and self.take("sum"):
            self.expect("(")
            term = self.sum()
            self.expect(")")
            if result.operand in term.operands:
                raise self.fault(f"a sum cannot use its result, {result.operand.name}", 0)
            if not term.varies:
                raise self.fault("a sum needs an array, such as a[i]", start)
            if self.peek():
                raise self.fault("sum(...) must be the whole right side")
        else:
            name = result.operand.name
            raise self.fault(f"write `{name}[i] = ...` for a map, or `{name} = sum(...)`", 0)
        if self.peek():
            raise self.fault("this has no `(`" if self.peek() == ")" else "expected + - * or ^")
        return Statement(self.text, result.operand, term)

    def sum(self) -> Term:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise self.fault(f"brackets are nested deeper than the limit of {MAX_DEPTH}")
        term = self.product()
        while op := self.take("+", "-"):
            self.count(1)
            term = Term(op, (term, self.product()))
        self.depth -= 1
        return term

    def product(self) -> Term:
        term = self.power()
        while self.take("*"):
            self.count(1)
            term = Term("*", (term, self.power()))
        if self.peek() == "/":
            raise self.fault("a kernel cannot divide; invert first, with fe_inv or fe_inv_batch")
        return term

    def power(self) -> Term:
        if self.take("-"):
            self.count(1)
            return Term("-", (Term("constant"), self.power()))
        term = self.atom()
        if not self.take("^", "**"):
            return term
        if not re.fullmatch("[0-9]{1,20}", self.peek()) or int(self.peek()) > MAX_EXPONENT:
            raise self.fault("an exponent is a decimal number from 0 to 2^64 - 1")
        exponent = int(self.next())
        self.count(max(1, exponent.bit_length() + exponent.bit_count() - 2))
        if self.peek() in ("^", "**"):
            raise self.fault("a power of a power needs brackets")
        return Term("^", (term,), exponent)

    def atom(self) -> Term:
        if self.take("("):
            term = self.sum()
        elif self.peek()[:1].isdigit():
            return self.constant()
        elif self.peek(1) == "(" and _NAME.fullmatch(self.peek()):
            if self.peek() == "sum":
                raise self.fault("sum(...) must be the whole right side, as in `r = sum(a[i])`")
            if not self.take("base"):
                raise self.fault("the only functions are sum and base; a product needs `*`")
            self.expect("(")
            term = self.operand(in_base=True)
        else:
            return self.operand(in_base=False)
        self.expect(")")
        return term

    def constant(self) -> Term:
        """An integer modulo p, or the bits of a polynomial."""
        digits = self.peek().lower()
        if not re.fullmatch("0x[0-9a-f]{1,600}|0|[1-9][0-9]{0,600}", digits):
            raise self.fault("a constant is decimal, or hex after 0x; a product needs `*`")
        value = int(digits, 0)
        if self.characteristic > 2:
            value %= self.characteristic
        elif value > 1 and digits.isdecimal():
            raise self.fault(
                f"this is ambiguous in characteristic 2: as a count it is {value % 2}, and the "
                "element with these bits is written in hex, after 0x"
            )
        elif value >> self.degree:
            raise self.fault(f"this has more than the field's {self.degree} bits")
        self.next()
        return Term("constant", number=value)

    def operand(self, in_base: bool) -> Term:
        start = self.at
        if not _NAME.fullmatch(self.peek()):
            wordy = re.fullmatch(r"\w+", self.peek())
            rule = "a name is a letter, then up to 31 letters and digits, all in ASCII"
            raise self.fault(rule if wordy else "expected a name, such as a[i] or c")
        name = self.next()
        if is_array := bool(self.take("[")):
            self.index = self.index or self.peek()
            if self.peek() != self.index or not _NAME.fullmatch(self.index):
                raise self.fault("every array takes the same index, a name such as i")
            self.next()
            self.expect("]", ": an array is read at the index alone")
        if self.index in (name, *self.seen):
            raise self.fault(f"{self.index} is the index, so it is no operand", start)
        operand = Operand(name, is_array, in_base)
        if self.seen.setdefault(name, operand) != operand:
            how = "an index" if self.seen[name].is_array != is_array else "base(...)"
            raise self.fault(f"{name} is used both with and without {how}", start)
        if len(self.seen) > 1 + MAX_OPERANDS:
            raise self.fault(f"this is past the limit of {MAX_OPERANDS} operands", start)
        return Term("operand", operand=operand)

    def count(self, operations: int) -> None:
        self.operations += operations
        if self.operations > MAX_OPERATIONS:
            raise self.fault(f"this is past the limit of {MAX_OPERATIONS} operations", self.at - 1)

    def peek(self, ahead: int = 0) -> str:
        return self.tokens[min(self.at + ahead, len(self.tokens) - 1)][0]

    def next(self) -> str:
        self.at += 1
        return self.tokens[self.at - 1][0]

    def take(self, *tokens: str) -> str:
        return self.next() if self.peek() in tokens else ""

    def expect(self, token: str, why: str = "") -> None:
        if not self.take(token):
            raise self.fault(f"expected `{token}`{why}")

    def fault(self, message: str, at: int | None = None) -> InputError:
        """An error that quotes the statement, with a caret under the offending token."""
        column = self.tokens[self.at if at is None else at][1]
        start = max(0, column - 50)
        shown = "".join(c if c.isprintable() else "?" for c in self.text[start : column + 24])
        if any(map(may_be_key, self.text.split())):
            return InputError(f"at column {column + 1}, {message}")
        return InputError(
            f"at column {column + 1}, {message}\n    {shown}\n    {' ' * (column - start)}^"
        )
