"""Multiplies by the cofactor and by the order, with unrolled chains found at generation time."""

from ..algebra import multibase
from ..algebra.multibase import Chain
from ..ir.builder import Builder
from ..ir.elements import Point
from ..passes.routine import Routines, routine
from ..spec.model import Curve
from .group import Group

MULTIPLES = {2: "double", 3: "triple", 5: "quintuple"}
TREE_KEPT = 8
# Below this order a table entry can equal the running total; no step of the binary chain does.
SMALL_ORDER = 1 << 12


class FixedScalars(Routines):
    def __init__(self, group: Group, curve: Curve) -> None:
        super().__init__("ec_{}")
        self.group, self.curve = group, curve

    @routine
    def clear_cofactor(self, b: Builder) -> None:
        """p = {self.curve.cofactor} p, for any point of the curve."""
        p, cofactor = self.group.point.output(b, "p"), self.curve.cofactor
        twos = (cofactor & -cofactor).bit_length() - 1
        b.step("The doublings come first: among points of odd order no addition can fail.")
        self.group.doublings(p, twos)
        p.value = self._multiple(p.value, min(_nafs(cofactor >> twos), key=multibase.cost))

    @routine
    def in_subgroup(self, b: Builder) -> None:
        """Returns a mask: whether (order - 1) p = -p."""
        group, n = self.group, self.curve.order - 1
        chains = [*_nafs(n), multibase.tree(n, tuple(MULTIPLES), TREE_KEPT)]
        chain = min(chains, key=multibase.cost) if n > SMALL_ORDER else multibase.naf(n, 1)
        p = group.law("lambda_from_complete")(group.point.input(b, "p"))
        *ours, z = self._multiple(p, chain)
        b.step("Only a point outside the subgroup meets an exception, and Z is then 0.")
        *theirs, other_z = group.negate(p)
        agree = z.vanishes() ^ -1
        for own, other in zip(ours, theirs, strict=True):
            agree &= (own * other_z + other * z).vanishes()
        b.returns(agree)

    def _multiple(self, p: Point, chain: Chain) -> Point:
        group, system = self.group, p.type.system
        add, odd = group.law(f"{system}_add"), {1: p}
        largest = max(abs(link.digit) for link in chain)
        twice = group.law(f"{system}_double")(p)
        for u in range(3, largest + 1, 2):
            odd[u] = add(odd[u - 2], twice).named(f"times_{u}")
        total = odd[chain[0].digit]
        for base, digit in chain[1:]:
            total = group.law(f"{system}_{MULTIPLES[base]}")(total)
            if digit:
                total = add(total, odd[digit] if digit > 0 else group.negate(odd[-digit]))
        return total


def _nafs(n: int) -> list[Chain]:
    return [multibase.naf(n, width) for width in range(1, 8)]
