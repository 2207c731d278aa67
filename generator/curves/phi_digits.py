"""Recodes a scalar in base phi at run time. `algebra/phi.py` has the method and its bound."""

from ..algebra.phi import GUARD_BITS, Lattice
from ..ir.builder import Builder
from ..ir.nodes import Function, Ref
from ..passes.routine import Routines, family
from ..spec.model import Curve
from .integers import Integer, combine
from .window import store_odd_digits


def phi_digits(
    b: Builder, scalar: Ref, lattice: Lattice, radix: int, odd: bool, offset: int
) -> list[Integer]:
    """The scalar's digits in base phi, each plus `offset`, which must be at least their bound."""
    bits = 8 * scalar.buffer.size
    k = Integer.read(b, scalar, radix)
    b.step("q is near k/g, for g = x^2 - tx + p (Babai). Only its low limbs matter.", "q")
    needed, quotients = (2 * offset).bit_length() // radix + 1, []
    for i, coefficient in enumerate(lattice.adjugate):
        low, *high = k.quotient(coefficient, lattice.norm, bits, GUARD_BITS, nearest=not odd).limbs
        if odd:
            if_even, if_odd = (lattice.odd_parities(parity)[i] for parity in (0, 1))
            low += (low ^ if_even ^ k.limbs[0] & (if_even ^ if_odd)) & 1
        quotients.append(Integer((low, *high)[:needed], radix))
    b.step("The digits are the coefficients of k - q g.", "digit")
    return [
        combine(
            [(k, int(j == 0)), *zip(quotients, (-c for c in column), strict=True)],
            2 * offset,
            offset,
        )
        for j, column in enumerate(zip(*lattice.basis, strict=True))
    ]


class PhiRecoder(Routines):
    """Recodes a scalar into odd digits in base phi, and each of those into window digits."""

    def __init__(self, curve: Curve, lattice: Lattice, width: int, limb_bits: int) -> None:
        super().__init__(f"phi_{{}}_w{width}")
        self.curve, self.lattice, self.width = curve, lattice, width
        self.radix = limb_bits - limb_bits % (width - 1)
        self.rows = -(-(lattice.bound(odd=True) - 1).bit_length() // (width - 1))
        self.length = self.rows * lattice.rank

    def digits(self, count: int = 0) -> Function:
        return self.recode((count or self.length) // self.lattice.rank)

    @family
    def recode(self, b: Builder, rows: int) -> None:
        """For each of {self.lattice.rank} powers of phi, {0} digits, lowest first."""
        out = b.output("digits", rows * self.lattice.rank)
        k, offset = b.input("k", self.curve.scalar_bytes, 8), 1 << rows * (self.width - 1)
        for j, digit in enumerate(phi_digits(b, k, self.lattice, self.radix, True, offset)):
            store_odd_digits(b, out + j * rows, digit, rows, self.width)
