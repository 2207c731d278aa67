"""Prints IR as C for a single header, where every name shares a scope with the caller's."""

import re
from collections.abc import Collection

from ..ir.nodes import Function
from ..targets.target import Target
from .c import Emitter

_COMMENT = r"(?s:/\*.*?\*/)"
_DEFINED = re.compile(
    r"^#define (\w+)|\btypedef .* (\w+);$|^(?:static|\w*HELPER|INLINED)\b.*?(\w+)\(", re.MULTILINE
)
_WORD = re.compile(rf'{_COMMENT}|".*?"|^#include .*|\w+(##\w+)?', re.MULTILINE)


class InlineEmitter(Emitter):
    def __init__(self, target: Target, prefix: str, inlined: Collection[Function]) -> None:
        super().__init__(target, prefix)
        self.inlined = inlined

    def symbol(self, function: Function) -> str:
        return function.name

    def head(self, function: Function, exported: bool) -> str:
        usual = "static MAYBE_UNUSED NOINLINE" if function.out_of_line else "HELPER"
        return f"{'INLINED' if function in self.inlined else usual} {self.prototype(function)}"


def prefixed(text: str, prefix: str, kept: Collection[str]) -> str:
    """Renames what the text defines to PREFIX_NAME_. No public name ends in an underscore."""
    defined = {"".join(groups) for groups in _DEFINED.findall(text)}.difference(kept)

    def renamed(word: re.Match[str]) -> str:
        if word[1]:  # a macro pastes the name together
            return f"{prefix}_{word[0]}##_"
        return f"{prefix}_{word[0]}_" if word[0] in defined else word[0]

    return _WORD.sub(renamed, text)
