"""Multiplies a matrix by rows of elements, as erasure codes do.

The work is tiled, so that each input is loaded once for several rows of the matrix.
"""

from collections.abc import Callable
from typing import Any

from ..ir.builder import Builder
from ..ir.nodes import Ref
from ..passes.routine import Routines, family, routine
from .form import Form

STACK_WORDS, MOST_COLUMNS = 2048, 32  # of the factors of one tile


class Matrix(Routines):
    def __init__(self, form: Form[Any]) -> None:
        super().__init__("gf_{}")
        self.form, self.codec, (self.rows, self.depth) = form, form.codec, form.tile
        self.columns = max(1, min(MOST_COLUMNS, STACK_WORDS // self.rows // form.factor_words))

    @routine
    def matrix(self, b: Builder) -> None:
        """out[j][i] = the sum over k of matrix[j*columns + k] in[k][i]."""
        out, inputs, matrix = self._declare(b)
        rows, columns, n = (b.argument(name, secret=False) for name in ("rows", "columns", "n"))
        with b.when(n), b.loop(columns + columns.below(1), step=self.columns) as k:
            start = b.const(0)
            for height in (self.rows >> i for i in range(self.rows.bit_length())):
                with b.loop(stop := rows & -height, start, height) as j:
                    corner = matrix + (j * columns + k) * self.codec.size
                    self.tile(height)(out + j, inputs, corner, columns, k, n)
                start = stop

    @family
    def tile(self, b: Builder, height: int) -> None:
        """{0} rows of the product, for up to {self.columns} columns from `first` on."""
        form, codec, size = self.form, self.codec, self.codec.size
        out, inputs, matrix = self._declare(b)
        columns, first, n = (b.argument(name, secret=False) for name in ("columns", "first", "n"))
        width, step = (columns - first).at_most(self.columns), self.depth * form.count
        factors = form.shelf(b, "factors", height * self.columns, True)
        with b.loop(width) as k, b.loop(height) as j:
            factors[k * height + j] = form.factor(form.splat(b, matrix + (j * columns + k) * size))
        results = [b.row(out + j) for j in range(height)]

        def advance(
            depth: int, load: Callable[[Ref], Any], store: Callable[[Ref, Any], None]
        ) -> None:
            offsets, zero = [g * form.count * size for g in range(depth)], form.constant(b, 0)
            totals = [[form.carry(b, "total", zero) for _ in offsets] for _ in results]
            places = [
                (total, row + at)
                for row, own in zip(results, totals, strict=True)
                for at, total in zip(offsets, own, strict=True)
            ]
            with b.when(first):
                for total, place in places:
                    total.value = load(place)
            with b.loop(width) as k:
                row = b.row(inputs + first + k)
                groups = [load(row + at) for at in offsets]
                for j, own in enumerate(totals):
                    factor = factors[k * height + j]
                    for total, x in zip(own, groups, strict=True):
                        total.value = form.combine([(x, factor)], [total.value])
            for total, place in places:
                store(place, total.value)

        with b.loop(whole := n & -step, step=step) as i:
            at = i * size
            advance(
                self.depth,
                lambda row: form.load(b, row + at),
                lambda row, x: form.store(b, row + at, x),
            )
        if step == 1:
            return
        with b.loop(n, whole, form.count) as i:
            last, rest = codec.array(b, "last", form.count), (n - i).at_most(form.count)

            def load_rest(row: Ref) -> Any:
                codec.fill(last, row + i * size, rest, form.count)
                return form.load(b, last)

            def store_rest(row: Ref, x: Any) -> None:
                form.store(b, last, x)
                codec.fill(row + i * size, last, rest, 0)

            advance(1, load_rest, store_rest)

    def _declare(self, b: Builder) -> tuple[Ref, Ref, Ref]:
        out, inputs = (
            b.rows("out", "output", self.codec.bits),
            b.rows("in", "input", self.codec.bits),
        )
        return out, inputs, self.codec.input(b, "matrix")
