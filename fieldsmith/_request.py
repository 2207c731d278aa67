"""Turns the arguments of the command line or the Python API into variants to generate."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from .generator.errors import InputError, quoted
from .generator.library.profile import Profile, read_profile
from .generator.library.variant import Variant
from .generator.spec import read_spec
from .generator.spec.checking import with_kernels
from .generator.spec.model import Spec
from .harness.system.host import cpu_name

if TYPE_CHECKING:
    from .generator.hardware.design import Design


def read_variants(
    specs: Sequence[str | os.PathLike[str]],
    targets: str | Iterable[str],
    choices: Mapping[str, str | int],
    prefix: str | None,
    profiles: Sequence[str | os.PathLike[str]] = (),
    kernels: Mapping[str, str] | None = None,
) -> list[Variant]:
    _check_count(specs, prefix)
    listed = targets if isinstance(targets, str) else ",".join(targets)
    names = listed.replace(",", " ").split()
    options = {choice: str(option) for choice, option in choices.items()}
    read = [with_kernels(read_spec(spec), kernels or {}) for spec in specs]
    tuned = [read_profile(Path(profile)) for profile in profiles]
    for profile in tuned:
        if not any(map(profile.suits, read)):  # the others are checked in their representation
            profile.check(read[0])
    variants = [Variant.of(spec, names, options, prefix, _profile(spec, tuned)) for spec in read]
    _check_distinct(specs, [variant.prefix for variant in variants])
    return variants


def read_designs(
    specs: Sequence[str], choices: Mapping[str, str], prefix: str | None
) -> list["Design"]:
    from .generator.hardware.design import Design  # it needs numpy

    _check_count(specs, prefix)
    designs = [Design(read_spec(spec), choices, prefix) for spec in specs]
    _check_distinct(specs, [design.prefix for design in designs])
    return designs


def _check_count(specs: Sequence[object], prefix: str | None) -> None:
    if prefix is not None and len(specs) > 1:
        raise InputError("--prefix names one output, so it takes one SPEC")


def _check_distinct(specs: Sequence[object], prefixes: Sequence[str]) -> None:
    owners: dict[str, str] = {}
    for spec, prefix in zip(map(str, specs), prefixes, strict=True):
        if prefix in owners:
            raise InputError(
                f"{quoted(owners[prefix])} and {quoted(spec)} both have the prefix {prefix}; "
                "give one of them alone, with --prefix"
            )
        owners[prefix] = spec


def _profile(spec: Spec, profiles: Sequence[Profile]) -> Profile | None:
    own = [profile for profile in profiles if profile.suits(spec)]
    if len(own) > 1:
        raise InputError(f"{own[0].name} and {own[1].name} are both profiles of {spec.name}")
    return own[0] if own else None


def warnings_for(variant: Variant) -> Iterator[str]:
    yield from variant.spec.warnings
    if profile := variant.profile:
        used = [target for target in variant.target_names if target in profile.targets]
        if not used:
            yield f"{profile.name} has no choices for {' or '.join(variant.target_names)}"
        for target in used:
            if (cpu := profile.targets[target].get("cpu", cpu_name())) != cpu_name():
                yield f"{profile.name} was tuned for {target} on another CPU: {quoted(cpu)}"


def parse_settings(settings: Iterable[str]) -> dict[str, str]:
    """Reads the values of `--set`, each CHOICE=OPTION."""
    choices: dict[str, str] = {}
    for setting in settings:
        choice, _, option = (part.strip() for part in setting.lower().partition("="))
        if not choice or not option:
            raise InputError(f"--set takes CHOICE=OPTION, not {quoted(setting)}")
        if choices.setdefault(choice, option) != option:
            both = f"{quoted(choices[choice])} and {quoted(option)}"
            raise InputError(f"--set gives {quoted(choice)} twice: {both}")
    return choices


def parse_kernels(kernels: Iterable[str]) -> dict[str, str]:
    """Reads the values of `--kernel`, each NAME: STATEMENT."""
    statements: dict[str, str] = {}
    for kernel in kernels:
        name, colon, statement = (part.strip() for part in kernel.partition(":"))
        if not colon or not name:
            raise InputError(
                f"--kernel takes a name, a colon and a statement, such as "
                f"'mix: r[i] = a[i] + c * b[i]', not {quoted(kernel)}"
            )
        if statements.setdefault(name, statement) != statement:
            raise InputError(f"--kernel gives {quoted(name)} twice")
    return statements
