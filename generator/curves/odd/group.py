"""The group law in odd characteristic: maps the shared loops' formula names to projective ones."""

from ...ir.builder import Builder
from ...passes.routine import routine
from ..group import COMPLETE, TABULATED, Group


class ProjectiveGroup(Group):
    """Fixed tables keep their Z, so that they can hold the identity of a tiny group."""

    def own(self, name: str) -> str:
        plain = name.replace(TABULATED, COMPLETE).replace("add_affine", "add")
        return plain.replace(COMPLETE, "projective")

    @routine
    def phi(self, b: Builder) -> None:
        """r = phi(p), on a curve over GF(p)."""
        self.each_coordinate(b, self.field.frobenius(1))
