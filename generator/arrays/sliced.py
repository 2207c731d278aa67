"""The array form for binary towers over GF(2^8): register i holds byte i of many elements.

Products follow the steps down to bytes, which GFNI multiplies. That spares the three changes of
basis that carry-less products would need.
"""

from collections.abc import Sequence
from functools import partial, reduce
from itertools import product
from operator import xor
from typing import Any

from ..algebra import linear
from ..algebra.isomorphism import change_of_basis
from ..algebra.towers import Tower, binary_images
from ..fields.binary.bytewise import map_bytes, perfect_shuffle
from ..fields.layout import Layout
from ..formulas import formula
from ..ir.builder import Builder
from ..ir.meanings import AES
from ..ir.nodes import Ref, Value
from ..passes.routine import Routines, family
from .codec import TowerCodec
from .form import Factor
from .planes import PlaneForm
from .registers import Group, Prepared, RegisterForm, Registers, in_each, item_at

BLOCK_BYTES = 16


def sliced_form(codec: TowerCodec) -> "SlicedForm | None":
    tower, size = codec.basis.field.tower, codec.storage.bytes
    assert tower
    has_bytes = any(level.degree == 8 for level in tower.levels) and tower.degree == 8 * size
    fits = BLOCK_BYTES % size == 0 and Layout.wide(codec.target).has("shuffle_bytes")
    return SlicedForm(codec, tower) if has_bytes and fits else None


def _added(x: Registers, y: Registers) -> Registers:
    return list(map(xor, x, y))


class SlicedForm(RegisterForm, Routines):
    """When spread, each byte is in the basis of AES's field."""

    width, most_unrolled = 8, 1

    def __init__(self, codec: TowerCodec, tower: Tower) -> None:
        RegisterForm.__init__(self, codec, Layout.wide(codec.target))
        Routines.__init__(self, "sliced_{}")
        self.size, self.count = tower.degree // 8, 8 * self.shape.words
        self.levels = {level.degree // 8: level for level in tower.levels}
        self.bytes, self.has_gfni = PlaneForm(codec, AES.modulus), self.layout.has("affine")
        modulus, images = binary_images(self.levels[1])
        self.inward = tuple(linear.apply(change_of_basis(modulus, AES.modulus), a) for a in images)

    def spread(self, flat: Registers) -> Registers:
        """Transposes the bytes by perfect shuffles, and maps each into AES's field."""
        for _ in range(4 if self.size > 1 else 0):
            flat = perfect_shuffle(flat)
        return [self._mapped(plane, self.inward) for plane in flat]

    def flattened(self, spread: Registers) -> Registers:
        flat: Registers = [self._mapped(plane, linear.inverse(self.inward)) for plane in spread]
        for _ in range(self.size.bit_length() - 1):
            flat = perfect_shuffle(flat)
        return flat

    def splat(self, b: Builder, ref: Ref, in_base: bool = False) -> Group:
        words = (self.layout.splat(item_at(b, ref + i)) for i in range(self.codec.size))
        places = product(words, range(self.codec.bits // 8))
        planes = (word.apply("shuffle_bytes", in_each(8, i)) for word, i in places)
        return self.of_spread([self._mapped(plane, self.inward) for plane in planes])

    def dot(self, products: Sequence[tuple[Group, Factor]]) -> Group:
        pairs = (
            (x.spread, y.registers if isinstance(y, Prepared) else y.spread) for x, y in products
        )
        multiply = self._called if self.size > 2 else self._product
        return self.of_spread(reduce(_added, (multiply(x, y) for x, y in pairs)))

    @family
    def mul(self, b: Builder, size: int) -> None:
        """r = a*b, for elements of {0} bytes, with byte i of each in register i."""
        r = b.output("r", size * self.shape.words)
        x, y = (self.layout.load(b, b.input(name, r.buffer.size), size) for name in "ab")
        self.layout.store(b, r, size, self._product(x, y))

    def _called(self, x: Registers, y: Registers) -> Registers:
        b, size = x[0].builder, len(x)
        left, right = (b.local(name, size * self.shape.words) for name in ("left", "right"))
        self.layout.store(b, left, size, x)
        self.layout.store(b, right, size, y)
        self.mul(size)(left, left, right)
        return self.layout.load(b, left, size)

    def _product(self, x: Registers, y: Registers) -> Registers:
        if len(x) == 1:
            return self.bytes.dot([(self.bytes.of_spread(x), self.bytes.of_spread(y))]).spread
        level = self.levels[len(x)]
        tail, size = level.steps[-1].tail, level.below.degree // 8
        left, right = ([z[at : at + size] for at in range(0, len(z), size)] for z in (x, y))
        # Without GFNI a byte's product is long, so the steps are not all written out.
        multiply = self._product if self.has_gfni or size == 1 else self._called

        def combine(op: str, u: Any, v: Any) -> Any:
            return multiply(u, v) if op == "*" else _added(u, v)

        if len(tail) == 2:
            columns = formula("karatsuba_2").product(left, right, combine)
        else:
            columns = [[x[0] ^ x[0]] * size] * (2 * len(tail) - 1)
            for (i, u), (j, v) in product(enumerate(left), enumerate(right)):
                columns[i + j] = _added(columns[i + j], multiply(u, v))
        while len(columns) > len(tail):
            top = columns.pop()
            for j, c in enumerate(tail, len(columns) - len(tail)):
                columns[j] = _added(columns[j], self._scaled(top, level.below, c))
        return [plane for column in columns for plane in column]

    def _scaled(self, x: Registers, level: Tower, factor: int) -> Registers:
        total = [x[0] ^ x[0]] * len(x)
        for i, plane in enumerate(x):
            for k, byte in enumerate(level.multiply(factor, 1 << 8 * i).to_bytes(len(x), "little")):
                by = partial(AES.multiply, linear.apply(self.inward, byte))
                total[k] ^= self._mapped(plane, tuple(by(1 << bit) for bit in range(8)))
        return total

    def _mapped(self, x: Value, matrix: linear.Matrix) -> Value:
        if matrix == tuple(1 << bit for bit in range(8)):
            return x
        return map_bytes(x, partial(linear.apply, matrix), self.has_gfni) if any(matrix) else x ^ x
