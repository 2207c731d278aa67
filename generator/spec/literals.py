"""Reads numbers whose base is marked as in Verilog, VHDL or print: 9'h11b, 16#11b#, 435₈."""

import re

from ..errors import InputError, quoted

_BASES = {"b": 2, "o": 8, "d": 10, "h": 16, "x": 16, "₂": 2, "₈": 8, "₁₀": 10, "₁₆": 16}
_BASES |= {str(base): base for base in _BASES.values()}
_DIGITS = r"(?P<digits>[0-9a-f][0-9a-f_]{0,4000})"
_FORMS = [
    re.compile(rf"(?i)(?<![\w'’]){form}(?!\w)")
    for form in (
        rf"(?P<width>[0-9]{{1,4}}) ?['’`]s?(?P<base>[bodh]) ?{_DIGITS}",
        rf"['’]s?(?P<base>[oh]|b(?=[01_]+\b)){_DIGITS}(?!['’])",
        rf"(?P<width>[0-9]{{0,4}})u?(?P<base>[bodhx])['\"’“”]{_DIGITS}['\"’”]",
        rf"(?P<base>2|8|10|16)#{_DIGITS}#",
        rf"\(?(?!f[₀-₉]){_DIGITS}\)?(?P<base>₂|₈|₁₀|₁₆)",
    )
]


def in_hex(text: str) -> str:
    """Rewrites each such number in the text as 0x and hex digits."""
    for form in _FORMS:
        text = form.sub(_hex, text)
    return text


def refuse_literals(text: str) -> None:
    """Refuses such numbers where they could be misread, as the b of 4'b1011 for a hex digit."""
    for form in _FORMS:
        if match := form.search(text):
            raise InputError(f"for {quoted(match[0])} write {quoted(_hex(match))}")


def _hex(match: re.Match[str]) -> str:
    base, digits = _BASES[match["base"].lower()], match["digits"].replace("_", "")
    if any(int(digit, 16) >= base for digit in digits):
        raise InputError(f"{quoted(match[0])} has a digit that base {base} lacks")
    if (width := match.groupdict().get("width")) and int(digits, base) >> int(width):
        raise InputError(f"{quoted(match[0])} does not fit in its width of {width} bits")
    return hex(int(digits, base))
