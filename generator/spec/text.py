"""Text and integers as people save and paste them."""

import codecs
import json
import os
import re
import select
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, TypeVar

from ..errors import InputError

_MAX_DIGITS = 1000  # above any value of the largest field
_SUPERSCRIPTS = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_WRITER_WAIT = 1  # seconds for a program to open the other end of a named pipe
T = TypeVar("T")


def read_file(path: Path, limit: int, parse: Callable[[bytes], T]) -> T:
    """Errors name the file. The limit is in bytes."""
    try:
        with open(path, "rb", opener=_open_pipe if path.is_fifo() else None) as file:
            data = file.read(limit + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None
    try:
        if len(data) > limit:
            size = f"{limit >> 20} MiB" if limit >> 20 else f"{limit >> 10} KiB"
            raise InputError(f"the file is larger than the limit of {size}")
        return parse(data)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _open_pipe(path: str, flags: int) -> int:
    """One that no program writes to reads as empty, where a plain open would wait for ever."""
    descriptor, poll = os.open(path, flags | os.O_NONBLOCK), select.poll()
    poll.register(descriptor, select.POLLIN)
    poll.poll(1000 * _WRITER_WAIT)
    os.set_blocking(descriptor, True)
    return descriptor


def load_json(text: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_without_conflicts)
    except RecursionError:
        raise InputError("the file is nested too deeply") from None
    except ValueError as error:
        raise InputError(f"not valid JSON: {error}") from None


def _without_conflicts(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    for key, value in pairs:
        if found[key] is not value and found[key] != value:
            raise ValueError(f"the key {quoted(key)} has two values")
    return found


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
