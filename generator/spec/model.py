"""The checked form of a field or curve, which the rest of fieldsmith works from."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from dataclasses import field as default
from functools import cached_property
from typing import ClassVar

from ..algebra import gf2, linear
from ..algebra.extension import Extension, nearest_power, signed
from ..algebra.normal import from_polynomial, to_polynomial
from ..algebra.towers import Tower, TowerExtension, binary_images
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
    normal: NormalBasis | None = None  # the basis of encodings; Python still uses polynomials
    tower: Tower | None = None  # likewise; `modulus` is then a generator's minimal polynomial
    characteristic: ClassVar[int] = 2

    @property
    def text(self) -> str:
        if self.tower:
            return f"GF(2){self.tower.steps_text}" + (" dense" if self.tower.is_dense else "")
        if self.normal:
            return f"GF(2^{self.degree}) normal type {self.normal.type}"
        return f"GF(2)[z]/({gf2.to_text(self.modulus)})"

    @property
    def identity(self) -> dict[str, str]:
        """The values that identify this field in manifests and profiles."""
        if self.tower:
            return {"modulus": self.text}
        basis = self.normal and {
            "normal_type": str(self.normal.type),
            "beta": hex(self.normal.beta),
        }
        return {"modulus": hex(self.modulus), **(basis or {})}

    def written(self, element: int) -> int:
        """The element's encoding, read as a big-endian integer."""
        if self.tower:
            places = self.tower.places
            return sum(1 << places[i] for i in gf2.exponents(self.coordinates(element)))
        return self.coordinates(element)

    @property
    def bits(self) -> int:
        """A mask of the bits that an encoding may have set."""
        return sum(1 << at for at in (self.tower.places if self.tower else range(self.degree)))

    def coordinates(self, element: int) -> int:
        """The element's bits in the basis of its encoding, without padding."""
        if self.tower:
            return linear.apply(self._to_tower, element)
        if self.normal:
            return linear.apply(from_polynomial(self.modulus, self.normal.beta), element)
        return element

    def of_coordinates(self, coordinates: int) -> int:
        if self.normal:
            return linear.apply(to_polynomial(self.modulus, self.normal.beta), coordinates)
        return self.of_index(coordinates)

    def of_index(self, index: int) -> int:
        """The element with these coordinates in its tower, or as a polynomial."""
        return linear.apply(binary_images(self.tower)[1], index) if self.tower else index

    @cached_property
    def _to_tower(self) -> linear.Matrix:
        return linear.inverse(tuple(self.of_index(1 << i) for i in range(self.degree)))

    @property
    def degree(self) -> int:
        return self.tower.degree if self.tower else self.modulus.bit_length() - 1

    @property
    def byte_length(self) -> int:
        return (self.tower.places[-1] if self.tower else self.degree - 1) // 8 + 1


@dataclass(frozen=True)
class ExtensionField:
    """GF(p)[x]/(x^degree - omega), with omega in [0, p), or else a tower.

    An element is held as its encoding, read as a big-endian integer.
    """

    characteristic: int
    degree: int
    omega: int
    tower: Tower | None = None  # also used for a single modulus that is not a binomial

    @cached_property
    def ring(self) -> Extension:
        if self.tower:
            return TowerExtension(self.tower)
        return Extension(self.characteristic, self.degree, self.omega)

    @property
    def byte_length(self) -> int:
        return self.degree * self.ring.stride // 8

    def written(self, element: int) -> int:
        return element

    @property
    def text(self) -> str:
        """The field in a notation that `read_spec` accepts."""
        p, (n, c) = self.characteristic, nearest_power(self.characteristic)
        prime = f"2^{n}{-c:+}" if p > 256 and c * c < 1 << n else str(p)
        if self.tower:
            return f"GF({prime}){self.tower.steps_text}"
        if self.degree > 1:
            return f"GF({prime})[x]/(x^{self.degree}{-signed(self.omega, p):+})"
        return f"GF({prime})"

    @property
    def identity(self) -> dict[str, str]:
        """The values that identify this field in manifests and profiles."""
        return {"characteristic": hex(self.characteristic), "modulus": self.text}


def is_koblitz(a: int, b: int) -> bool:
    """Whether the binary curve with these coefficients is a Koblitz curve."""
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
        """The values that identify this curve in manifests and profiles."""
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
    """A checked field, perhaps with a curve over it, and how its elements are to be held."""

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
    twist: int | None = None  # to compute by a tower's steps, holding each element a as a^(2^twist)
    layout: str = ""  # an element's layout in memory, if the user chose one
    kernels: Mapping[str, Statement] = default(default_factory=dict)

    @property
    def binary(self) -> BinaryField:
        """The field, for code that serves characteristic 2 alone."""
        assert isinstance(self.field, BinaryField)
        return self.field

    @property
    def leaves_its_polynomial(self) -> bool:
        """Whether an element's words are in another basis than that of the field's polynomial."""
        is_tower = isinstance(self.field, BinaryField) and self.field.tower
        return bool(self.representation or self.normal or is_tower)

    @property
    def by_steps(self) -> bool:
        """Whether a binary tower computes over its base field, rather than in one flat basis."""
        return self.twist is not None

    @property
    def inner(self) -> "Spec":
        """The spec that the word-level kernels serve: this one, or a tower's base field.

        The base field is held as multiples of z^s modulo z^s f, where s pads the degree to whole
        words.
        """
        if not self.by_steps:
            return self
        assert self.binary.tower
        step = self.binary.tower.steps[0]
        f = self.binary.tower.index([*step.tail, 1])
        return Spec(self.name, BinaryField(f), representation=f << -step.degree % 64)

    @property
    def working_modulus(self) -> int:
        return self.representation or self.binary.modulus
