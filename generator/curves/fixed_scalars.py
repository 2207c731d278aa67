"""Multiples by the cofactor and the order, whose chains are found beforehand and unrolled."""

from ..algebra import multibase
from ..algebra.multibase import Chain
from ..ir.builder import Builder
from ..ir.nodes import Ref
from ..ir.routine import Routines, routine
from ..spec.model import Curve
from .group import COMPLETE, Group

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
        p, cofactor = b.output("p", self.group.size), self.curve.cofactor
        twos = (cofactor & -cofactor).bit_length() - 1
        b.step("The doublings come first: among points of odd order no addition can fail.")
        self.group.doublings(p, twos)
        self._unroll(b, COMPLETE, p, min(_nafs(cofactor >> twos), key=multibase.cost))

    @routine
    def in_subgroup(self, b: Builder) -> None:
        """Returns a mask: whether (order - 1) p = -p."""
        group, field, n = self.group, self.group.field, self.curve.order - 1
        chains = [*_nafs(n), multibase.tree(n, tuple(MULTIPLES), TREE_KEPT)]
        chain = min(chains, key=multibase.cost) if n > SMALL_ORDER else multibase.naf(n, 1)
        p, total = group.new(b, "start", 1, "lambda"), group.new(b, "total", 1, "lambda")
        group.law("lambda_from_complete")(p, b.input("p", group.size))
        group.copy_in("lambda")(total, p)
        self._unroll(b, "lambda", total, chain)
        b.step("Only a point outside the subgroup meets an exception, and Z is then 0.")
        group.law("lambda_negate")(p, p)
        (*ours, z), (*theirs, other_z) = group.parts(total, "lambda"), group.parts(p, "lambda")
        agree = field.is_zero(b, z) ^ -1
        for own, other in zip(ours, theirs, strict=True):
            field.mul2(own, own, other_z, other, z)
            agree &= field.is_zero(b, own)
        b.returns(agree)

    def _unroll(self, b: Builder, system: str, p: Ref, chain: Chain) -> None:
        if len(chain) == 1 and chain[0].digit == 1:
            return
        group, add = self.group, self.group.law(f"{system}_add")
        largest = max(abs(link.digit) for link in chain)
        odd = {u: group.new(b, f"times_{u}", 1, system) for u in range(1, largest + 1, 2)}
        spare = group.new(b, "spare", 1, system)
        group.copy_in(system)(odd[1], p)
        if largest > 1:
            group.law(f"{system}_double")(spare, p)
        for u in range(3, largest + 1, 2):
            add(odd[u], odd[u - 2], spare)
        group.copy_in(system)(p, odd[chain[0].digit])
        for base, digit in chain[1:]:
            group.law(f"{system}_{MULTIPLES[base]}")(p, p)
            if digit < 0:
                group.law(f"{system}_negate")(spare, odd[-digit])
            if digit:
                add(p, p, odd.get(digit, spare))


def _nafs(n: int) -> list[Chain]:
    return [multibase.naf(n, width) for width in range(1, 8)]
