"""Puts together all the hardware modules for one spec."""

from collections.abc import Mapping

from ..spec.model import Spec
from ..spec.prefix import check_prefix
from .core import Core
from .fields import MAPS, Field
from .options import SERIAL, settled
from .rtl import Module


class Design:
    def __init__(self, spec: Spec, settings: Mapping[str, str], prefix: str | None = None) -> None:
        self.settings, self.prefix = settings, check_prefix(spec.name if prefix is None else prefix)
        self.spec, self.options = settled(spec, settings)

    @property
    def warnings(self) -> list[str]:
        has_none = self.spec.curve and not self.spec.curve.is_koblitz
        lacks = ["it is no Koblitz curve, so only its field gets modules"] if has_none else []
        return [*self.spec.warnings, *lacks]

    def modules(self) -> tuple[dict[str, Module], Core | None]:
        """The public modules, keyed by operation, and the kP core if the spec has one."""
        field, curve = Field(self.prefix, self.spec, self.options), self.spec.curve
        public = {MAPS[which][0]: field.map(which) for which in MAPS}
        public["mul"] = field.product(field.inner.mul)
        if not field.inner.normal:
            public["reduce"] = field.inner.map("reduce")
        if self.options.multiplier == SERIAL:
            public["mul_serial"] = field.product(field.inner.mul_serial)
        if not (curve and curve.is_koblitz):
            return public, None
        core = Core(self.prefix, field, curve, self.options)
        return public | {"point_mul": core.module}, core
