"""Turns methods that record IR into functions, each built once and only if something calls it.

The method's name and arguments name the function. Its docstring, formatted with `self` and those
arguments, becomes the comment in the C.
"""

from collections.abc import Callable
from functools import cached_property
from hashlib import sha256
from inspect import cleandoc
from typing import Any, Concatenate, ParamSpec, TypeVar

from ..ir.builder import Builder
from ..ir.nodes import Function
from . import finish


class Routines:
    """The base of a class that owns `@routine` and `@family` methods, and keeps their results."""

    vartime = False  # whether all of its functions are variable-time

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern  # keeps the names of two owners apart, as in "gf_{}_x8"
        self.built: dict[tuple[Any, ...], Function] = {}

    def check(self, function: Function) -> None:
        """A hook for a subclass to check each function as it is built."""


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
            if self.vartime:
                builder.variable_time()
            record: Callable[..., None] = method
            record(self, builder, *keys)
            doc = cleandoc(method.__doc__ or "").format(*keys, self=self)
            self.built[identity] = finish(builder, doc)
            self.check(self.built[identity])
        return self.built[identity]

    return build


def routine(method: Callable[[Any, Builder], None]) -> "cached_property[Function]":
    """A `family` with no further arguments, read as a property."""
    return cached_property(family(method))


def short_name(key: object) -> str:
    """A key as part of a C name. A long number is replaced by its hash."""
    is_long = isinstance(key, int) and key >> 32
    return sha256(str(key).encode()).hexdigest()[:12] if is_long else str(key)
