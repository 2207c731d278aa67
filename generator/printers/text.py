"""Formats C source text: comments, numbers and line breaks."""

import re
from textwrap import wrap

INDENT, COLUMNS = "    ", 100
_BREAK = re.compile(r"(?<=,) | (?=(?:[-+*/^&|<]|<<|>>|!=) )")


def comment(text: str, indent: str = "") -> str:
    """A wrapped C comment. Characters that could end it or continue its line are defused."""
    safe = "".join(c if " " <= c <= "~" or c == "\n" else "_" for c in text)
    safe = safe.replace("*/", "* /").replace("/*", "/ *").replace("??", "? ?").replace("\\", "_")
    width = COLUMNS - len(f"{indent}/*  */")
    lines = [
        part
        for line in safe.split("\n")
        for part in wrap(line, width, break_long_words=False, break_on_hyphens=False)
    ]
    return f"{indent}/* " + f"\n{indent} * ".join(lines) + " */"


def wrapped(statement: str, indent: str = "") -> str:
    """Breaks a long line after a comma or before an operator, inside as few brackets as it can."""
    lines, rest = [], indent + statement
    while len(rest) > COLUMNS:
        gaps = [gap.start() for gap in _BREAK.finditer(rest, len(indent + INDENT))]
        if not gaps:
            break
        late = [gap for gap in gaps if COLUMNS // 2 < gap <= COLUMNS]
        depths = {gap: rest.count("(", 0, gap) - rest.count(")", 0, gap) for gap in reversed(late)}
        at = min(depths, key=depths.__getitem__, default=gaps[0])
        lines.append(rest[:at])
        rest = indent + INDENT + rest[at + 1 :]
    return "\n".join([*lines, rest])


def literal(word: int) -> str:
    return str(word) if word < 1024 else f"{word:#x}u"


def initializer(data: tuple[int, ...] | bytes, bits: int = 8) -> str:
    columns = {8: 16, 16: 11, 32: 7, 64: 4}[bits]
    items = [f"0x{item:0{bits // 4}x}," for item in data]
    return "\n".join(
        INDENT + " ".join(items[i : i + columns]) for i in range(0, len(items), columns)
    )
