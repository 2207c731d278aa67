"""The array form for GF(p^m): each register holds one coefficient of several elements."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import chain, product
from operator import or_

from ..algebra.extension import folds_quickly, montgomery_shift
from ..fields.extension.field import ExtensionField, unreduced
from ..fields.extension.numbers import LongSum, Number
from ..fields.extension.prime import Prime
from ..fields.extension.towers import by_matrix, entry_forms, linear_form
from ..fields.layout import transpose
from ..ir.builder import Builder
from ..ir.nodes import WORD, Ref, Value, by_words
from ..spec.storage import MONTGOMERY
from .codec import OddCodec
from .form import Carry, Factor, Parts
from .registers import Group, Prepared, RegisterForm, Registers, item_at

LONGEST_BARRETT = 14  # bits of a prime whose sums of products mostly fit half a word
LAZY_PASSES = 64


def _toeplitz(x: Sequence[Number], diagonals: Sequence[Number]) -> list[Number]:
    """A Toeplitz matrix times x. `diagonals` run from its top right to its bottom left."""
    rows = [x[0].constant(0)] * len(x)
    for k, j in product(range(len(x)), repeat=2):
        rows[k] = rows[k].plus_product(x[j], diagonals[len(x) - 1 + k - j])
    return rows


def _are_scalings(products: Sequence[tuple[Group, Factor]]) -> bool:
    """Whether every product multiplies an array of elements by an array over GF(p)."""
    return bool(products) and all(
        isinstance(y, Group) and x.in_base != y.in_base and bool(x.scalars or y.scalars)
        for x, y in products
    )


class CoefficientForm(RegisterForm):
    """Each lane holds `copies` elements: the fewest that fill a whole number of words."""

    codec: OddCodec
    sum_unroll, has_long_chains = 4, True

    def __init__(self, codec: OddCodec, field: ExtensionField) -> None:
        super().__init__(codec, field.layout)
        self.field, self.degree, m = field, field.degree, field.degree
        self.by_items = self.shape == WORD and codec.bits < 64
        self.width = 64 if self.by_items else codec.storage.base_bits
        self.prime = Prime(field.prime.p, self.layout, field.prime.shift, self.width)
        # Plain coefficients that do not fold are divided by R, so a product's factor is scaled.
        self.reducer, p = self.prime, self.prime.p
        if not (self.prime.shift or folds_quickly(p) or p < 1 << LONGEST_BARRETT):
            self.reducer = Prime(p, self.layout, montgomery_shift(p), self.width)
        fills = codec.bits == 64 or (self.width == 32 and m % 2 == 0)
        self.copies = 1 if fills else self.prime.per_word
        self.size = -(-self.copies * m // self.prime.per_word)
        self.count, self.loads_loose = self.copies * self.layout.lanes, codec.most >= self.prime.p
        self.is_across = self.size > 2 and self.shape != WORD

    def spread(self, flat: Registers) -> Registers:
        return transpose(*flat) if self.size == 2 and self.shape != WORD else flat

    def load(self, b: Builder, ref: Ref) -> Group:
        if self.by_items:
            x = self.of_flat([b.load(ref + i) for i in range(self.size)])
        elif self.is_across:
            x = self.of_spread(self.layout.read_across(b, by_words(ref), self.size))
        else:
            x = super().load(b, ref)
        return replace(x, is_loose=self.loads_loose)

    def store(self, b: Builder, ref: Ref, x: Group) -> None:
        if self.by_items:
            for i, item in enumerate(self.tight(x).flat):
                b.store(ref + i, item)
        elif self.is_across:
            self.layout.write_across(b, by_words(ref), self.tight(x).spread)
        else:
            super().store(b, ref, x)

    def splat(self, b: Builder, ref: Ref, in_base: bool = False) -> Group:
        items = [self.layout.splat(item_at(b, ref + i)) for i in range(self.codec.size)]
        if self.codec.bits < 64:
            items = self._joined(items * self.copies)
        return replace(self.of_spread(items), is_loose=self.loads_loose, in_base=in_base)

    def load_base(self, b: Builder, ref: Ref) -> Group:
        fills = self.copies == self.prime.per_word or self.shape == WORD
        lanes = range(self.layout.lanes)
        order = [i // 2 + i % 2 * len(lanes) // 2 if self.size == 2 else i for i in lanes]
        word = b.load(ref, self.shape, "load" if fills else "load_halves")
        x = self._of_base(self.layout.pick(word, order), self.copies)
        if fills or (self.size, self.degree) != (2, 4) or not self.layout.has("load_twice"):
            return x
        words = (b.load(ref + at, self.shape, "load_twice") for at in (0, len(lanes) // 2))
        return replace(x, scalars=[self._of_base(word, 1).spread[0] for word in words])

    def _of_base(self, word: Value, count: int) -> Group:
        most = self.codec.most
        numbers = self.prime.unpack([word], count, most)
        if self.prime.shift and self.codec.storage.layout != MONTGOMERY:
            scaled = (self.prime.by_constant(x, self.prime.held(1)) for x in numbers)
            numbers = list(map(self.prime.canonical, scaled))
        zeros = [word.builder.const(0, self.shape)] * (self.degree - 1)
        words = self._joined([value for x in numbers for value in (x.value, *zeros)])
        return replace(self.of_spread(words), is_loose=self.loads_loose, in_base=True)

    def tight(self, x: Group) -> Group:
        if not x.is_loose:
            return x
        words = x.spread if x.was_spread else x.flat
        if self.prime.by_halves:
            words = list(map(self.prime.lower, words))
        else:
            words = self.prime.pack(self._each(words, self.codec.most))
        return replace((self.of_spread if x.was_spread else self.of_flat)(words), in_base=x.in_base)

    def add(self, x: Value, y: Value, subtract: bool) -> Value:
        prime = self.prime
        if prime.by_halves:
            return prime.subtract_words(x, y) if subtract else prime.add_words(x, y)
        pairs = zip(self._each([x]), self._each([y]), strict=True)
        return prime.pack([u + (v.negated(prime.p) if subtract else v) for u, v in pairs])[0]

    def nonzero(self, spread: Registers) -> Registers:
        if self.copies == 1:
            return [reduce(or_, spread).equals(0) ^ -1] * self.size
        if self.degree == 1:
            return [self.mask(spread[0])]
        elements = self._numbers(self.of_spread(spread))
        masks = [reduce(or_, (c.value for c in x)).equals(0) ^ -1 for x in elements]
        return self._joined([mask >> 64 - self.width for mask in masks for _ in range(self.degree)])

    def factor(self, x: Group) -> Prepared:
        """The entries of the matrix that multiplies by x.

        With a binomial modulus it is a Toeplitz matrix, made of the coefficients of omega x and x.
        """
        own, prime = self._numbers(self.tight(x))[0], self.reducer
        if prime is not self.prime:
            own = [prime.canonical(prime.by_constant(c, prime.held(1))) for c in own]
        if tower := self.field.ring.tower:
            entries = (linear_form(prime, own, form) for form in entry_forms(tower))
            return Prepared([prime.canonical(entry).value for entry in entries])
        wrapped = [prime.canonical(prime.by_constant(c, self.field.ring.omega)) for c in own[1:]]
        diagonals = [*wrapped, *own]
        return Prepared([c.value for c in (diagonals if x.in_base else self._halved(diagonals))])

    def _halves(self, size: int) -> bool:
        """Whether a matrix of this size is made from three of half the size, as by Karatsuba."""
        return self.prime.by_halves and size % 4 == 0

    def _halved(self, diagonals: list[Number]) -> list[Number]:
        """Splits a Toeplitz matrix: its diagonal block, then the upper and lower less that."""
        if not self._halves(size := (len(diagonals) + 1) // 2):
            return diagonals
        upper, middle, lower = (diagonals[at : at + size - 1] for at in (0, size // 2, size))
        less = [c.negated(self.prime.p) for c in middle]
        others = (
            [self.prime.canonical(u + v) for u, v in zip(block, less, strict=True)]
            for block in (upper, lower)
        )
        return [c for block in (middle, *others) for c in self._halved(block)]

    def _by_halves(self, x: Registers, diagonals: list[Number]) -> list[Number]:
        """Multiplies reduced words by a Toeplitz matrix that `_halved` has split."""
        if not self._halves(2 * len(x)):
            return _toeplitz(self._each(x), diagonals)
        low, high, third = x[: len(x) // 2], x[len(x) // 2 :], len(diagonals) // 3
        both, upper, lower = (
            self._by_halves(words, diagonals[i * third : (i + 1) * third])
            for i, words in enumerate((list(map(self.prime.add_words, low, high)), high, low))
        )
        return list(map(Number.__add__, both * 2, upper + lower))

    def add_up(
        self, b: Builder, total: Carry[Group], stop: Value, step: int, parts: Parts[Group]
    ) -> None:
        """Reduces only once in LAZY_PASSES passes, where the multiplier has 32 bits."""
        zero = self.prime.zero(b)
        if zero.registers.bits != 32:
            return super().add_up(b, total, stop, step, parts)
        with b.loop(stop, step=LAZY_PASSES * step) as start:
            sums = [LongSum(zero, LAZY_PASSES) for _ in range(self.copies * self.degree)]
            with b.loop(stop.at_most(start + LAZY_PASSES * step), start, step) as i:
                products, added, taken = parts(i)
                for each, x in zip(sums, self._rows(b, products), strict=True):
                    each.add(x)
                if added or taken:
                    total.value = self.combine([], [total.value, *added], taken)
            totals = [each.total for each in sums]
            if self.reducer.by_halves and self.reducer.shift:  # short ones are divided in pairs
                totals = list(map(self.reducer.by_pieces, totals))
            words = self.reducer.pack_products(totals)
            reduced = self.of_flat(words) if _are_scalings(products) else self.of_spread(words)
            total.value = self.combine([], [total.value, reduced])

    def combine(
        self,
        products: Sequence[tuple[Group, Factor]],
        added: Sequence[Group] = (),
        taken: Sequence[Group] = (),
    ) -> Group:
        if self.prime.by_halves or (products and self.reducer.shift):
            return super().combine(products, added, taken)
        return self.dot(products, added, taken)

    def dot(
        self,
        products: Sequence[tuple[Group, Factor]],
        added: Sequence[Group] = (),
        taken: Sequence[Group] = (),
    ) -> Group:
        prime, groups = self.prime, [*(x for x, _ in products), *added, *taken]
        sums, is_flat = self._rows(groups[0].flat[0].builder, products), _are_scalings(products)
        for x, sign in (*((x, 1) for x in added), *((x, -1) for x in taken)):
            numbers = self._flat_numbers(x) if is_flat else chain(*self._numbers(x))
            own = (c if sign > 0 else c.negated(prime.p) for c in numbers)
            sums = list(map(Number.__add__, sums, own))
        words = self.reducer.pack_products(sums) if products else prime.pack(sums)
        factors = (*groups, *(y for _, y in products))
        in_base = all(isinstance(x, Group) and x.in_base for x in factors)
        return replace((self.of_flat if is_flat else self.of_spread)(words), in_base=in_base)

    def _rows(self, b: Builder, products: Sequence[tuple[Group, Factor]]) -> list[Number]:
        """The unreduced coefficients of a sum of products, for each element of a lane in turn."""
        prime, m, zero, found = self.prime, self.degree, self.prime.zero(b), list[Number]()
        if _are_scalings(products):
            return self._scalings(products)
        for copy in range(self.copies):
            rows, general = [zero] * m, []
            for x, y in products:
                u = self._numbers(x)[copy]
                if not isinstance(y, Prepared):
                    general.append(
                        (u, u if x is y and len(products) == 1 else self._numbers(y)[copy])
                    )
                    continue
                diagonals = [zero.of(c, 0 if c.is_zero else prime.p - 1) for c in y.registers]
                if tower := self.field.ring.tower:
                    own = by_matrix(tower, u, diagonals)
                elif len(diagonals) == 2 * m - 1:
                    own = _toeplitz(u, diagonals)
                else:
                    own = self._by_halves(self.tight(x).spread, diagonals)
                rows = list(map(Number.__add__, rows, own))
            if general:
                is_sparse = any(not c.most for pair in general for x in pair for c in x)
                method = "schoolbook" if is_sparse else self.field.multiplier
                coefficient = unreduced(prime, self.field.ring, general, method)
                for k, total in enumerate(map(coefficient, range(m))):
                    rows[k] += total if self.reducer is prime else self._times_radix(total)
            found += rows
        return found

    def _scalings(self, products: Sequence[tuple[Group, Group]]) -> list[Number]:
        """Sums of products by elements of GF(p), in memory order: they need no transpose."""
        rows = [self.prime.zero(products[0][0].flat[0].builder)] * self.degree
        for pair in products:
            x, y = sorted(pair, key=lambda group: bool(group.scalars))
            for k, c in enumerate(self._flat_numbers(x)):
                most = self.codec.most if y.is_loose else self.prime.p - 1
                scalar = c.of(y.scalars[k // self.prime.per_word], most)
                rows[k] = rows[k].plus_product(c, scalar)
        return rows if self.reducer is self.prime else list(map(self._times_radix, rows))

    def _flat_numbers(self, x: Group) -> list[Number]:
        return self._each(x.flat, self.codec.most if x.is_loose else 0)

    def _times_radix(self, x: Number) -> Number:
        reducer = self.reducer
        return reducer.canonical(reducer.divided(x)) * reducer.held(reducer.held(1))

    def _numbers(self, x: Group) -> list[list[Number]]:
        """The coefficients of each element of a lane."""
        m, numbers = self.degree, self._each(x.spread, self.codec.most if x.is_loose else 0)
        kept = 1 if x.in_base else m
        zeros = [numbers[0].constant(0)] * (m - kept)
        return [numbers[i * m : i * m + kept] + zeros for i in range(self.copies)]

    def _each(self, words: Registers, most: int = 0) -> list[Number]:
        return self.prime.unpack(words, len(words) * self.prime.per_word, most)

    def _joined(self, coefficients: Registers) -> list[Value]:
        zero = self.prime.zero(coefficients[0].builder)
        return self.prime.pack([zero.of(c, self.prime.p - 1) for c in coefficients])
