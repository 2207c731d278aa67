"""Validated, vectorised C for finite fields and elliptic curves over them.

The names in `__all__` are public. The submodules are not.
"""

import os
import signal
import sys

# Until the command line takes charge of it, Ctrl-C ends the program without a traceback.
if signal.getsignal(signal.SIGINT) is signal.default_int_handler and (
    os.path.basename(sys.argv[0]) == "fieldsmith" or sys.orig_argv[1:3] == ["-m", "fieldsmith"]
):
    signal.signal(signal.SIGINT, signal.SIG_DFL)

# The generator and the harness are imported on first use, which keeps the command line quick.
import warnings
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from .generator.errors import InputError

if TYPE_CHECKING:
    from .generator.library.variant import Variant
    from .harness.load import Loaded

__all__ = ["InputError", "generate", "load"]


def generate(
    spec: str | os.PathLike[str],
    *,
    targets: str | Iterable[str] = (),
    choices: Mapping[str, str | int] | None = None,
    kernels: Mapping[str, str] | None = None,
    prefix: str | None = None,
    profile: str | os.PathLike[str] | None = None,
) -> dict[str, str]:
    """The C sources for a spec, by file name. Needs no compiler and writes nothing.

    `spec` is a name, a polynomial, a field or a file, and `profile` a file that `tune` wrote.
    `kernels` maps names to statements, as `--kernel` takes them. Bad input raises `InputError`.
    """
    from .generator.library.files import Library

    return dict(Library(_variant(spec, targets, choices, kernels, prefix, profile)).files)


def load(
    spec: str | os.PathLike[str],
    *,
    targets: str | Iterable[str] = (),
    choices: Mapping[str, str | int] | None = None,
    kernels: Mapping[str, str] | None = None,
    prefix: str | None = None,
    profile: str | os.PathLike[str] | None = None,
) -> "Loaded":
    """Compiles a spec and runs its self-test, but none of the other checks of `build`.

    The result has `field`, `curve`, which is None for a field alone, `kernels`, and `backend`,
    the name of the target in use. The arguments are those of `generate`.
    """
    from .generator.exports.python import for_numpy
    from .harness.load import load as load_variant

    return load_variant(for_numpy(_variant(spec, targets, choices, kernels, prefix, profile)))


def _variant(
    spec: str | os.PathLike[str],
    targets: str | Iterable[str],
    choices: Mapping[str, str | int] | None,
    kernels: Mapping[str, str] | None,
    prefix: str | None,
    profile: str | os.PathLike[str] | None,
) -> "Variant":
    from ._request import read_variants, warnings_for

    profiles = [] if profile is None else [profile]
    [variant] = read_variants([spec], targets, choices or {}, prefix, profiles, kernels)
    for warning in warnings_for(variant):
        warnings.warn(warning, stacklevel=3)
    return variant
