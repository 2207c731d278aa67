"""Between the basis that a spec's bytes are in and the basis that the kernels compute in."""

from dataclasses import replace
from functools import cached_property

from ...algebra import linear
from ...algebra.isomorphism import change_of_basis
from ...spec.model import Curve, Spec


class Basis:
    def __init__(self, spec: Spec) -> None:
        self.moduli = spec.binary.modulus, spec.working_modulus
        self.is_changed = bool(spec.representation)

    @property
    def inward(self) -> linear.Matrix:
        return change_of_basis(*self.moduli)

    @cached_property
    def outward(self) -> linear.Matrix:
        return linear.inverse(self.inward)

    @cached_property
    def constant_term(self) -> int:
        """The coefficients whose parity is the constant term in the spec's basis."""
        return (
            sum((image & 1) << i for i, image in enumerate(self.outward)) if self.is_changed else 1
        )

    def curve(self, curve: Curve) -> Curve:
        if not self.is_changed:
            return curve
        keys = "a", "b", "gx", "gy"
        return replace(
            curve, **{key: linear.apply(self.inward, getattr(curve, key)) for key in keys}
        )
