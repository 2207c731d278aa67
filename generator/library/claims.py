"""What each kernel of a binary field should compute, and the proof that it is (bi)linear."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass

from ..algebra.rings import Embedding
from ..fields.binary.matrices import WINDOW as TABLE_WINDOW
from ..fields.binary.ring import RingField
from ..fields.field import Field
from ..ir import linearity
from ..ir.nodes import Function

# The claims that a basis can check in full. The model checks the others through their callers.
PROVABLE = "mul", "mul2", "sqr", "sqrt", "solve", "frobenius", "scale", "inward", "outward"
PRODUCTS: dict[str, list[tuple[int, ...]]] = {"mul": [(0, 1)], "mul2": [(0, 1), (2, 3)]}


@dataclass(frozen=True)
class Claim:
    """A compiled kernel and what it should compute, for the harness to check on a basis."""

    function: Function
    symbol: str
    meaning: str
    lanes: int
    words: int
    power: int = 0  # of a Frobenius map; for "scale", the factor
    normal: bool = False  # whether its words are in the spec's normal basis
    ring: Embedding | None = None  # that it computes in, or leads into or out of
    form: str = ""  # the field's

    @property
    def window(self) -> int:
        """How many bits index a table at once in a variable-time kernel; 0 for the others."""
        return TABLE_WINDOW if self.function.vartime else 0

    def prove(self) -> None:
        linearity.prove(self.function, self.words, self.lanes, PRODUCTS.get(self.meaning, [(0,)]))


def claims_of(
    fields: Iterable[Field], emitted: Collection[Function], symbol: Callable[[Function], str]
) -> Iterator[Claim]:
    for field in fields:
        for function in field.built.values():
            if (claim := function.claim) and claim.name in PROVABLE and function in emitted:
                about = symbol(function), claim.name, field.lanes, field.words
                ring = field.embedding if isinstance(field, RingField) else None
                is_normal = field.basis_kind == "normal"
                yield Claim(function, *about, claim.parameter, is_normal, ring, field.form)
