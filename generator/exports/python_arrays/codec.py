"""Converts between elements as the C stores them, and their integers, bytes and coefficients.

All three go through digits, which lie on a last axis, lowest first: the coefficients in odd
characteristic, and else the pieces of the integer. Nothing here branches or indexes on a value,
but for the verdict of a range check, and for Python's integers.
"""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np

from .loops import Loops, dense, items
from .native import Data


class Codec:
    def __init__(self, loops: Loops) -> None:
        self.loops, self.length = loops, loops.native.byte_length
        self.native = native = loops.native
        self._p, self.is_odd = native.characteristic, native.characteristic > 2
        self._has_gaps = bool(native.bits & native.bits + 1)
        self.digit_size = native.base_size if self.is_odd else native.item_size
        self.digit = np.dtype(f"u{self.digit_size}")
        self.count = native.degree if self.is_odd else -(-self.length // native.item_size)
        self.groups = native.degree if self.is_odd else 1  # the numbers that its bytes hold
        widths = [f"u{size}" for size in (1, 2, 4, 8) if size >= self.length]
        self.dtype: np.dtype[Any] = np.dtype(widths[0] if widths else object)  # of its integers
        is_changed = native.is_scaled or native.is_mapped or native.layout == "reflected"
        self.is_plain = self.count == 1 and loops.dtype == self.dtype and not is_changed

    def from_integers(self, values: Data) -> Data:
        """The result may share memory with `values`."""
        if self.count == 1:
            self._check(values, self.native.bits + 1 if self.native.bits else self._p)
            digits = values.astype(self.digit, copy=False)[..., None]
            return self._from_bits(digits) if self._has_gaps else self._store(digits)
        self._check(values, 1 << 8 * self.length)
        if values.dtype == object:
            joined = b"".join([value.to_bytes(self.length, "big") for value in values.flat])
            octets = np.frombuffer(joined, np.uint8).reshape(*values.shape, self.length)
            return self.from_bytes(octets)
        little = _resized(items(values.astype("<u8"), 1), self.length)
        return self.from_bytes(little[..., ::-1])

    def to_integers(self, data: Data) -> Data:
        if self.count == 1:
            return self._digits(data)[..., 0].astype(self.dtype, copy=False)
        octets = self.to_bytes(data)
        if self.dtype != object:
            little = _resized(octets[..., ::-1], self.dtype.itemsize)
            return little.view(self.dtype.newbyteorder("<"))[..., 0].astype(self.dtype, copy=False)
        joined, step = octets.tobytes(), self.length
        values = [int.from_bytes(joined[i : i + step], "big") for i in range(0, len(joined), step)]
        return np.array(values, object).reshape(data.shape)

    def from_bytes(self, octets: Data) -> Data:
        shape = octets.shape[:-1]
        little = octets[..., ::-1].reshape(*shape, self.groups, self.length // self.groups)
        padded = _resized(little, self.count * self.digit_size // self.groups)
        digits = padded.view(self.digit.newbyteorder("<")).reshape(*shape, self.count)
        return self.from_coefficients(digits) if self.is_odd else self._from_bits(digits)

    def to_bytes(self, data: Data) -> Data:
        little = dense(self._digits(data).astype(self.digit.newbyteorder("<"), copy=False))
        width = self.count * self.digit_size // self.groups
        grouped = little.view(np.uint8).reshape(*data.shape, self.groups, width)
        cut = grouped[..., : self.length // self.groups]
        return cut.reshape(*data.shape, self.length)[..., ::-1].copy()

    def from_coefficients(self, values: Data) -> Data:
        self._check(values, self.native.characteristic)
        return self._store(values.astype(self.digit))

    def to_coefficients(self, data: Data) -> Data:
        least = np.min_scalar_type(self.native.characteristic)
        return self._digits(data).astype(least)

    def from_base(self, values: Data) -> Data:
        """Integers below p, as the C takes operands from the field below."""
        self._check(values, self.native.characteristic)
        base = values.astype(f"u{self.native.base_size}", copy=False)
        if self.is_odd and self.native.layout == "montgomery":
            stored = self._store(_resized(base[..., None], self.count))
            return items(stored, self.digit_size)[..., 0]
        return base

    def embedded(self, counts: Data) -> Data:
        """Any integers, as multiples of one."""
        p = self.native.characteristic
        signed = counts.dtype.kind == "i" and p < 1 << 63
        exact = np.int64 if signed else np.uint64 if counts.dtype.kind == "u" else object
        residues = counts[..., None].astype(exact) % p
        if self.is_odd:
            return self._store(_resized(residues.astype(self.digit), self.count))
        return np.where(residues[..., 0] != 0, self.loops.one, np.zeros((), self.loops.dtype))

    def _from_bits(self, digits: Data) -> Data:
        allowed = self.native.bits.to_bytes(self.count * self.digit_size, "little")
        if np.any(digits & ~np.frombuffer(allowed, self.digit.newbyteorder("<"))):
            raise self._out_of_range(is_base=False)
        return self._store(digits.astype(self.digit, copy=False))

    def _check(self, values: Data, limit: int) -> None:
        """Checks the range. A scan stops early only at a bad value, which the error reveals too."""
        kind = values.dtype.kind
        is_bad = kind != "u" and np.any(values < 0)
        if is_bad or (
            (kind == "O" or limit <= np.iinfo(values.dtype).max) and np.any(values >= limit)
        ):
            raise self._out_of_range(self.is_odd or limit == self._p)

    def _out_of_range(self, is_base: bool) -> ValueError:
        native = self.native
        bits = f"the bits {native.bits:#x}" if self._has_gaps else f"{native.degree} bits"
        rule = f"coefficients are from 0 to {self._p - 1}" if is_base else f"it has {bits}"
        return native.error(f"a value is out of range for {native.name}: {rule}")

    def _store(self, digits: Data) -> Data:
        native = self.native
        if native.item_size > self.digit_size:  # two to a word, the first in its low half
            pairs = _resized(digits, native.size // self.digit_size).astype("<u4", copy=False)
            digits = pairs.view("<u8").astype(np.uint64, copy=False)
        elif native.layout == "reflected":
            digits = _reflected(digits)
        elif native.is_mapped:
            digits = _mapped(digits, self._images[0])
        whole = digits if digits.shape[-1] == 1 else dense(digits).view(self.loops.dtype)
        data = whole[..., 0]
        return self.loops.multiply(data, self._scales[0]) if native.is_scaled else data

    def _digits(self, data: Data) -> Data:
        native = self.native
        if native.is_scaled:
            data = self.loops.multiply(data, self._scales[1])
        digits = items(data, native.item_size)
        if native.item_size > self.digit_size:
            return dense(digits.astype("<u8", copy=False)).view("<u4")[..., : self.count]
        if native.layout == "reflected":
            return _reflected(digits)
        return _mapped(digits, self._images[1]) if native.is_mapped else digits

    @cached_property
    def _scales(self) -> tuple[Data, Data]:
        """Montgomery's R, and 1/R, which is the element that is stored as 1."""
        unit = np.zeros((), self.loops.dtype)
        items(unit, self.native.item_size)[0] = 1
        return self.loops.invert(unit), unit

    @cached_property
    def _images(self) -> tuple[dict[int, Data], dict[int, Data]]:
        """The image of each bit in use, under the map to the C's basis and under its inverse."""
        native, inward, outward = self.native, {}, {}
        for bit in filter(lambda bit: native.bits >> bit & 1, range(8 * self.length)):
            memory = native.memory_of(native.from_bytes((1 << bit).to_bytes(self.length, "big")))
            inward[bit] = np.frombuffer(memory or b"", np.uint64)
        used = np.bitwise_or.reduce(list(inward.values()))
        for bit in filter(lambda bit: int(used[bit // 64]) >> bit % 64 & 1, range(8 * native.size)):
            unit = np.zeros_like(used)
            unit[bit // 64] = 1 << bit % 64
            number = int(native.from_memory(unit.tobytes()))
            outward[bit] = np.frombuffer(number.to_bytes(8 * self.count, "little"), "<u8")
        return inward, outward


def _resized(values: Data, length: int) -> Data:
    """A copy whose last axis is cut, or padded with zeros."""
    result = np.zeros((*values.shape[:-1], length), values.dtype)
    result[..., : values.shape[-1]] = values[..., :length]
    return result


def _reflected(octets: Data) -> Data:
    for distance, mask in ((4, 0x0F), (2, 0x33), (1, 0x55)):
        octets = octets >> distance & mask | (octets & mask) << distance
    return octets


def _mapped(words: Data, images: dict[int, Data]) -> Data:
    result = np.zeros((*words.shape[:-1], len(images[min(images)])), np.uint64)
    for bit, image in images.items():
        result ^= (words[..., bit // 64, None] >> bit % 64 & 1) * image
    return result
