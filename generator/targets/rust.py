"""Reads `rust.toml`: each target's features and spellings in Rust."""

from __future__ import annotations

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.resources import files
from typing import Any

from .target import Extra, Spellings, Target, merged, read_spellings


@dataclass(frozen=True)
class Feature:
    name: str  # as `target_feature` has it
    bits: list[list[int]]
    is_recent: bool = False  # whether it needs Rust 1.89


@dataclass(frozen=True)
class Dialect:
    guard: str = ""  # the `cfg` under which its code compiles
    features: Sequence[str] = ()
    scalar_features: Sequence[str] = ()  # that no spelling needs, but the compiler can use
    helpers: str = ""  # each `unsafe fn` is given the target's features
    spell: Spellings = field(default_factory=dict)

    def needs(self, extras: Sequence[Extra]) -> list[Feature]:
        return features([*self.features, *(extra.feature or extra.ops[0] for extra in extras)])


def has_rust(name: str) -> bool:
    return name in _data()


def features(keys: Sequence[str]) -> list[Feature]:
    return [Feature(**{"name": key} | _data()["features"][key]) for key in dict.fromkeys(keys)]


@cache
def dialect(name: str) -> Dialect:
    data = dict(_data()[name])
    base = dialect(data.pop("extends")) if "extends" in data else Dialect()
    spell = merged(base.spell, read_spellings(data.pop("spell")))
    helpers = "\n".join(filter(None, (base.helpers, data.pop("helpers", ""))))
    return replace(base, spell=spell, helpers=helpers, **data)


@cache
def in_rust(target: Target) -> Target:
    """The same target with Rust's spellings."""
    vectors = {shape: ops for shape, ops in target.spell.items() if shape.words > 1}
    return replace(target, spell=merged(vectors, dialect(target.name).spell))


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("rust.toml").read_text("utf-8"))
