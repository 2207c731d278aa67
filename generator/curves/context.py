"""The objects that all of one curve's programs share on one target."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from ..choices import Decisions
from ..ir.builder import Builder
from ..ir.nodes import Function, Ref, table
from ..spec.model import Curve
from .base import BasePoint
from .group import Group
from .packed import Packed


def order_table(order: int) -> Ref:
    """The group's order, as a constant big-endian scalar."""
    data = order.to_bytes((order.bit_length() + 7) // 8)
    return table("order_bytes", tuple(data), "The order of the generator.", 8)


class Recoding(Protocol):
    length: int  # the fewest digits that serve every scalar

    def digits(self, count: int = 0) -> Function: ...


@dataclass(frozen=True, eq=False)
class Context:
    decisions: Decisions
    curve: Curve
    base: BasePoint
    narrow: Group
    wide: Group
    packed: Packed | None
    recoder: Callable[..., Recoding]  # takes a width, and gives regular digits

    @property
    def degree(self) -> int:
        return self.base.field.degree

    def scalar(self, b: Builder, name: str) -> Ref:
        return b.input(name, self.curve.scalar_bytes, 8)
