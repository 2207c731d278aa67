"""A field or curve as it was parsed, before any of the mathematics is checked."""

from collections.abc import Mapping
from dataclasses import dataclass
from dataclasses import field as default

from ..algebra.towers import Tower
from ..errors import InputError
from .model import BinaryField, ExtensionField, NormalBasis


@dataclass(frozen=True)
class CurveDraft:
    """A curve's parameters as given. None marks a value that is to be derived."""

    a: int
    b: int
    order: int | None = None
    cofactor: int | None = None
    gx: int | None = None
    gy: int | None = None
    parity: int | None = None  # of a compressed generator, in place of gy


@dataclass(frozen=True)
class NormalDraft:
    """A normal basis as given. None asks for the smallest type, or for the default beta."""

    type: int | None = None
    beta: int | None = None
    optimal: bool = False  # only type 1 or 2 will do


@dataclass(frozen=True)
class Draft:
    """A binary field has `modulus` or `tower`, and any other has `extension`."""

    modulus: int = 0
    curve: CurveDraft | None = None
    name: str = ""
    description: str = ""
    aliases: tuple[str, ...] = ()
    choices: Mapping[str, str] = default(default_factory=dict)
    extension: ExtensionField | None = None
    tower: Tower | None = None  # the curve's values are then indexes
    normal: NormalDraft | None = None  # the basis of the bytes, and of the curve's values
    kernels: Mapping[str, str] = default(default_factory=dict)

    @property
    def field(self) -> BinaryField | ExtensionField:
        if self.normal and self.normal.type and self.normal.beta:
            return BinaryField(self.modulus, NormalBasis(self.normal.type, self.normal.beta))
        return self.extension or BinaryField(self.modulus, tower=self.tower)


def point_of(data: bytes, degree: int) -> tuple[int, int | None, int | None]:
    """Splits a SEC 1 point into (x, y, None), or (x, None, parity) if it is compressed."""
    size = (degree + 7) // 8
    x, y = int.from_bytes(data[1 : 1 + size]), int.from_bytes(data[1 + size :])
    if len(data) == 1 + size and data[0] in (2, 3):
        return x, None, data[0] & 1
    if len(data) == 1 + 2 * size and data[0] in (4, 6, 7):
        return x, y, None
    raise InputError("the generator is not a SEC 1 point of this field")


def unsupported(what: str) -> InputError:
    return InputError(
        f"{what}. fieldsmith supports binary fields GF(2^m), extensions of GF(p) for a prime p of "
        "up to 64 bits, towers over them, and subgroups of prime order of curves over those, such "
        "as K-283 and p61-m7"
    )
