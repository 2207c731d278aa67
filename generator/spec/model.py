"""A spec as understood. Every instance that `read_spec` returns has been checked."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from dataclasses import field as default
from functools import cached_property
from typing import ClassVar

from ..algebra import gf2, linear
from ..algebra.extension import Extension, nearest_power, signed
from ..algebra.normal import from_polynomial
from .statement import Statement


@dataclass(frozen=True)
class NormalBasis:
    """A Gaussian normal basis: the conjugates of `beta`, given in the field's polynomial basis."""

    type: int
    beta: int


@dataclass(frozen=True)
class BinaryField:
    """GF(2)[z] modulo an irreducible polynomial; bit i of `modulus` is the coefficient of z^i."""

    modulus: int
    normal: NormalBasis | None = None  # of its bytes; in Python, elements stay polynomials
    characteristic: ClassVar[int] = 2

    @property
    def text(self) -> str:
        if self.normal:
            return f"GF(2^{self.degree}) normal type {self.normal.type}"
        return f"GF(2)[z]/({gf2.to_text(self.modulus)})"

    @property
    def identity(self) -> dict[str, str]:
        """What manifests and profiles know it by."""
        basis = self.normal and {
            "normal_type": str(self.normal.type),
            "beta": hex(self.normal.beta),
        }
        return {"modulus": hex(self.modulus), **(basis or {})}

    def written(self, element: int) -> int:
        """The integer that an element's bytes spell."""
        if not self.normal:
            return element
        return linear.apply(from_polynomial(self.modulus, self.normal.beta), element)

    @property
    def degree(self) -> int:
        return self.modulus.bit_length() - 1

    @property
    def byte_length(self) -> int:
        return (self.degree + 7) // 8


@dataclass(frozen=True)
class ExtensionField:
    """GF(p)[x]/(x^degree - omega), with omega in [0, p). An element is the integer of its bytes."""

    characteristic: int
    degree: int
    omega: int

    @cached_property
    def ring(self) -> Extension:
        return Extension(self.characteristic, self.degree, self.omega)

    @property
    def byte_length(self) -> int:
        return self.degree * self.ring.stride // 8

    def written(self, element: int) -> int:
        return element

    @property
    def text(self) -> str:
        """A SPEC that gives it again."""
        p, (n, c) = self.characteristic, nearest_power(self.characteristic)
        prime = f"2^{n}{-c:+}" if p > 256 and c * c < 1 << n else str(p)
        return f"GF({prime})" + f"[x]/(x^{self.degree}{-signed(self.omega, p):+})" * (
            self.degree > 1
        )

    @property
    def identity(self) -> dict[str, str]:
        """What manifests and profiles know it by."""
        return {"characteristic": hex(self.characteristic), "modulus": self.text}


def is_koblitz(a: int, b: int) -> bool:
    """Of a binary curve with these coefficients."""
    return b == 1 and a < 2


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
        return is_koblitz(self.a, self.b)

    @property
    def identity(self) -> dict[str, str]:
        """What manifests and profiles know it by."""
        return {number.name: hex(getattr(self, number.name)) for number in fields(Curve)}

    @property
    def scalar_bytes(self) -> int:
        return (self.order.bit_length() + 7) // 8


@dataclass(frozen=True)
class OddCurve(Curve):
    """y^2 = x^3 + ax + b. If a and b lie in GF(p), the curve has p + 1 - `trace` points there."""

    trace: int | None = None

    @property
    def is_koblitz(self) -> bool:
        return False


@dataclass(frozen=True)
class Spec:
    name: str  # the default prefix: a lower-case C identifier
    field: BinaryField | ExtensionField
    curve: Curve | None = None
    choices: Mapping[str, str] = default(default_factory=dict)
    aliases: tuple[str, ...] = ()  # the standard names of a named spec, the usual one first
    argument: str = ""  # a SPEC that gives this spec again; never holds a directory
    warnings: tuple[str, ...] = ()
    representation: int = 0  # another modulus to compute over; bytes stay the field's own
    description: str = ""
    normal: NormalBasis | None = None  # to compute in, in place of any polynomial basis
    layout: str = ""  # of an element in memory, once it is asked for and so is public
    kernels: Mapping[str, Statement] = default(default_factory=dict)

    @property
    def binary(self) -> BinaryField:
        """The field, for code that serves characteristic 2 alone."""
        assert isinstance(self.field, BinaryField)
        return self.field

    @property
    def leaves_its_polynomial(self) -> bool:
        """Whether an element's words are in another basis than that of the field's polynomial."""
        return bool(self.representation or self.normal)

    @property
    def working_modulus(self) -> int:
        return self.representation or self.binary.modulus
