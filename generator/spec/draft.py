"""What a notation or a file said, before any of the mathematics is checked."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..errors import InputError


@dataclass(frozen=True)
class CurveDraft:
    """None stands for a value to derive."""

    a: int
    b: int
    order: int | None = None
    cofactor: int | None = None
    gx: int | None = None
    gy: int | None = None
    parity: int | None = None  # of a compressed generator, in place of gy


@dataclass(frozen=True)
class Draft:
    modulus: int
    curve: CurveDraft | None = None
    name: str = ""
    description: str = ""
    aliases: tuple[str, ...] = ()
    choices: Mapping[str, str] = field(default_factory=dict)


def unsupported(what: str) -> InputError:
    return InputError(
        f"{what}. fieldsmith supports binary fields GF(2^m) in a polynomial basis, and subgroups "
        "of prime order of the curves y^2 + xy = x^3 + ax^2 + b over them, such as K-283 and B-283"
    )
