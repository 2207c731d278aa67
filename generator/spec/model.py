"""A spec as understood. Every instance that `read_spec` returns has been checked."""

from collections.abc import Mapping
from dataclasses import dataclass
from dataclasses import field as default


@dataclass(frozen=True)
class BinaryField:
    """GF(2)[z] modulo an irreducible polynomial; bit i of `modulus` is the coefficient of z^i."""

    modulus: int

    @property
    def degree(self) -> int:
        return self.modulus.bit_length() - 1

    @property
    def byte_length(self) -> int:
        return (self.degree + 7) // 8


@dataclass(frozen=True)
class Curve:
    """y^2 + xy = x^3 + ax^2 + b, with a generator (gx, gy) of prime order."""

    a: int
    b: int
    order: int
    cofactor: int
    gx: int
    gy: int

    @property
    def is_koblitz(self) -> bool:
        return self.b == 1 and self.a < 2

    @property
    def scalar_bytes(self) -> int:
        return (self.order.bit_length() + 7) // 8


@dataclass(frozen=True)
class Spec:
    name: str  # the default prefix: a lower-case C identifier
    field: BinaryField
    curve: Curve | None = None
    choices: Mapping[str, str] = default(default_factory=dict)
    aliases: tuple[str, ...] = ()  # the standard names of a named spec, the usual one first
    argument: str = ""  # a SPEC that gives this spec again; never holds a directory
    warnings: tuple[str, ...] = ()
    representation: int = 0  # another modulus to compute over; bytes stay the field's own
    description: str = ""

    @property
    def working_modulus(self) -> int:
        return self.representation or self.field.modulus
