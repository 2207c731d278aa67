"""Chooses how to apply a ring homomorphism, such as a multi-squaring.

It is either one whole matrix, or a smaller one applied to pieces: see `substitutions.py`.
"""

from collections.abc import Callable
from functools import cached_property

from ...algebra.linear import Matrix
from ...choices import AUTO, Choice, always
from ...ir.nodes import Function, Ref
from ..field import Field
from .matrices import Matrices
from .substitutions import ByBlocks, ByLanes, ByPairs, ByShuffles

MULTISQUARE = Choice(
    "multisquare",
    "how a run of squarings is done; `table` serves variable-time functions only",
    dict.fromkeys((AUTO, "repeated", "matrix", "table"), always)
    | {"pieces": lambda site: site.target.lanes > 1},
)
WORDS_A_CYCLE = 4  # how fast a table arrives from the second-level cache


class Maps:
    def __init__(self, matrices: Matrices, wide: Callable[[], Field]) -> None:
        self.field, self.matrices, self._wide = matrices.field, matrices, wide

    def apply(self, r: Ref, a: Ref, name: str, matrix: Matrix, doc: str) -> None:
        """r = the image of a under the homomorphism, whose images must lie in this field."""
        if self.by_pieces:
            self.by_pieces.substitute(r, a, *self.by_pieces.encode(name, matrix, doc))
        else:
            self.matrices.constant_time(r, a, self.matrices.encode(name, matrix, doc))

    @cached_property
    def cycles(self) -> float:
        return self._cycles(self.by_pieces)

    def run_cycles(self, count: int) -> float:
        """The cost of `count` maps in a row. Only the first waits for its table."""
        return self.cycles + (count - 1) * self.field.cycles(self._kernel(self.by_pieces))

    @cached_property
    def by_pieces(self) -> ByLanes | ByShuffles | None:
        option, method = self.field.decisions[MULTISQUARE], self._pieces()
        if option == "matrix" or not method:
            return None
        return method if option == "pieces" or self._cycles(method) < self._cycles(None) else None

    def _pieces(self) -> ByLanes | ByShuffles | None:
        """The method that suits the layout and the target, if one does."""
        field, has_gfni = self.field, self.matrices.by_blocks
        if field.lanes > 1:
            return None if has_gfni else ByShuffles(field)
        if has_gfni:
            return ByBlocks(field, self._wide())
        return ByPairs(field, self._wide()) if self.matrices.wide.has("shuffle_halves") else None

    def _kernel(self, method: ByLanes | ByShuffles | None) -> Function:
        return method.substitute if method else self.matrices.constant_time

    def _cycles(self, method: ByLanes | ByShuffles | None) -> float:
        words = method.table_words if method else self.matrices.degree * self.field.words
        # With several lanes, half of the wait is spent on other work.
        fetching = words / WORDS_A_CYCLE / min(self.field.lanes, 2)
        return self.field.cycles(self._kernel(method)) + fetching
