"""The interface that array loops are written against.

A *group* is the elements that one pass of a loop works on side by side. A *form* is a way to load,
store and combine groups, so that each loop is written once for all fields.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, Generic, Protocol, TypeVar

from ..ir.builder import Builder
from ..ir.nodes import Ref, Value
from .codec import Codec

G = TypeVar("G")
Factor = Any  # a group, or what `factor` made of one
Parts = Callable[[Value], tuple[list[tuple[G, Factor]], list[G], list[G]]]


class Carry(Protocol[G]):
    """A group that is kept from one pass of a loop to the next."""

    value: G


class Shelf(Protocol):
    """An array of groups or of factors, on the stack."""

    def __getitem__(self, i: Value | int, /) -> Any: ...

    def __setitem__(self, i: Value | int, value: Any, /) -> None: ...


class Form(ABC, Generic[G]):
    count: int  # the elements of a group, a power of 2
    words: int  # the size of a group on a shelf
    factor_words: int  # the size of a prepared factor
    unroll = 1  # the products that are worth adding up before a reduction
    sum_unroll = 16  # the limit on that in a sum over the index
    has_long_chains = False  # whether latency, and not the ports, limits a loop
    tile = 1, 1  # the rows of a matrix, and the groups of each, that fit in the registers

    def __init__(self, codec: Codec) -> None:
        self.codec = codec

    @abstractmethod
    def load(self, b: Builder, ref: Ref) -> G: ...

    @abstractmethod
    def store(self, b: Builder, ref: Ref, x: G) -> None: ...

    @abstractmethod
    def splat(self, b: Builder, ref: Ref, in_base: bool = False) -> G:
        """A group of copies of one element. `in_base` says that it lies in the base field."""

    @abstractmethod
    def combine(
        self, products: Sequence[tuple[G, Factor]], added: Sequence[G] = (), taken: Sequence[G] = ()
    ) -> G:
        """The sum of the products and of `added`, less `taken`."""

    @abstractmethod
    def carry(self, b: Builder, name: str, x: G) -> Carry[G]:
        """A variable that starts as x, and keeps a group from one pass of a loop to the next."""

    @abstractmethod
    def shelf(self, b: Builder, name: str, slots: int, of_factors: bool = False) -> Shelf: ...

    @abstractmethod
    def without_zeros(self, b: Builder, x: G) -> tuple[G, Callable[[G], G]]:
        """x with each 0 replaced by 1, and a function that puts 0 back in those places."""

    @abstractmethod
    def inverses(self, b: Builder, x: G) -> G:
        """The inverse of each element of a group that has no zeros."""

    def factor(self, x: G) -> Factor:
        """Prepares one element, from `splat`, for many products."""
        return x

    def add_up(self, b: Builder, total: Carry[G], stop: Value, step: int, parts: Parts[G]) -> None:
        """Loops up to `stop`, adding to the total the terms that `parts` gives for each index."""
        with b.loop(stop, step=step) as i:
            products, added, taken = parts(i)
            total.value = self.combine(products, [total.value, *added], taken)

    def times(self, x: G, y: Factor) -> G:
        return self.combine([(x, y)])

    def constant(self, b: Builder, value: int) -> G:
        characteristic = self.codec.field.decisions.site.spec.field.characteristic
        return self.splat(b, self.codec.constant(value), value < characteristic)

    def load_base(self, b: Builder, ref: Ref) -> G:
        """Loads a group from an array of elements of the base field."""
        embedded = self.codec.array(b, "embedded", self.count)
        with b.loop(self.count) as i:
            self.codec.embed(embedded + i * self.codec.size, ref + i)
        return self.load(b, embedded)
