"""Known answers for testing the loops over arrays, from plain integer arithmetic.

Each test array repeats PERIOD values. The results repeat too, so a long array takes no room.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from hashlib import shake_128

from ..algebra.gf2 import Residues
from ..library.answers import known_answers
from ..library.declarations import Declaration, Type
from ..spec.model import BinaryField, Spec
from ..spec.statement import Term, parse_statement
from ..spec.storage import MONTGOMERY, storage_of

PERIOD = 7  # prime to every number of lanes
ROWS, COLUMNS = 7, 3  # of the matrix; enough for a tile of each height
LONG_BYTES = 2200  # of an array that is longer than any unrolled loop
STATEMENTS = {
    "fe_add_batch": "r[i] = a[i] + b[i]",
    "fe_sub_batch": "r[i] = a[i] - b[i]",
    "fe_mul_batch": "r[i] = a[i] * b[i]",
    "fe_scale_batch": "r[i] = a[i] * c",
    "fe_axpy_batch": "r[i] += a[i] * c",
    "fe_dot": "r = sum(a[i] * b[i])",
}


class Answers:
    def __init__(self, spec: Spec) -> None:
        self.spec, self.field, storage = spec, spec.field, storage_of(spec)
        field, p = self.field, spec.field.characteristic
        self.ring = f = Residues(field.modulus) if isinstance(field, BinaryField) else field.ring
        self.singles = known_answers(field, None)
        self.lengths = 9, 0, 1, 37 + LONG_BYTES // storage.bytes
        size = p**field.degree
        numbers = [_arbitrary(i, size) for i in range(PERIOD - 2)] + [size - 1, 0]
        self._values = numbers if isinstance(f, Residues) else list(map(f.numbered, numbers))
        self._bases = [number % p for number in numbers]
        shift = storage.shift if p > 2 and storage.layout == MONTGOMERY else 0
        self.bases = [(base << shift) % p for base in self._bases]
        self.values, (self.one,) = self._bytes(self._values), self._bytes([1])

    def of(self, declaration: Declaration) -> list[bytes]:
        """The expected results: one for each length of a sum, or PERIOD for an elementwise loop.

        The array of parameter k starts at value k.
        """
        if declaration.name == "fe_inv_batch":
            return self._bytes(self.ring.invert(self._at(i + 1)) for i in range(PERIOD))
        text = STATEMENTS.get(declaration.name)
        statement = parse_statement(text) if text else self.spec.kernels[declaration.name]

        def term(i: int) -> int:
            operands = {}
            for k, each in enumerate(declaration.pointers):
                values = self._bases if each.type == Type.BASE else self._values
                operands[each.name] = values[(k + i if each.length else k) % PERIOD]
            return self._evaluate(statement.term, operands)

        terms = list(map(term, range(PERIOD)))
        if not statement.is_sum:
            return self._bytes(terms)
        return self._for_each_length(0, lambda total, i: self._add(total, terms[i % PERIOD]))

    @property
    def horner(self) -> list[bytes]:
        x, times = self._at(2), self.ring.multiply
        return self._for_each_length(self._at(0), lambda r, i: times(self._add(r, self._at(i)), x))

    @property
    def matrix(self) -> list[list[bytes]]:
        """The rows that `fe_matrix_batch` gives. Input k starts at value k, the matrix at 0."""

        def entry(j: int, i: int) -> int:
            pairs = ((self._at(j * COLUMNS + k), self._at(k + i)) for k in range(COLUMNS))
            return reduce(self._add, (self.ring.multiply(*pair) for pair in pairs))

        return [self._bytes(entry(j, i) for i in range(PERIOD)) for j in range(ROWS)]

    def _for_each_length(self, start: int, step: Callable[[int, int], int]) -> list[bytes]:
        return self._bytes(reduce(step, range(n), start) for n in self.lengths)

    def _evaluate(self, term: Term, operands: Mapping[str, int]) -> int:
        f, args = self.ring, [self._evaluate(arg, operands) for arg in term.args]
        if not args:
            return operands[term.operand.c_name] if term.operand else term.number
        if term.op == "^":
            power = 1
            for bit in f"{term.number:b}":
                power = f.multiply(f.multiply(power, power), args[0] if bit == "1" else 1)
            return power
        if term.op == "-" and not isinstance(f, Residues):
            return f.subtract(*args)
        return f.multiply(*args) if term.op == "*" else self._add(*args)

    def _add(self, a: int, b: int) -> int:
        return self.ring.combine("+", a, b)

    def _at(self, index: int) -> int:
        return self._values[index % PERIOD]

    def _bytes(self, values: Iterable[int]) -> list[bytes]:
        return [self.field.written(value).to_bytes(self.field.byte_length) for value in values]


def _arbitrary(serial: int, size: int) -> int:
    """A fixed pseudorandom number from 1 to size - 1."""
    digest = shake_128(bytes([serial])).digest(size.bit_length() // 8 + 9)
    return int.from_bytes(digest) % (size - 1) + 1
