"""The arithmetic of GF(p^m) for an odd p: sums, products, Frobenius maps and inverses."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property, reduce

from ...algebra.chains import shortest_chains
from ...algebra.extension import Extension, montgomery_shift, signed
from ...choices import AUTO, Choice, Decisions, always
from ...ir.builder import Builder
from ...ir.nodes import Function, Ref, Value, table
from ...passes import finish
from ...passes.routine import family, routine, short_name
from ...spec.storage import storage_of
from ..field import Field
from ..layout import Layout
from .numbers import Number
from .prime import SMALL_FACTOR, Prime
from .products import METHODS
from .towers import MATRIX, Terms, linear_form, tower_products

MULTIPLY = Choice(
    "multiply",
    "how a product of elements is made from products of coefficients",
    {
        AUTO: always,
        "schoolbook": always,
        "karatsuba": lambda site: site.spec.field.degree > 1,
        MATRIX: lambda site: site.spec.field.tower is not None,
    },
)
REDUCE = Choice(
    "reduce",
    "how a coefficient is brought below p",
    {
        AUTO: always,
        "fold": lambda site: not storage_of(site.spec).shift,
        "montgomery": lambda site: not site.spec.layout or storage_of(site.spec).shift > 0,
    },
    # A curve's elements are opaque, unless a layout is asked for.
    lambda site: (
        AUTO
        if site.spec.curve and not site.spec.layout
        else ("montgomery" if storage_of(site.spec).shift else "fold")
    ),
)
POWER_WINDOW = 4


def unreduced(prime: Prime, ring: Extension, terms: Terms, method: str) -> Callable[[int], Number]:
    """A function that gives coefficient k of a sum of products, not yet reduced modulo p."""
    if ring.tower:
        return tower_products(prime, ring.tower, terms, method).__getitem__
    column = METHODS[method](prime, terms)
    return lambda k: column(k) + prime.scaled(column(k + ring.degree), ring.omega)


class ExtensionField(Field):
    """Coefficients are always fully reduced, so equal elements have equal words."""

    def __init__(self, decisions: Decisions, layout: Layout, ring: Extension, reducer: str) -> None:
        self.ring, self.degree, self.form = ring, ring.degree, reducer
        shift = storage_of(decisions.site.spec).shift or montgomery_shift(ring.p)
        self.prime = Prime(ring.p, layout, shift if reducer == "montgomery" else 0)
        super().__init__(decisions, layout, -(-self.degree // self.prime.per_word))
        self.numbers = self.degree  # how many `Number`s an element unpacks into
        self.scalar = self  # the same field, a word at a time

    def held(self, value: int) -> int:
        coefficients = map(self.prime.held, self.ring.coefficients(value))
        return sum(c << 64 // self.prime.per_word * i for i, c in enumerate(coefficients))

    def combine(self, operator: str, x: int, y: int) -> int:
        return self.ring.combine(operator, x, y)

    def load(self, b: Builder, ref: Ref) -> list[Number]:
        return self.prime.unpack(self.read(b, ref), self.numbers)

    # Kernels

    @routine
    def add(self, b: Builder) -> None:
        """r = a + b."""
        r, x, y = self.claiming(b, "add", "ab")
        if self.prime.by_halves:
            return self.write(
                b, r, list(map(self.prime.add_words, self.read(b, x), self.read(b, y)))
            )
        self.write(
            b, r, self.prime.pack(list(map(Number.__add__, self.load(b, x), self.load(b, y))))
        )

    @routine
    def sub(self, b: Builder) -> None:
        """r = a - b."""
        r, x, y = self.claiming(b, "sub", "ab")
        self.write(b, r, self._difference(self.read(b, x), self.read(b, y)))

    @routine
    def neg(self, b: Builder) -> None:
        """r = -a."""
        r, a = self.claiming(b, "neg", "a")
        zero = self.layout.constant(b, 0, self.words)
        self.write(b, r, self._difference(zero, self.read(b, a)))

    @routine
    def mul(self, b: Builder) -> None:
        """r = a*b."""
        r, x, y = self.claiming(b, "mul", "ab")
        self.write(b, r, self.product(self.read(b, x), self.read(b, y)))

    @routine
    def mul2(self, b: Builder) -> None:
        """r = a*b + c*d, with one reduction."""
        r, *factors = self.claiming(b, "mul2", "abcd")
        u, v, x, y = (self.read(b, factor) for factor in factors)
        self.write(b, r, self.dot([(u, v), (x, y)], self.multiplier))

    @routine
    def sqr(self, b: Builder) -> None:
        """r = a^2."""
        r, a = self.claiming(b, "sqr", "a")
        self.write(b, r, self.product(x := self.read(b, a), x))

    def scale(self, factor: int) -> Function | None:
        return self.times(factor) if factor < self.ring.p else None

    @family
    def times(self, b: Builder, factor: int) -> None:
        """r = {0} a."""
        r, a = self.claiming(b, "scale", "a", factor)
        self.write(b, r, self.scaled(self.read(b, a), factor))

    @family
    def conjugate(self, b: Builder, power: int) -> None:
        """r = a^(p^{0})."""
        (r, a), ring = self.claiming(b, "frobenius", "a", power), self.ring
        basis, x = (1 << ring.stride * j for j in range(self.degree)), self.load(b, a)
        forms = zip(*(ring.coefficients(ring.frobenius(e, power)) for e in basis), strict=True)
        self.write(b, r, self.prime.pack([linear_form(self.prime, x, form) for form in forms]))

    @routine
    def times_each(self, b: Builder) -> None:
        """Each coefficient of r is the product of those of a and b."""
        r, x, y = self.claiming(b, "mul each", "ab")
        products = map(Number.__mul__, self.load(b, x), self.load(b, y))
        self.write(b, r, self.prime.pack_products(list(products)))

    def product(self, x: list[Value], y: list[Value], method: str = "") -> list[Value]:
        return self.dot([(x, y)], method or self.multiplier)

    def scaled(self, words: list[Value], factor: int) -> list[Value]:
        prime, numbers = self.prime, self.prime.unpack(words, self.numbers)
        if abs(small := signed(factor, prime.p)) > SMALL_FACTOR:
            return prime.pack_products([x * prime.held(factor) for x in numbers])
        if not prime.by_halves:
            return prime.pack([prime.times(x, small) for x in numbers])
        zero = words[0] ^ words[0]
        if small > 0:
            return [reduce(prime.add_words, [word] * small) for word in words]
        return [reduce(prime.subtract_words, [word] * -small, zero) for word in words]

    @cached_property
    def multiplier(self) -> str:
        use = f"products{self.layout.tag.replace('_', ' ')}"
        return (
            self.decisions.cheapest(MULTIPLY, use, self.product_cycles)
            if self.degree > 1
            else "schoolbook"
        )

    def product_cycles(self, method: str) -> float:
        b = Builder("trial")
        r, x, y = self.operands(b, "ab")
        self.write(b, r, self.product(self.read(b, x), self.read(b, y), method))
        return self.cycles(finish(b))

    def dot(self, terms: Sequence[tuple[list[Value], list[Value]]], method: str) -> list[Value]:
        b, m, prime = terms[0][0][0].builder, self.degree, self.prime
        factors = [(a := prime.unpack(x, m), a if x is y else prime.unpack(y, m)) for x, y in terms]
        coefficient, words = unreduced(prime, self.ring, factors, method), list[Value]()
        for first in range(0, m, prime.per_word):
            ks = range(first, min(m, first + prime.per_word))
            b.step(f"The coefficient of x^{' and x^'.join(map(str, ks))}, by {method}.", "sum")
            sums = list(map(coefficient, ks))
            most = max(total.most for total in sums)
            b.step(f"Reduce from {most.bit_length()} bits, by {self.form}.", "rest")
            words += prime.pack_products(sums)
        return words

    def _difference(self, x: list[Value], y: list[Value]) -> list[Value]:
        prime = self.prime
        if prime.by_halves:
            return list(map(prime.subtract_words, x, y))
        pairs = zip(prime.unpack(x, self.degree), prime.unpack(y, self.degree), strict=True)
        return prime.pack([u + v.negated(prime.p) for u, v in pairs])

    # Programs

    def frobenius(self, power: int, public: bool = False) -> Function:
        return self.conjugate(power % self.degree) if power % self.degree else self.copy

    def frobenius_cycles(self, power: int) -> float:
        return self.cycles(self.frobenius(power))

    def inverse(self, public: bool = False) -> Function:
        return self.inv if self.degree > 1 else self.power(self.ring.p - 2)

    @routine
    def inv(self, b: Builder) -> None:
        """r = 1/a, or 0 for 0: a's other conjugates over its norm (Itoh and Tsujii)."""
        r, a = self.operands(b, "a")
        b.step("power_e = a^(1 + p + ... + p^(e - 1)).")
        others = self.frobenius(1)(self.chain_power(a.value, shortest_chains(self.degree - 1)[0]))
        norm = self.element.array(b, "norm")
        norm.value = a.value * others.named("others")
        b.step("The norm lies in GF(p), so its first word is all of it.")
        self._prime_field.inverse()(*[self._prime_field.element.at(norm)] * 2)
        r.value = others * norm.value

    @family
    def power(self, b: Builder, exponent: int) -> None:
        """r = a^{0:#x}."""
        r, a = self.operands(b, "a")
        starts = range(0, max(1, exponent.bit_length()), POWER_WINDOW)
        digits = [exponent >> at & (1 << POWER_WINDOW) - 1 for at in reversed(starts)]
        doc = f"An exponent in base {1 << POWER_WINDOW}, highest digit first."
        listed = table(f"exponent_{short_name(exponent)}", tuple(digits), doc, 8)
        highest = max(1, *digits)
        powers = self.element.array(b, "powers", highest + 1)
        powers[0] = self.element.constant(b, 1)
        with b.loop(highest) as i:
            powers[i + 1] = powers[i] * a.value
        r.value = powers[digits[0]]
        with b.loop(len(digits), 1) as i:
            with b.loop(POWER_WINDOW):
                r.value **= 2
            with b.when(digit := b.load(listed + i)):
                r.value *= powers[digit]

    @cached_property
    def _prime_field(self) -> ExtensionField:
        field = ExtensionField(
            self.decisions, self.scalar.layout, Extension(self.ring.p, 1, 1), self.form
        )
        field.pattern = "gp_{}" + self.layout.tag
        return field
