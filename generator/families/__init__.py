"""The families of fields. Each lists its choices, and assembles its kernels and curves."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..choices import Choice, Condition, Decisions
from ..spec.model import ExtensionField, Spec
from . import binary, extension, normal
from .kernels import Kernels


class Family(NamedTuple):
    choices: Sequence[Choice]
    assemble: Callable[[Decisions], Kernels]


BINARY = Family(binary.CHOICES, binary.assemble)
EXTENSION = Family(extension.CHOICES, extension.assemble)
NORMAL = Family(normal.CHOICES, normal.assemble)
FAMILIES = BINARY, EXTENSION, NORMAL


def family_of(spec: Spec) -> Family:
    if spec.normal:
        return NORMAL
    return EXTENSION if isinstance(spec.field, ExtensionField) else BINARY


def choices_of(spec: Spec) -> dict[str, Choice]:
    return {choice.name: choice for choice in family_of(spec).choices}


def every_option() -> dict[str, list[str]]:
    """The options of each choice, over all families."""
    found: dict[str, dict[str, Condition]] = {}
    for choice in (choice for family in FAMILIES for choice in family.choices):
        found.setdefault(choice.name, {}).update(choice.options)
    return {name: list(options) for name, options in found.items()}
