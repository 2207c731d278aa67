"""Text and integers as people type and paste them."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal

from ..errors import InputError

_MAX_DIGITS = 1000  # above any value of the largest field
_SUPERSCRIPTS = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹]+")


@lru_cache(8)  # each notation asks in turn
def plain(text: str) -> str:
    """Lower case, with typeset superscripts, dashes and spaces as they would be typed."""
    if not text.isascii():
        text = normalised("NFKC", _SUPERSCRIPTS.sub(r"^\g<0>", text))
        text = re.sub("[\u200b-\u200d\u2060\ufeff]", "", text)
        text = re.sub("[\u2010-\u2015\u2212]", "-", text)
    return " ".join(text.lower().split())


def normalised(form: Literal["NFKC", "NFKD"], text: str) -> str:
    """In pieces, because Python takes quadratic time over a run of accents."""
    return "".join(unicodedata.normalize(form, text[i : i + 256]) for i in range(0, len(text), 256))


def quoted(value: object) -> str:
    """Short enough for a message."""
    huge = isinstance(value, int) and value.bit_length() > 64
    text = f"{value:#x}" if huge else repr(value)
    return text if len(text) <= 80 else f"{text[:50]}...{text[-20:]}"


def parse_integer(value: object, what: str) -> int:
    """Hex when it has 0x, a colon, a letter or a leading zero; otherwise decimal."""
    if isinstance(value, float) and value.is_integer() and value < 2**53:  # as some JSON has them
        value = int(value)
    if type(value) is int and 0 <= value < 16**_MAX_DIGITS:
        return value
    if isinstance(value, str):
        text = re.sub("[ _]", "", plain(value))
        digits = text.removeprefix("0x").replace(":", "")
        if re.fullmatch(f"[0-9a-f]{{1,{_MAX_DIGITS}}}", digits):
            return int(digits, 10 if re.fullmatch("[1-9][0-9]*", text) else 16)
    raise InputError(
        f"{what} must be a non-negative integer, in decimal or hex, of at most {_MAX_DIGITS} "
        f"digits; found {quoted(value)}"
    )
