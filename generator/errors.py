"""The one error that means "the input is wrong", as opposed to "fieldsmith is"."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the cause and is fit to show to a user."""


def unknown(kind: str, given: str, known: Iterable[str]) -> InputError:
    """The error for a misspelt name, with the nearest known one."""
    names = list(known)
    nearest = get_close_matches(given, names, n=1)
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"known: {', '.join(names)}"
    return InputError(f"unknown {kind} {given!r}; {hint}")
