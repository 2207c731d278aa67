"""Turns methods that record IR into functions, each built once and only if something calls it.

The method's name and arguments name the function. Its docstring, formatted with `self` and those
arguments, becomes the comment in the C.
"""

from collections.abc import Callable
from functools import cached_property
from hashlib import sha256
from inspect import cleandoc
from typing import Any, Concatenate, ParamSpec, TypeVar

from .builder import Builder
from .nodes import Function


class Routines:
    def __init__(self, pattern: str) -> None:
        self.pattern = pattern  # keeps the names of two owners apart, as in "gf_{}_x8"
        self.built: dict[tuple[Any, ...], Function] = {}


Owner = TypeVar("Owner", bound=Routines)
Keys = ParamSpec("Keys")


def family(
    method: Callable[Concatenate[Owner, Builder, Keys], None],
) -> Callable[Concatenate[Owner, Keys], Function]:
    """One function for each value of the method's further arguments."""

    def build(self: Owner, /, *keys: Any, **_: Any) -> Function:
        identity = method.__name__, *keys
        if identity not in self.built:
            builder = Builder(
                self.pattern.format("_".join(short_name(k) for k in identity if k != ""))
            )
            record: Callable[..., None] = method
            record(self, builder, *keys)
            doc = cleandoc(method.__doc__ or "").format(*keys, self=self)
            self.built[identity] = builder.finish(doc)
        return self.built[identity]

    return build


def routine(method: Callable[[Any, Builder], None]) -> "cached_property[Function]":
    return cached_property(family(method))


def short_name(key: object) -> str:
    """A long number is named by its hash."""
    is_long = isinstance(key, int) and key >> 32
    return sha256(str(key).encode()).hexdigest()[:12] if is_long else str(key)
