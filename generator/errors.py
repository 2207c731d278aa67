"""The error for bad input, and helpers that quote that input safely in its messages."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

HIDDEN = "<not shown: it may be a private key>"
# The shortest key, of 112 bits, has 28 hex digits or 19 of Base64.
_HEX_KEY = re.compile(r"(?i)[1-9a-f]{21}")
_BASE64_KEY = re.compile(r"[A-Za-z0-9+/_-]{19,}")
_PADDING = re.compile(r"(?i)[0\\]x|\\[nrt]|[\s:,;_'\"0-]")


class InputError(ValueError):
    """Bad input. The message names the cause and is fit to show to a user."""


def may_be_key(text: str) -> bool:
    """Whether the text has enough hex, decimal or Base64 for a private key, however spaced."""
    return bool(_HEX_KEY.search(_PADDING.sub("", text))) or any(
        # Long names are not random: they have one letter case, and short words.
        re.search("(?i)[g-wyz]", run) and re.search("[a-z].*[A-Z]|[A-Z].*[a-z]|[^+/_-]{12}", run)
        for run in (match[0][:200] for match in _BASE64_KEY.finditer(text))
    )


def quoted(value: object) -> str:
    """The value for a message: shortened if it is long, and hidden if it may be a private key."""
    huge = isinstance(value, int) and value.bit_length() > 64
    text = f"{value:#x}" if huge else repr(value)
    if may_be_key(text):
        return HIDDEN
    return text if len(text) <= 80 else f"{text[:50]}...{text[-20:]}"


def unknown(kind: str, given: str, known: Iterable[str]) -> InputError:
    """The error for a misspelt name, with the nearest known one."""
    names = {name.lower(): name for name in known}
    if nearest := get_close_matches(given[:80].lower(), names, n=1):
        hint = f"did you mean {names[nearest[0]]!r}?"
    else:
        hint = f"known: {', '.join(names.values())}"
    return InputError(f"unknown {kind} {quoted(given)}; {hint}")
