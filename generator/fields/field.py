"""The interface of a field, and the routines that are the same in every family."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from functools import reduce
from itertools import pairwise
from operator import or_
from typing import Any

from ..algebra.chains import Chain
from ..choices import OPTIMISE, Choice, Decisions, on_curves
from ..ir.builder import Builder
from ..ir.elements import Element, Place, Type
from ..ir.nodes import Function, Ref, Value, table
from ..ir.words import from_bytes
from ..passes.routine import Routines, family, routine, short_name
from .layout import Layout

LAZY = Choice(
    "lazy",
    "whether a sum of two products in a formula is reduced once",
    {"on": on_curves, "off": on_curves},
    lambda site: "on",
)
# The kernel for each operation on elements.
KERNELS = {
    "plus": "add",
    "minus": "sub",
    "negative": "neg",
    "times": "mul",
    "square": "sqr",
    "scaled": "scale",
    "dot": "mul2",
}


class Unclaimed(Exception):
    """A kernel does not say what it computes, so nothing could check it."""


class Field(Routines, ABC):
    """A field in one layout. Every routine's result may alias its operands.

    A routine is either a kernel, which works on words and has a claim, or a program on elements.
    """

    add: Function
    mul: Function
    mul2: Function  # a*b + c*d
    sqr: Function
    sqrt: Function  # in characteristic 2, where every element has one
    prefix = "gf"
    form = ""  # tells tables apart, where targets may hold an element differently
    basis_kind = "polynomial"
    can_deal = False  # whether `deal_to_lanes` can make its products

    def __init__(self, decisions: Decisions, layout: Layout, words: int) -> None:
        super().__init__(self.prefix + "_{}" + layout.tag)
        self.decisions, self.layout, self.lanes, self.words = decisions, layout, layout.lanes, words
        self.size = words * layout.lanes
        self.alignment, self.mask_shape = 8 if layout.target.lanes > 1 else 1, layout.shape
        self.element = Type(self)
        self.plain = self  # the field that `inward` and `outward` link it with, if another

    @property
    def holding(self) -> Hashable:
        return self.basis_kind, self.form, self.size, self.lanes

    @property
    def is_lazy(self) -> bool:
        return self.decisions[OPTIMISE] == "speed" and self.decisions[LAZY] == "on"

    def kernel(self, op: str, attr: Any = None) -> Function:
        found = getattr(self, KERNELS.get(op, op))
        kernel: Function = found if attr is None else found(attr)
        return kernel

    def check(self, function: Function) -> None:
        if not (function.claim or function.has_elements):
            raise Unclaimed(f"the kernel {function.name} has no claim")

    @abstractmethod
    def frobenius(self, power: int, public: bool = False) -> Function:
        """r = a^(p^power). For `public` operands it may take variable time."""

    @abstractmethod
    def frobenius_cycles(self, power: int) -> float:
        """Roughly what that costs, without building it."""

    def run_cycles(self, power: int, count: int) -> float:
        """The rough cost of `count` such maps in a row."""
        return count * self.frobenius_cycles(power)

    @abstractmethod
    def inverse(self, public: bool = False) -> Function:
        """r = 1/a, or 0 for 0."""

    @abstractmethod
    def scale(self, factor: int) -> Function | None:
        """r = factor*a, if that constant is cheaper to multiply by than any element is."""

    @abstractmethod
    def combine(self, operator: str, x: int, y: int) -> int:
        """Applies + - * / or ^ (a power) to constants, at generation time."""

    @abstractmethod
    def product(self, x: list[Value], y: list[Value]) -> list[Value]:
        """The product of two elements that are in registers; their square, if x is y."""

    def held(self, value: int) -> int:
        """The words of a constant, as one integer."""
        return value

    def in_lanes(self, entries: Sequence[Sequence[int]]) -> tuple[int, ...]:
        """The words of some tuples of constants, side by side as so many lanes hold them."""
        return self.words_of([[self.held(c) for c in entry] for entry in entries])

    def words_of(self, entries: Sequence[Sequence[int]]) -> tuple[int, ...]:
        """The same, for constants that are already as this field holds them."""
        held = (b"".join(c.to_bytes(8 * self.words, "little") for c in e) for e in entries)
        return tuple(
            word for register in zip(*map(from_bytes, held), strict=True) for word in register
        )

    def fixed(self, value: int) -> Ref:
        """A constant, in every lane."""
        name = f"element_{short_name(value)}{self.form and '_'}{self.form}{self.layout.tag}"
        return table(name, self.in_lanes([[value]] * self.lanes), f"The element {value:#x}.")

    def cycles(self, routine: Function) -> float:
        return self.layout.target.cycles(routine.body)

    def operands(self, b: Builder, names: str) -> list[Place]:
        """Declares the result r, then an input for each letter."""
        return [self.element.output(b), *(self.element.inputs(b, name, 1) for name in names)]

    def claiming(self, b: Builder, meaning: str, names: str, parameter: int = 0) -> list[Place]:
        """Starts a kernel: declares what it computes, and gives its operands."""
        b.claim(meaning, parameter)
        return self.operands(b, names)

    def read(self, b: Builder, ref: Ref) -> list[Value]:
        return self.layout.load(b, ref, self.words)

    def write(self, b: Builder, ref: Ref, limbs: Sequence[Value]) -> None:
        self.layout.store(b, ref, self.words, limbs)

    def write_words(self, b: Builder, ref: Ref, words: Sequence[Value]) -> None:
        """Stores one element's words as whole limbs: a load that spans two stores would stall."""
        if self.layout.limb_words > 1:
            words = [self.layout.splat(word) for word in words]
            pairs = zip(words[::2], [*words[1::2], words[-1]], strict=False)
            words = [low.apply("unpack_low", high) for low, high in pairs]
        self.write(b, ref, words)

    def chain_power(self, a: Element, chain: Chain, public: bool = False) -> Element:
        """a^(1 + p + ... + p^(e - 1)), where the chain ends in e (Itoh and Tsujii)."""
        powers = {1: a}
        for before, after in pairwise(chain):
            raised = self.frobenius(after - before, public)(powers[before])
            powers[after] = (raised * powers[after - before]).named(f"power_{after}")
        return powers[chain[-1]]

    @routine
    def copy(self, b: Builder) -> None:
        """r = a."""
        r, a = self.claiming(b, "copy", "a")
        self.write(b, r, self.read(b, a))

    @family
    def constant(self, b: Builder, value: int) -> None:
        """r = {0:#x}."""
        [r] = self.claiming(b, "constant", "", value)
        self.write(b, r, self.layout.constant(b, self.held(value), self.words))

    @routine
    def choose(self, b: Builder) -> None:
        """r = a where the mask is set, and b elsewhere."""
        [r], mask = self.claiming(b, "choose", ""), self._mask(b)
        x, y = (self.read(b, self.element.inputs(b, name, 1)) for name in "ab")
        self.write(b, r, [mask.choose(*pair) for pair in zip(x, y, strict=True)])

    @routine
    def swap(self, b: Builder) -> None:
        """Exchanges a and b where the mask is set."""
        b.claim("swap")
        x, y, mask = self.element.output(b, "a"), self.element.output(b, "b"), self._mask(b)
        pairs = list(zip(self.read(b, x), self.read(b, y), strict=True))
        self.write(b, x, [u ^ (u ^ v) & mask for u, v in pairs])
        self.write(b, y, [v ^ (u ^ v) & mask for u, v in pairs])

    @routine
    def vanishes(self, b: Builder) -> None:
        """Returns a mask for each lane: whether a is 0."""
        b.claim("vanishes")
        a, narrow = self.element.inputs(b, "a", 1), self.lanes == 1
        words = [b.load(a + i) for i in range(self.words)] if narrow else self.read(b, a)
        b.returns(reduce(or_, words).equals(0))

    @routine
    def mul_add(self, b: Builder) -> None:
        """r = a*b + c."""
        r, x, y, z = self.operands(b, "abc")
        r.value = x.value * y.value + z.value

    def _mask(self, b: Builder) -> Value:
        return b.argument("mask", secret=True, shape=self.mask_shape)


class Elements(Routines, ABC):
    """The routines that take one element at a time, and differ with the family."""

    from_bytes: Function
    to_bytes: Function

    def __init__(self, byte_length: int) -> None:
        super().__init__("gf_{}")
        self.byte_length = byte_length

    @abstractmethod
    def entries(self) -> dict[str, Function]:
        """The public functions that not every family has."""
