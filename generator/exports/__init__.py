"""The kinds of `export`: projects and drop-ins for other libraries, over the same kernels."""

from importlib import import_module
from typing import TYPE_CHECKING

from ..errors import unknown

if TYPE_CHECKING:  # the command line reads KINDS as it starts
    from .project import Kind

KINDS = ("header", "cmake", "openssl", "python", "rust", "go", "relic", "cryptopp", "tiny-ecdh")
HARDWARE = "verilog"  # has no C, and so is no `Kind`


def kind_named(name: str) -> "Kind":
    if name.lower() not in KINDS:
        raise unknown("kind of export", name, [*KINDS, HARDWARE])
    kind: Kind = import_module(f".{name.lower().replace('-', '_')}", __package__).KIND
    return kind
