"""Runs the C's loops on stored elements of any shape, strides and overlap."""

from __future__ import annotations

from math import prod

import numpy as np

from .native import Data, Native


def dense(data: Data) -> Data:
    """A contiguous, aligned array, as the C needs. Copies only if it must."""
    return data if data.flags.c_contiguous and data.flags.aligned else data.copy()


def items(data: Data, size: int) -> Data:
    """The integers of `size` bytes that make up each element, on a new last axis."""
    return data[..., None].view(f"u{size}")


def spread(data: Data, shape: tuple[int, ...]) -> Data:
    return dense(data if data.shape == shape else np.broadcast_to(data, shape))


class Loops:
    def __init__(self, native: Native) -> None:
        self.native, self.dtype = native, native.dtype
        one = native.stored(native.from_bytes(bytes(native.byte_length)) ** 0)  # in any basis
        assert one is not None
        self.one = one

    def run(
        self, name: str, *operands: Data, fixed: tuple[int, ...] = (), out: Data | None = None
    ) -> Data:
        """name(out, operands..., n). The operands at `fixed` are single; the others broadcast."""
        shapes = [x.shape for i, x in enumerate(operands) if i not in fixed]
        if out is None:
            out = np.empty(np.broadcast_shapes(*shapes), self.dtype)
        elif not out.flags.writeable:
            raise ValueError("the array is read-only")
        elif (shape := np.broadcast_shapes(out.shape, *shapes)) != out.shape:
            raise ValueError(f"a result of shape {shape} does not fit an array of {out.shape}")
        result = dense(out)
        given = [
            x.copy() if i in fixed else _apart(spread(x, out.shape), result)
            for i, x in enumerate(operands)
        ]
        self.native.call(name, result, *given, result.size)
        if result is not out:
            out[...] = result
        return out

    def total(self, name: str, *operands: Data, fixed: tuple[int, ...] = ()) -> Data:
        """The same for a loop whose result is one element."""
        shape = np.broadcast_shapes(*[x.shape for i, x in enumerate(operands) if i not in fixed])
        given = [dense(x) if i in fixed else spread(x, shape) for i, x in enumerate(operands)]
        result = np.empty((), self.dtype)
        self.native.call(name, result, *given, prod(shape))
        return result

    def add(self, a: Data, b: Data, out: Data | None = None) -> Data:
        return self.run("fe_add_batch", a, b, out=out)

    def subtract(self, a: Data, b: Data, out: Data | None = None) -> Data:
        return self.run("fe_sub_batch", a, b, out=out)

    def multiply(self, a: Data, b: Data, out: Data | None = None) -> Data:
        for many, single in ((a, b), (b, a)):
            if single.size == 1 and single.ndim <= many.ndim:
                return self.run("fe_scale_batch", many, single, fixed=(1,), out=out)
        return self.run("fe_mul_batch", a, b, out=out)

    def divide(self, a: Data, b: Data, out: Data | None = None) -> Data:
        return self.multiply(a, self.reciprocal(b), out)

    def invert(self, a: Data) -> Data:
        """0 gives 0."""
        return self.run("fe_inv_batch", a)

    def reciprocal(self, a: Data) -> Data:
        if not self.differ(a, np.zeros((), self.dtype)).all():
            raise ZeroDivisionError("division by the zero element")
        return self.invert(a)

    def differ(self, a: Data, b: Data) -> Data:
        """Reads all of each element, wherever the first difference is."""
        size = self.native.item_size
        if size == self.native.size:
            return np.asarray(a != b)
        return np.asarray(np.bitwise_or.reduce(items(a, size) ^ items(b, size), -1) != 0)

    def power(self, a: Data, exponents: Data) -> Data:
        """The exponents are public."""
        negative = np.asarray(exponents < 0)
        if negative.any():
            a = np.where(negative, self.reciprocal(np.where(negative, a, self.one)), a)
        if exponents.dtype.kind == "i":  # the least of them has no absolute value in its own type
            exponents = np.asarray(abs(exponents.astype(np.int64))).astype(np.uint64)
        magnitudes: Data = np.abs(exponents[..., None])
        result = np.full(np.broadcast_shapes(a.shape, exponents.shape), self.one)
        for step, bit in enumerate(reversed(range(int(magnitudes.max(initial=0)).bit_length()))):
            chosen = (magnitudes >> bit & 1 != 0)[..., 0]
            factor = a if chosen.all() else np.where(chosen, a, self.one) if chosen.any() else None
            if step:
                self.multiply(result, result, result)
            if factor is not None:
                self.multiply(result, factor, result)
        return result

    def fold(self, a: Data, axes: tuple[int, ...], is_product: bool) -> Data:
        """A sum or a product over axes. It halves the rows, so each call gets many elements."""
        a = np.moveaxis(a, axes, range(len(axes)))
        count, shape = prod(a.shape[: len(axes)]), a.shape[len(axes) :]
        if not count:
            return np.full(shape, self.one) if is_product else np.zeros(shape, self.dtype)
        rows = a.copy().reshape(count, prod(shape))
        while count > 1:
            half, count = count // 2, count - count // 2
            combine = self.multiply if is_product else self.add
            combine(rows[:half], rows[count : count + half], rows[:half])
        return rows[:1].reshape(shape).copy()

    def matmul(self, a: Data, b: Data) -> Data:
        if not (a.ndim and b.ndim) or a.shape[-1] != b.shape[max(-2, -b.ndim)]:
            raise ValueError(f"arrays of shapes {a.shape} and {b.shape} have no matrix product")
        if a.ndim == b.ndim == 1:
            return self.total("fe_dot", a, b)
        if a.ndim == 1:
            return self.matmul(a[None], b)[..., 0, :]
        if b.ndim == 1:
            return self.matmul(a, b[:, None])[..., 0]
        stack = np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
        a, b = (np.broadcast_to(x, stack + x.shape[-2:]) for x in (a, b))
        result = np.zeros((*stack, a.shape[-2], b.shape[-1]), self.dtype)
        for at in np.ndindex(stack) if a.size and b.size else ():
            if a.shape[-2] <= b.shape[-1]:
                self._matrix(dense(a[at]), dense(b[at]), result[at])
            else:  # the C's lanes run along a row, so it takes the longer side for one
                turned = np.empty(result[at].T.shape, self.dtype)
                self._matrix(dense(b[at].T), dense(a[at].T), turned)
                result[at] = turned.T
        return result

    def _matrix(self, a: Data, b: Data, out: Data) -> None:
        self.native.call("fe_matrix_batch", _rows(out), _rows(b), a, *a.shape, b.shape[1])


def _rows(matrix: Data) -> Data:
    """The address of each row."""
    start = matrix.ctypes.data
    return np.arange(start, start + matrix.nbytes, int(matrix[0].nbytes), dtype=np.uintp)


def _apart(operand: Data, result: Data) -> Data:
    """The C lets an input be its output, but not overlap it in part."""
    if not np.may_share_memory(operand, result):
        return operand
    is_same = operand.ctypes.data == result.ctypes.data and operand.dtype == result.dtype
    return operand if is_same else operand.copy()
