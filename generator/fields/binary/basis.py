"""Changes of basis between a field's byte encoding and the basis that its kernels compute in.

Both are reached from the *standard* basis, that of the field's own polynomial.
"""

from dataclasses import replace
from functools import cached_property

from ...algebra import gf2, linear, normal
from ...algebra.isomorphism import change_of_basis
from ...algebra.linear import Matrix
from ...spec.model import BinaryField, Curve, NormalBasis, Spec


class Basis:
    def __init__(self, field: BinaryField, held: NormalBasis | int) -> None:
        """`held` is a normal basis, or the modulus of a polynomial one."""
        self.field, self.held = field, held
        self.is_changed = held != (field.normal or field.modulus) or bool(field.tower)
        self.is_standard = held == field.modulus

    @cached_property
    def from_standard(self) -> Matrix:
        if isinstance(self.held, NormalBasis):
            return normal.from_polynomial(self.field.modulus, self.held.beta)
        if self.is_standard:
            return tuple(1 << i for i in range(self.field.degree))
        return change_of_basis(self.field.modulus, self.held)

    @cached_property
    def to_standard(self) -> Matrix:
        return linear.inverse(self.from_standard)

    @cached_property
    def outward(self) -> Matrix:
        return tuple(map(self.field.coordinates, self.to_standard))

    @cached_property
    def inward(self) -> Matrix:
        return linear.inverse(self.outward)

    @cached_property
    def constant_term(self) -> int:
        """A mask of the coefficients whose parity is the last bit of an element's encoding."""
        images = self.outward if self.is_changed else (1,)
        return sum((image & 1) << i for i, image in enumerate(images))

    def curve(self, curve: Curve) -> Curve:
        """The curve, with its constants converted to the polynomial basis that kernels use."""
        if self.is_standard or isinstance(self.held, NormalBasis):
            return curve
        keys = "a", "b", "gx", "gy"
        moved = {key: linear.apply(self.from_standard, getattr(curve, key)) for key in keys}
        return replace(curve, **moved)


class SteppedBasis(Basis):
    """For a tower that is computed by its steps. Constants stay in the standard basis."""

    def __init__(self, spec: Spec) -> None:
        super().__init__(spec.binary, spec.binary.modulus)
        self.twist = spec.twist or 0
        self._below = gf2.Residues(spec.inner.binary.modulus)
        self._stride = gf2.degree(spec.inner.working_modulus)

    @cached_property
    def from_standard(self) -> Matrix:
        f, n, stride = self._below.modulus, self._below.degree, self._stride
        inverse, low = gf2.inverse_series(f, stride - n), (1 << stride - n) - 1

        def words(index: int) -> int:
            parts = (index >> at & (1 << n) - 1 for at in range(0, self.field.degree, n))
            entered = (c ^ gf2.multiply(gf2.multiply(c & low, inverse) & low, f) for c in parts)
            return sum(c << j * stride for j, c in enumerate(entered))

        twisted = linear.frobenius(self.field.modulus, self.twist)
        return tuple(words(self.field.coordinates(a)) for a in twisted)

    @cached_property
    def to_standard(self) -> Matrix:
        n, back = self._below.degree, linear.frobenius(self.field.modulus, -self.twist)
        bits = [self._below.reduce(1 << i) for i in range(self._stride)]
        indexes = (c << at for at in range(0, self.field.degree, n) for c in bits)
        return tuple(linear.apply(back, self.field.of_index(index)) for index in indexes)

    def functional(self, mask: int) -> int:
        """Converts a parity mask from the standard basis to the words of an element."""
        return sum((a & mask).bit_count() % 2 << i for i, a in enumerate(self.to_standard))
