"""What programs may ask of a field, and the routines that are the same in every family."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import reduce
from itertools import pairwise
from operator import or_

from ..algebra.chains import Chain
from ..ir.builder import Builder
from ..ir.nodes import WORD, Function, Ref, Value, table
from ..ir.routine import Routines, family, routine, short_name
from ..ir.semantics import from_bytes
from .layout import Layout


class Field(Routines, ABC):
    """A field in one layout. Every routine's result may alias its operands."""

    add: Function
    mul: Function
    mul2: Function  # a*b + c*d
    sqr: Function
    sqrt: Function  # in characteristic 2, where every element has one
    form = ""  # tells tables apart, where targets may hold an element differently
    fuses_batches = False  # whether a product is so short that a batch should keep it in registers

    def __init__(self, layout: Layout, words: int) -> None:
        super().__init__("gf_{}" + layout.tag)
        self.layout, self.lanes, self.words = layout, layout.lanes, words
        self.size = (words + (-words % layout.limb_words if layout.lanes > 1 else 0)) * layout.lanes

    @abstractmethod
    def frobenius(self, power: int, public: bool = False) -> Function:
        """r = a^(p^power). For `public` operands it may take variable time."""

    @abstractmethod
    def frobenius_cycles(self, power: int) -> float:
        """Roughly what that costs, without building it."""

    @abstractmethod
    def inverse(self, public: bool = False) -> Function:
        """r = 1/a, or 0 for 0."""

    @abstractmethod
    def scale(self, factor: int) -> Function | None:
        """r = factor*a, if that constant is cheaper to multiply by than any element is."""

    @abstractmethod
    def combine(self, operator: str, x: int, y: int) -> int:
        """One of + - * / ^, at generation time."""

    @abstractmethod
    def product(self, x: list[Value], y: list[Value]) -> list[Value]:
        """The product of two elements that are in registers; their square, if x is y."""

    def held(self, value: int) -> int:
        """The words of a constant, as one integer."""
        return value

    def in_lanes(self, entries: Sequence[Sequence[int]]) -> tuple[int, ...]:
        """The words of some tuples of constants, side by side as so many lanes hold them."""
        held = (
            b"".join(self.held(c).to_bytes(8 * self.words, "little") for c in e) for e in entries
        )
        return tuple(
            word for register in zip(*map(from_bytes, held), strict=True) for word in register
        )

    def fixed(self, value: int) -> Ref:
        """A constant, in every lane."""
        name = f"element_{short_name(value)}{self.form and '_'}{self.form}{self.layout.tag}"
        return table(name, self.in_lanes([[value]] * self.lanes), f"The element {value:#x}.")

    def where_zero(self, b: Builder, a: Ref) -> Value:
        """`is_zero`, in the shape that `select` takes."""
        mask = self.is_zero(b, a)
        return self.layout.splat(mask) if mask.shape == WORD else mask

    def cycles(self, routine: Function) -> float:
        return self.layout.target.cycles(routine.body)

    def new(self, b: Builder, name: str, count: int = 1) -> Ref:
        return b.local(name, count * self.size)

    def operands(self, b: Builder, names: str) -> list[Ref]:
        """Declares the result r, then an input for each letter."""
        return [b.output("r", self.size), *(b.input(name, self.size) for name in names)]

    def read(self, b: Builder, ref: Ref) -> list[Value]:
        return self.layout.load(b, ref, self.words)

    def write(self, b: Builder, ref: Ref, limbs: Sequence[Value]) -> None:
        self.layout.store(b, ref, self.words, limbs)

    def select(self, b: Builder, r: Ref, mask: Value, if_set: Ref, if_clear: Ref) -> None:
        pairs = zip(self.read(b, if_set), self.read(b, if_clear), strict=True)
        self.write(b, r, [mask.choose(x, y) for x, y in pairs])

    def is_zero(self, b: Builder, a: Ref) -> Value:
        """A mask for each lane."""
        narrow = self.lanes == 1
        words = [b.load(a + i) for i in range(self.words)] if narrow else self.read(b, a)
        return reduce(or_, words).equals(0)

    def chain_power(self, b: Builder, a: Ref, chain: Chain, public: bool = False) -> Ref:
        """a^(1 + p + ... + p^(e - 1)), where the chain ends in e (Itoh and Tsujii)."""
        addends = {after - before for before, after in pairwise(chain)}
        powers, current, raised = {1: a}, self.new(b, "current"), self.new(b, "raised")
        for before, after in pairwise(chain):
            powers[after] = self.new(b, f"power_{after}") if after in addends else current
            self.frobenius(after - before, public)(raised, powers[before])
            self.mul(powers[after], raised, powers[after - before])
        return powers[chain[-1]]

    @routine
    def copy(self, b: Builder) -> None:
        """r = a."""
        r, a = self.operands(b, "a")
        self.write(b, r, self.read(b, a))

    @family
    def constant(self, b: Builder, value: int) -> None:
        """r = {0:#x}."""
        self.write(
            b, b.output("r", self.size), self.layout.constant(b, self.held(value), self.words)
        )

    @routine
    def mul_add(self, b: Builder) -> None:
        """r = a*b + c."""
        r, x, y, z = self.operands(b, "abc")
        product = self.new(b, "product")
        self.mul(product, x, y)
        self.add(r, product, z)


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
