"""Reads input files within a size limit, and JSON without conflicting keys."""

import json
import os
import re
import select
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from ..errors import HIDDEN, InputError, may_be_key
from .text import quoted

_WRITER_WAIT = 1  # seconds for a program to open the other end of a named pipe
T = TypeVar("T")


def read_file(path: Path, limit: int, parse: Callable[[bytes], T]) -> T:
    """Parses a file of at most `limit` bytes. Errors name the file."""
    try:
        with open(path, "rb", opener=_open_pipe if path.is_fifo() else None) as file:
            data = file.read(limit + 1)
    except (OSError, ValueError) as error:
        # A key that is given in place of its file has no suffix.
        is_key = may_be_key(str(path)) and not re.fullmatch(r"[^\n]*\.\w{1,5}", str(path))
        name = HIDDEN if is_key else path
        raise InputError(f"cannot read {name}: {getattr(error, 'strerror', error)}") from None
    try:
        if len(data) > limit:
            size = f"{limit >> 20} MiB" if limit >> 20 else f"{limit >> 10} KiB"
            raise InputError(f"the file is larger than the limit of {size}")
        return parse(data)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _open_pipe(path: str, flags: int) -> int:
    """Opens a named pipe. With no writer it reads as empty, where `open` would wait for ever."""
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
