"""What a loop may ask of a group of elements that it works on side by side."""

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
    value: G


class Shelf(Protocol):
    def __getitem__(self, i: Value | int, /) -> Any: ...

    def __setitem__(self, i: Value | int, value: Any, /) -> None: ...


class Form(ABC, Generic[G]):
    count: int  # the elements of a group, a power of 2
    words: int  # that a group takes on a shelf
    factor_words: int  # that a factor does
    unroll = 1  # the products that are worth adding up before a reduction
    sum_unroll = 16  # at most so many in a sum over the index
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
        """One element for all. `in_base` says that it happens to lie in the field below."""

    @abstractmethod
    def combine(
        self, products: Sequence[tuple[G, Factor]], added: Sequence[G] = (), taken: Sequence[G] = ()
    ) -> G:
        """The sum of the products and of `added`, less `taken`."""

    @abstractmethod
    def carry(self, b: Builder, name: str, x: G) -> Carry[G]:
        """From one pass of a loop to the next."""

    @abstractmethod
    def shelf(self, b: Builder, name: str, slots: int, of_factors: bool = False) -> Shelf: ...

    @abstractmethod
    def without_zeros(self, b: Builder, x: G) -> tuple[G, Callable[[G], G]]:
        """With 1 in place of each 0, and a function that puts 0 back in those places."""

    @abstractmethod
    def inverses(self, b: Builder, x: G) -> G:
        """None of them is 0."""

    def factor(self, x: G) -> Factor:
        """Prepares one element, from `splat`, for many products."""
        return x

    def add_up(self, b: Builder, total: Carry[G], stop: Value, step: int, parts: Parts[G]) -> None:
        """Adds to the total what `parts` gives `combine` at each index."""
        with b.loop(stop, step=step) as i:
            products, added, taken = parts(i)
            total.value = self.combine(products, [total.value, *added], taken)

    def times(self, x: G, y: Factor) -> G:
        return self.combine([(x, y)])

    def constant(self, b: Builder, value: int) -> G:
        characteristic = self.codec.field.decisions.site.spec.field.characteristic
        return self.splat(b, self.codec.constant(value), value < characteristic)

    def load_base(self, b: Builder, ref: Ref) -> G:
        """Of elements of the field below."""
        embedded = self.codec.array(b, "embedded", self.count)
        with b.loop(self.count) as i:
            self.codec.embed(embedded + i * self.codec.size, ref + i)
        return self.load(b, embedded)
