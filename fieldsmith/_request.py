"""From the arguments that the command line and the Python interface share, to variants."""

import os
from collections.abc import Iterable, Mapping, Sequence

from .generator.errors import InputError
from .generator.spec import read_spec
from .generator.variant import Variant


def read_variants(
    specs: Sequence[str | os.PathLike[str]],
    targets: str | Iterable[str],
    choices: Mapping[str, str | int],
    prefix: str | None,
) -> list[Variant]:
    if prefix is not None and len(specs) > 1:
        raise InputError("--prefix names one output, so it takes one SPEC")
    listed = targets if isinstance(targets, str) else ",".join(targets)
    names = listed.replace(",", " ").split()
    options = {choice: str(option) for choice, option in choices.items()}
    variants = [Variant.of(read_spec(spec), names, options, prefix) for spec in specs]

    owners: dict[str, str] = {}
    for spec, variant in zip(map(str, specs), variants, strict=True):
        if variant.prefix in owners:
            raise InputError(
                f"{owners[variant.prefix]!r} and {spec!r} both have the prefix {variant.prefix}; "
                "give one of them alone, with --prefix"
            )
        owners[variant.prefix] = spec
    return variants


def parse_settings(settings: Iterable[str]) -> dict[str, str]:
    """Each is CHOICE=OPTION."""
    choices: dict[str, str] = {}
    for setting in settings:
        choice, _, option = (part.strip() for part in setting.lower().partition("="))
        if not choice or not option:
            raise InputError(f"--set takes CHOICE=OPTION, not {setting!r}")
        if choices.setdefault(choice, option) != option:
            raise InputError(f"--set gives {choice!r} twice: {choices[choice]!r} and {option!r}")
    return choices
