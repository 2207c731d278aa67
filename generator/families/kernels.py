"""The field, array and curve code that a family of fields hands to a back end."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ..arrays.entries import Arrays
from ..curves.points import Points
from ..fields.field import Elements, Field
from ..formulas import Formula


@dataclass(frozen=True)
class Kernels:
    arrays: Arrays  # has the narrow field and the wide one
    elements: Elements
    points: Points[Any] | None
    linear: Sequence[Field] = ()  # the fields whose kernels are linear or bilinear over GF(2)
    formulas: Callable[[], list[Formula]] = list  # that the products were built from
