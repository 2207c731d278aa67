"""Writes tables into the manual, between markers."""

import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"
TEXT_COLUMNS = "CPU", "spec", "curve", "target", "choices", "function", "option"


def fill(page: Path, parts: Mapping[str, Sequence[str]]) -> None:
    """Replaces what stands between `<!-- NAME -->` and `<!-- /NAME -->`."""
    text = page.read_text("utf-8")
    for name, blocks in parts.items():
        start, end = f"<!-- {name} -->", f"<!-- /{name} -->"
        if not (old := re.search(f"(?s){start}.*{end}", text)):
            sys.exit(f"{page} lacks {start} and {end}")
        text = text.replace(old[0], "\n\n".join([start, *blocks, end]))
    page.write_text(text, "utf-8")


def micro(ns: float) -> str:
    return f"{ns / 1000:,.0f}" if ns >= 99_950 else f"{ns / 1000:#.3g}"


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    rule = ["---" if heading in TEXT_COLUMNS else "---:" for heading in headings]
    return "\n".join(f"| {' | '.join(row)} |" for row in (headings, rule, *rows))
