"""The reference model of each memory layout of an element, written from the manual."""

from collections.abc import Iterable
from random import Random

from fieldsmith.harness.oracle.common import Field
from fieldsmith.harness.oracle.odd import OddField


class Memory:
    """Gives the integers that hold elements, each as 8 little-endian bytes whatever its type."""

    def __init__(self, field: Field, layout: str) -> None:
        self.field, self.layout = field, layout

    def elements(self, elements: Iterable[int], unreduced: Random | None = None) -> bytes:
        """With `unreduced`, some coefficients get p added, where the loops accept that."""
        f = self.field
        if isinstance(f, OddField):
            return _items(item for a in elements for item in self._odd(f, a, unreduced))
        return _items(item for a in elements for item in self._binary(a))

    def bases(self, values: Iterable[int]) -> bytes:
        f = self.field
        if isinstance(f, OddField) and self.layout == "montgomery":
            return _items(c * 2 ** (64 if f.p >> 32 else 32) % f.p for c in values)
        return _items(values)

    def _binary(self, a: int) -> list[int]:
        f, words, a = self.field, -(-self.field.size // 8), self.field.written(a)
        if self.layout == "reflected":
            return [int(f"{byte:08b}"[::-1], 2) for byte in a.to_bytes(f.size, "little")]
        for _ in range(64 * words if self.layout == "montgomery" else 0):
            a = f.mul(a, 2)
        return [a >> 64 * i & (1 << 64) - 1 for i in range(words)]

    def _odd(self, f: OddField, a: int, unreduced: Random | None) -> list[int]:
        p, bits = f.p, f.p.bit_length()
        n = min(bits - 1, bits, key=lambda n: abs(2**n - p))
        is_near = 2 * abs(2**n - p).bit_length() <= n + 1
        shift = 64 if bits > 32 else 32
        if self.layout == "packed" or (self.layout == "words" and is_near):
            shift = 0
        elif self.layout == "words" and 32 < bits <= 52:
            shift = 52
        held = [c * 2**shift % p for c in f.split(a)]
        if unreduced and not shift and is_near and n == bits:
            held = [c + p if c + p < 2**n and unreduced.random() < 0.5 else c for c in held]
        if self.layout == "words" and bits <= 32:
            return [
                low | high << 32 for low, high in zip(held[::2], [*held[1::2], 0], strict=False)
            ]
        return held


def _items(numbers: Iterable[int]) -> bytes:
    return b"".join(number.to_bytes(8, "little") for number in numbers)
