"""Text and integers as people save and paste them."""

import codecs
import re
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from ..errors import InputError

_MAX_DIGITS = 1000  # above any value of the largest field
_SUPERSCRIPTS = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
T = TypeVar("T")


def read_file(path: Path, limit: int, parse: Callable[[bytes], T]) -> T:
    """Errors name the file. `parse` gets at most a byte more than the limit, to refuse it by."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None
    try:
        return parse(data)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def decode(data: bytes) -> str:
    """UTF-8, UTF-16, UTF-32 or Latin-1, with any line ends."""
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        encoding = "utf-32"
    elif data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    elif 0 in data[:2]:
        encoding = "utf-16-le" if data[0] else "utf-16-be"
    else:
        encoding = "utf-8"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        text = data.decode("latin-1")
    text = text.replace("\ufeff", "").replace("\xa0", " ").rstrip("\0\x1a")
    return re.sub(r"\r+\n?", "\n", text)


def plain(text: str) -> str:
    """Lower case, with typeset superscripts, dashes and spaces as they would be typed."""
    text = unicodedata.normalize("NFKC", _SUPERSCRIPTS.sub(r"^\g<0>", text)).lower()
    text = re.sub("[\u2010-\u2015\u2212]", "-", re.sub("[\u200b-\u200d\u2060\ufeff]", "", text))
    return " ".join(text.split())


def quoted(value: object) -> str:
    """Short enough for a message."""
    huge = isinstance(value, int) and value.bit_length() > 64
    text = f"{value:#x}" if huge else repr(value)
    return text if len(text) <= 80 else f"{text[:50]}...{text[-20:]}"


def parse_integer(value: object, what: str) -> int:
    """Hex when it has 0x, a colon, a letter or a leading zero; otherwise decimal."""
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
