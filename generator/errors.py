"""The one error that means "the input is wrong", as opposed to "fieldsmith is"."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the cause and is fit to show to a user."""


def unknown(kind: str, given: str, known: Iterable[str]) -> InputError:
    """The error for a misspelt name, with the nearest known one."""
    given, names = given[:80], {name.lower(): name for name in known}
    if nearest := get_close_matches(given.lower(), names, n=1):
        hint = f"did you mean {names[nearest[0]]!r}?"
    else:
        hint = f"known: {', '.join(names.values())}"
    return InputError(f"unknown {kind} {given!r}; {hint}")
