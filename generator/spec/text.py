"""Normalises typed or pasted text, and parses the integers in it."""

import json
import logging
import re
import unicodedata
from functools import lru_cache
from typing import Literal

from ..errors import InputError
from ..errors import quoted as quoted
from .literals import refuse_literals

_MAX_DIGITS = 1000  # above any value of the largest field
_SUPERSCRIPTS = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
# Or it would print, of an empty file, that some characters could not be decoded.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


def decode(data: bytes) -> str:
    """Decodes UTF-8, UTF-16, UTF-32 or Latin-1, and normalises the line ends."""
    from bs4 import UnicodeDammit  # slow to import, and only files need it

    # The candidates are fixed, because guessing by statistics misreads a text as short as x³+x²+1.
    decoded = UnicodeDammit(data, user_encodings=[json.detect_encoding(data), "latin-1"])
    text = str(decoded.unicode_markup).replace("\ufeff", "").replace("\xa0", " ").rstrip("\0\x1a")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


@lru_cache(8)  # each notation asks in turn
def plain(text: str) -> str:
    """Lower case, with typeset superscripts, dashes and spaces as they would be typed."""
    if not text.isascii():
        text = normalised("NFKC", _SUPERSCRIPTS.sub(r"^\g<0>", text))
        text = re.sub("[\u200b-\u200d\u2060\ufeff]", "", text)
        text = re.sub("[\u2010-\u2015\u2212]", "-", text)
    return " ".join(text.lower().split())


def normalised(form: Literal["NFKC", "NFKD"], text: str) -> str:
    """Unicode normalisation, in pieces: Python takes quadratic time over a run of accents."""
    return "".join(unicodedata.normalize(form, text[i : i + 256]) for i in range(0, len(text), 256))


def parse_integer(value: object, what: str) -> int:
    """Hex when it has 0x, a colon, a letter or a leading zero; otherwise decimal."""
    if isinstance(value, float) and value.is_integer() and value < 2**53:  # as some JSON has them
        value = int(value)
    if type(value) is int and 0 <= value < 16**_MAX_DIGITS:
        return value
    if isinstance(value, str):
        refuse_literals(value)
        text = re.sub("[ _]", "", plain(value))
        if re.fullmatch(f"0o[0-7]{{1,{_MAX_DIGITS}}}", text):
            return int(text, 8)
        if re.fullmatch("0b[01]+", text):
            raise ambiguous(what, value, {"binary": int(text, 2), "hex": int(text, 16)})
        digits = text.removeprefix("0x").replace(":", "")
        if re.fullmatch(f"[0-9a-f]{{1,{_MAX_DIGITS}}}", digits):
            return int(digits, 10 if re.fullmatch("[1-9][0-9]*", text) else 16)
    raise InputError(
        f"{what} must be a non-negative integer, in decimal or hex, of at most {_MAX_DIGITS} "
        f"digits; found {quoted(value)}"
    )


def parse_count(value: object, what: str) -> int:
    """Like `parse_integer`, but refuses a leading zero: a degree of 0163 may mean decimal."""
    number = parse_integer(value, what)
    if isinstance(value, str) and re.fullmatch("0+[1-9][0-9]{1,8}", text := plain(value)):
        raise ambiguous(what, value, {"decimal": int(text), "hex": number})
    return number


def ambiguous(what: str, given: str, readings: dict[str, int]) -> InputError:
    advice = (
        f"if it is {base}, write {quoted(str(n) if n < 1000 and base != 'hex' else hex(n))}"
        for base, n in readings.items()
    )
    return InputError(f"{what} = {quoted(given)} is ambiguous: {'; '.join(advice)}")
