"""Arithmetic in tower fields, which adjoin one root after another. FLINT does the work.

The basis is the products of powers of the roots, the first root's exponent running fastest. An
element's *index* is the number whose digits in base p are its coordinates in that basis.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import count
from math import prod
from random import Random
from typing import Any

from .extension import Extension, signed


@dataclass(frozen=True)
class Step:
    tail: tuple[int, ...]  # a monic polynomial's lower coefficients, as indexes, constant first
    variable: str = field(compare=False)

    @property
    def degree(self) -> int:
        return len(self.tail)


@dataclass(frozen=True)
class Tower:
    p: int
    steps: tuple[Step, ...] = ()
    is_dense: bool = False  # whether its bytes leave no gap between binary coefficients

    @property
    def degree(self) -> int:
        return prod(step.degree for step in self.steps)

    @property
    def below(self) -> Tower:
        return Tower(self.p, self.steps[:-1], self.is_dense)

    @property
    def levels(self) -> list[Tower]:
        """The field after each step."""
        return [Tower(self.p, self.steps[: i + 1], self.is_dense) for i in range(len(self.steps))]

    @property
    def roots(self) -> list[int]:
        """The index of each variable."""
        return [self.p**level.below.degree for level in self.levels]

    @cached_property
    def places(self) -> tuple[int, ...]:
        """In characteristic 2, each coordinate's bit position in the byte encoding."""
        n = self.steps[0].degree
        stride = n if self.is_dense else n + -n % 8
        return tuple(i // n * stride + i % n for i in range(self.degree))

    def digits(self, index: int) -> list[int]:
        digits = []
        for _ in range(self.degree):
            index, digit = divmod(index, self.p)
            digits.append(digit)
        return digits

    def index(self, digits: Iterable[int]) -> int:
        return sum(int(digit) % self.p * self.p**i for i, digit in enumerate(digits) if digit)

    def coefficients(self, index: int) -> list[int]:
        """An element's coefficients over the field below, as indexes."""
        size = self.p**self.below.degree
        return [index // size**j % size for j in range(self.steps[-1].degree)]

    def multiply(self, a: int, b: int) -> int:
        flat = flattened(self)
        return flat.index(flat.element(a) * flat.element(b))

    def power(self, a: int, exponent: int) -> int:
        flat = flattened(self)
        return flat.index(flat.element(a) ** exponent)

    def factor(self) -> list[int]:
        """The least proper factor of the last step's polynomial, or [] if it is irreducible.

        The steps below must already be known to be irreducible.
        """
        flat = flattened(self.below)
        _, factors = flat.polynomial(self.steps[-1]).factor()
        listed = [list(map(flat.index, factor.coeffs())) for factor, _ in factors]
        least = min(listed, key=lambda coefficients: (len(coefficients), coefficients[::-1]))
        return least if len(least) <= self.steps[-1].degree else []

    def polynomial_text(self, coefficients: Sequence[int]) -> str:
        """A polynomial in the last variable, whose coefficients are indexes in the field below."""
        size, terms = self.below.degree, []
        for j in reversed(range(len(coefficients))):
            digits = self.below.digits(coefficients[j])
            terms += [self._term(j * size + i, digits[i]) for i in reversed(range(size))]
        return "".join(terms).removeprefix("+")

    @property
    def steps_text(self) -> str:
        return "".join(
            f"[{step.variable}]/({level.polynomial_text([*step.tail, 1])})"
            for step, level in zip(self.steps, self.levels, strict=True)
        )

    def _term(self, place: int, digit: int) -> str:
        powers: list[str] = []
        for step in self.steps:
            place, e = (0, place) if step is self.steps[-1] else divmod(place, step.degree)
            if e:
                powers.insert(0, f"{step.variable}^{e}" if e > 1 else step.variable)
        c = signed(digit, self.p) if self.p > 2 else digit
        factors = powers if abs(c) == 1 and powers else [str(abs(c)), *powers]
        return ("+" if c > 0 else "-") + "*".join(factors) if c else ""


class Flat:
    """The same field as GF(p)[t]/(modulus), where t is an element that generates it."""

    def __init__(self, tower: Tower, modulus: list[int], inward: Any) -> None:
        """Row i of `inward` is element i of the tower's basis, in powers of t."""
        import flint  # slow to import

        self.tower, self.modulus, self.inward, self.outward = tower, modulus, inward, inward.inv()
        polynomial = flint.fmpz_mod_poly_ctx(tower.p)([*modulus])
        self.field: Any = flint.fq_default_ctx(modulus=polynomial, fq_type="FQ_NMOD")
        self._polynomials: Any = flint.fq_default_poly_ctx(self.field)

    def element(self, index: int) -> Any:
        row = _matrix([self.tower.digits(index)], self.tower.p) * self.inward
        return self.field(list(map(int, row.entries())))

    def index(self, element: Any) -> int:
        row = _matrix([element.to_list()], self.tower.p) * self.outward
        return self.tower.index(row.entries())

    def polynomial(self, step: Step) -> Any:
        return self._polynomials([*map(self.element, step.tail), 1])

    def above(self, tower: Tower) -> Flat:
        """The flat form of a tower with one more step.

        For t it tries the new root, and then that root plus random elements of this field.
        """
        p, m, size = tower.p, tower.degree, self.tower.degree
        step, random = self.polynomial(tower.steps[-1]), Random(0)
        for attempt in count():
            shift = self.element(random.randrange(p**size) if attempt else 0)
            t, power, rows = self._polynomials([shift, 1]), self._polynomials([1]), []
            for _ in range(m + 1):
                own = _matrix([power[j].to_list() for j in range(m // size)], p) * self.outward
                rows.append(own.entries())
                power = power * t % step
            if (powers := _matrix(rows[:m], p)).rank() == m:
                break
        inward = powers.inv()
        tail = (_matrix(rows[m:], p) * inward).entries()
        return Flat(tower, [*(int(-c) for c in tail), 1], inward)


@cache
def flattened(tower: Tower) -> Flat:
    if tower.steps:
        return flattened(tower.below).above(tower)
    return Flat(tower, [0, 1], _matrix([[1]], tower.p))


def _matrix(rows: Sequence[Sequence[Any]], p: int) -> Any:
    import flint

    return flint.nmod_mat(len(rows), len(rows[0]), [int(c) for row in rows for c in row], p)


@cache
def binary_images(tower: Tower) -> tuple[int, tuple[int, ...]]:
    """In characteristic 2: the flat modulus, and the basis as polynomials modulo it."""
    flat = flattened(tower)
    return tower.index(flat.modulus), tuple(map(tower.index, flat.inward.tolist()))


class TowerExtension(Extension):
    """A tower of odd characteristic, with the interface and the encoding of `Extension`."""

    tower: Tower

    def __init__(self, tower: Tower) -> None:
        super().__init__(tower.p, tower.degree, 0)
        self.tower, self.top_root = tower, tower.roots[-1]

    def multiply(self, a: int, b: int) -> int:
        return self.numbered(self.tower.multiply(self._index(a), self._index(b)))

    def power(self, a: int, exponent: int) -> int:
        return self.numbered(self.tower.power(self._index(a), exponent))

    def frobenius(self, a: int, power: int = 1) -> int:
        return self.power(a, self.p ** (power % self.degree))

    def invert(self, a: int) -> int:
        flat = flattened(self.tower)
        return a and self.numbered(flat.index(flat.element(self._index(a)).inverse()))

    def _index(self, a: int) -> int:
        return self.tower.index(self.coefficients(a))
