"""What the programs of one curve share on one target."""

from ..choices import Decisions
from ..fields.field import Field
from ..ir.builder import Builder
from ..ir.nodes import Ref
from ..spec.model import Curve
from .base import base_point
from .group import Group
from .recoding import Recoder


class Context:
    def __init__(self, decisions: Decisions, curve: Curve, narrow: Field, wide: Field) -> None:
        spec = decisions.site.spec
        self.decisions, self.curve = decisions, curve
        self.degree, self.base = spec.field.degree, base_point(spec.working_modulus, curve)
        self.narrow = Group(narrow, self.curve.a, decisions)
        self.wide = self.narrow if wide is narrow else Group(wide, self.curve.a, decisions)
        self._recoders: dict[tuple[int, bool], Recoder] = {}

    def recoder(self, width: int, regular: bool) -> Recoder:
        key = width, regular
        if key not in self._recoders:
            self._recoders[key] = Recoder(self.curve, self.degree, width, regular)
        return self._recoders[key]

    def scalar(self, b: Builder, name: str) -> Ref:
        return b.input(name, self.curve.scalar_bytes, 8)
