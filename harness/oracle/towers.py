"""The reference model of towers of fields, in characteristic 2 and in odd characteristic."""

from collections.abc import Sequence
from functools import cached_property, reduce
from itertools import product
from math import prod
from operator import xor

from fieldsmith.harness.oracle.binary import BinaryField, Echelon, combination
from fieldsmith.harness.oracle.odd import OddField

Tails = tuple[tuple[int, ...], ...]  # each step's low coefficients, as numbers in base p


class BinaryTower(BinaryField):
    """A tower as a change of basis on a flat field. It checks the roots that it is given."""

    def __init__(self, modulus: int, tails: Tails, roots: tuple[int, ...], is_dense: bool) -> None:
        super().__init__(modulus)
        self.basis, self.n = [1], len(tails[0])
        for tail, root in zip(tails, roots, strict=True):
            powers = [1]
            for _ in tail:
                powers.append(self.mul(powers[-1], root))
            terms = map(self.mul, powers, (combination(self.basis, c) for c in tail))
            assert reduce(xor, terms) == powers.pop(), "a root does not satisfy its step"
            self.basis = [self.mul(power, a) for power in powers for a in self.basis]
        self._echelon = Echelon(self.basis)
        assert len(self.basis) == self.m, "the steps do not make up the field"
        assert not any(self._echelon.preimage(1 << i)[1] for i in range(self.m))
        self.stride = self.n if is_dense else -(-self.n // 8) * 8
        self.size = (self.m // self.n * self.stride + 7) // 8
        self._spare = [i for i in range(8 * self.size) if not self._spaced(self.count - 1) >> i & 1]

    def coefficients(self, a: int) -> list[int]:
        """The element's coefficients over the field of the first step."""
        index = self._echelon.preimage(a)[0]
        return [index >> at & (1 << self.n) - 1 for at in range(0, self.m, self.n)]

    def of_coefficients(self, coefficients: Sequence[int]) -> int:
        return combination(self.basis, sum(c << self.n * j for j, c in enumerate(coefficients)))

    def written(self, a: int) -> int:
        """The encoding. Bits from m up go to its padding, to make invalid encodings."""
        own = self._spaced(self._echelon.preimage(a % self.count)[0])
        return own | combination([1 << i for i in self._spare], a >> self.m)

    def read(self, number: int) -> int:
        starts = range(0, self.m // self.n * self.stride, self.stride)
        own = self.of_coefficients([number >> at & (1 << self.n) - 1 for at in starts])
        return own | sum((number >> i & 1) << j for j, i in enumerate(self._spare, self.m))

    def unreduced(self, a: int) -> list[int]:
        return [a | self.count << j for j in range(len(self._spare))][:: len(self._spare) // 16 + 1]

    def edge_values(self) -> list[int]:
        edges = super().edge_values()
        return list(dict.fromkeys(combination(self.basis, a) for a in edges))

    def _spaced(self, index: int) -> int:
        starts = enumerate(range(0, self.m, self.n))
        return sum((index >> at & (1 << self.n) - 1) << j * self.stride for j, at in starts)


class Steps:
    """The words of an element that is computed by steps.

    They hold a^(2^twist). Each coefficient fills whole words, as a multiple of z^low.
    """

    def __init__(self, field: BinaryTower, below: int, twist: int) -> None:
        self.field, self.below, self.twist = field, below, twist
        self.low, self.stride = -field.n % 64, field.n + -field.n % 64
        self.bits = [
            i for i in range(field.m // field.n * self.stride) if i % self.stride >= self.low
        ]

    def held(self, a: int) -> int:
        words = 0
        for j, c in enumerate(self.field.coefficients(self.field.frobenius(a, self.twist))):
            for i in range(self.low):
                c ^= (c >> i & 1) * self.below << i
            words |= c << j * self.stride
        return words

    @cached_property
    def elements(self) -> dict[int, int]:
        """For each bit of the words, the element that this bit alone represents."""
        echelon = Echelon([self.held(1 << i) for i in range(self.field.m)])
        return {bit: echelon.preimage(1 << bit)[0] for bit in self.bits}


class OddTower(OddField):
    def __init__(self, p: int, tails: Tails) -> None:
        super().__init__(p, prod(map(len, tails)), 0)
        self.tails, self.seed = tails, self.count + sum(map(sum, tails))
        # Where each element of the basis lies among the monomials of a product.
        self._places, span = [0], 1
        for tail in tails:
            self._places = [j * span + at for j in range(len(tail)) for at in self._places]
            span *= 2 * len(tail) - 1
        units = [[int(i == j) for i in range(self.m)] for j in range(self.m)]
        pairs = product(zip(self._places, units, strict=True), repeat=2)
        factors = {i + j: (a, b) for (i, a), (j, b) in pairs}
        monomials = {at: self._by_steps(tails, *pair) for at, pair in factors.items()}
        self._monomials = {
            at: [(k, c) for k, c in enumerate(x) if c] for at, x in monomials.items()
        }

    def inv(self, a: int) -> int:
        """The product of the other conjugates, divided by the norm."""
        others = 1
        for _ in range(self.m - 1):
            others = self.frobenius(self.mul(others, a))
        return a and self.mul(others, pow(self.mul(a, others), -1, self.p))

    def _product(self, a: list[int], b: list[int]) -> list[int]:
        columns, total = dict.fromkeys(self._monomials, 0), [0] * self.m
        for i, x in zip(self._places, a, strict=True):
            for j, y in zip(self._places, b, strict=True):
                columns[i + j] += x * y
        for at, column in columns.items():
            for k, c in self._monomials[at]:
                total[k] += c * column
        return [c % self.p for c in total]

    def _by_steps(self, tails: Tails, a: list[int], b: list[int]) -> list[int]:
        """Schoolbook over the field below, and then long division by the step."""
        if not tails or not (any(a) and any(b)):
            return [a[0] * b[0] % self.p] if not tails else [0] * len(a)
        d, size = len(tails[-1]), len(a) // len(tails[-1])
        columns = [[0] * size for _ in range(2 * d - 1)]

        def add(k: int, x: list[int], y: list[int]) -> None:
            terms = zip(columns[k], self._by_steps(tails[:-1], x, y), strict=True)
            columns[k] = [(u + v) % self.p for u, v in terms]

        for i, j in product(range(d), repeat=2):
            add(i + j, a[i * size :][:size], b[j * size :][:size])
        for k in reversed(range(d, 2 * d - 1)):
            for j, c in enumerate(tails[-1]):
                add(k - d + j, columns[k], [-(c // self.p**i) % self.p for i in range(size)])
        return [c for column in columns[:d] for c in column]

    @cached_property
    def _frobenius_matrix(self) -> list[tuple[int, ...]]:
        images = (self.power(self.numbered(self.p**i), self.p) for i in range(self.m))
        return list(zip(*map(self.split, images), strict=True))
