"""Between the basis that a spec's bytes are in and the basis that the kernels compute in.

Both are reached from the *standard* basis, that of the field's own polynomial.
"""

from dataclasses import replace
from functools import cached_property

from ...algebra import linear, normal
from ...algebra.isomorphism import change_of_basis
from ...algebra.linear import Matrix
from ...spec.model import BinaryField, Curve, NormalBasis


class Basis:
    def __init__(self, field: BinaryField, held: NormalBasis | int) -> None:
        """`held` is a normal basis, or the modulus of a polynomial one."""
        self.field, self.held = field, held
        self.is_changed = held != (field.normal or field.modulus)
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
        return tuple(map(self.field.written, self.to_standard))

    @cached_property
    def inward(self) -> Matrix:
        return linear.inverse(self.outward)

    @cached_property
    def constant_term(self) -> int:
        """The coefficients whose parity is the last bit of an encoding."""
        images = self.outward if self.is_changed else (1,)
        return sum((image & 1) << i for i, image in enumerate(images))

    def curve(self, curve: Curve) -> Curve:
        """Over the polynomial that constants are given in."""
        if self.is_standard or isinstance(self.held, NormalBasis):
            return curve
        keys = "a", "b", "gx", "gy"
        moved = {key: linear.apply(self.from_standard, getattr(curve, key)) for key in keys}
        return replace(curve, **moved)
