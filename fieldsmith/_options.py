"""The options, exit statuses and helpers that several commands share."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from . import _display as display
from .generator.errors import InputError
from .generator.targets import TARGETS

if TYPE_CHECKING:
    from .generator.hardware.design import Design
    from .generator.library.variant import Variant

FAILED, BAD_INPUT = 1, 2


def one_of(names: Iterable[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} or {last}"


def complete_spec(incomplete: str) -> list[str]:
    """Names for shell completion. If none matches, the shell offers files."""
    from .generator.spec import named_specs

    names = (draft.aliases[0] for draft in named_specs())
    return [name for name in names if name.startswith(incomplete)]


def _target_option(action: str, note: str) -> object:
    text = f"{action} this instruction set only: {one_of(TARGETS)}. Repeatable. {note}"
    return Option("--target", metavar="TARGET", help=text, autocompletion=lambda: list(TARGETS))


def _limit_jobs(jobs: int | None) -> None:
    if jobs:  # through the environment, so that child processes keep to it too
        os.environ["FIELDSMITH_JOBS"] = str(jobs)


SPEC = (
    "The field or curve: a name from `fieldsmith list` (K-283), a polynomial over GF(2) "
    "('z^233 + z^74 + 1'), a field ('GF(2^29-3)[x]/(x^7-2)'), or a TOML, JSON, PEM or DER file. "
    "Add 'normal' for a normal basis ('GF(2^163) normal')."
)
Specs = Annotated[list[str], Argument(metavar="SPEC", help=SPEC, autocompletion=complete_spec)]
Out = Annotated[Path, Option("-o", "--out", metavar="DIR", help="Write the output to DIR/PREFIX/.")]
# Scripts may give every command the same options, even one that writes no file.
UnusedOut = Annotated[Path | None, Option("-o", "--out", hidden=True)]
Prefix = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="Start every C name and file name with NAME. By default this PREFIX comes from "
        "the SPEC, such as k283.",
    ),
]
Targets = Annotated[
    list[str] | None,
    _target_option(
        "Generate code for",
        "By default a library holds the common ones, and picks the best at run time.",
    ),
]
TunedTargets = Annotated[
    list[str] | None, _target_option("Tune", "The default is the best one that this CPU runs.")
]
RankedTargets = Annotated[
    list[str] | None,
    _target_option("Estimate costs for", "The best one that this CPU runs decides the ranking."),
]
Settings = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="CHOICE=OPTION",
        help="Pick an algorithm or a feature, such as optimise=size. `fieldsmith show SPEC` "
        "lists the choices. Repeatable.",
    ),
]
Kernels = Annotated[
    list[str] | None,
    Option(
        "--kernel",
        metavar="'NAME: STATEMENT'",
        help="Add a function of your own that loops over arrays of field elements, such as "
        "'mix: r[i] = a[i] + c * b[i]'. Repeatable.",
    ),
]
Profiles = Annotated[
    list[Path] | None,
    Option(
        "--profile",
        metavar="FILE",
        help="Use the choices that `fieldsmith tune` saved in FILE. Give it once for each "
        "SPEC that was tuned.",
    ),
]
Jobs = Annotated[
    int | None,
    Option(
        "-j",
        "--jobs",
        metavar="N",
        min=1,
        max=1024,
        callback=_limit_jobs,
        help="Use at most N CPU cores. The default is all of them.",
    ),
]
Json = Annotated[bool, Option("--json", help="Print the result as JSON, for scripts.")]


def variants_of(
    specs: list[str],
    targets: list[str] | None,
    settings: list[str] | None,
    kernels: list[str] | None,
    prefix: str | None,
    profiles: list[Path] | None = None,
) -> list["Variant"]:
    from ._request import parse_kernels, parse_settings, read_variants, warnings_for

    choices, statements = parse_settings(settings or ()), parse_kernels(kernels or ())
    variants = read_variants(specs, targets or (), choices, prefix, profiles or (), statements)
    for variant in variants:
        for warning in warnings_for(variant):
            display.warning(f"{variant.prefix}: {warning}")
    return variants


def designs_of(
    specs: list[str], settings: list[str] | None, prefix: str | None, has_c_options: bool
) -> list["Design"]:
    from ._request import parse_settings, read_designs

    if has_c_options:
        raise InputError("--target, --kernel and --profile are for C, and not for Verilog")
    designs = read_designs(specs, parse_settings(settings or ()), prefix)
    for design in designs:
        for warning in design.warnings:
            display.warning(f"{design.prefix}: {warning}")
    return designs


def documents(results: Sequence[object]) -> None:
    """Prints JSON: an object for one SPEC, or an array for several."""
    display.document(results[0] if len(results) == 1 else results)
