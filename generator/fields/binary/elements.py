"""The functions on single elements of GF(2^m): byte encodings, traces and quadratic equations."""

from functools import reduce
from operator import or_

from ...ir.builder import Builder
from ...ir.bytes import read_big_endian, write_big_endian
from ...ir.elements import choose
from ...ir.nodes import Function
from ...passes.routine import routine
from ..field import Elements
from .field import BinaryField
from .numbers import from_number, to_number
from .poly import ones, parity


class BinaryElements(Elements):
    def __init__(self, field: BinaryField) -> None:
        super().__init__(field.basis.field.byte_length)
        self.field = field

    def entries(self) -> dict[str, Function]:
        entries = {
            "fe_sqrt": self.field.sqrt,
            "fe_trace": self.trace,
            "fe_solve_quadratic": self.solve_quadratic,
        }
        if self.field.basis.field.normal:
            entries["fe_from_polynomial_bytes"] = self.from_polynomial_bytes
            entries["fe_to_polynomial_bytes"] = self.to_polynomial_bytes
        return entries

    @routine
    def from_bytes(self, b: Builder) -> None:
        """Reads r and returns 1, or makes it 0 and returns 0 if it has too many bits."""
        self._read(b, "inward" if self.field.basis.is_changed else "")

    @routine
    def to_bytes(self, b: Builder) -> None:
        """Writes a, big-endian."""
        self._write(b, "outward" if self.field.basis.is_changed else "")

    @routine
    def from_polynomial_bytes(self, b: Builder) -> None:
        """Reads r from the polynomial basis and returns 1, or makes it 0 and returns 0."""
        self._read(b, "" if self.field.basis.is_standard else "from_standard")

    @routine
    def to_polynomial_bytes(self, b: Builder) -> None:
        """Writes a in the polynomial basis."""
        self._write(b, "" if self.field.basis.is_standard else "to_standard")

    @routine
    def trace(self, b: Builder) -> None:
        """Returns the trace of a."""
        self._parity(b, self.field.trace_mask)

    @routine
    def constant_term(self, b: Builder) -> None:
        """Returns the last bit of a's encoding."""
        self._parity(b, self.field.basis.constant_term)

    @routine
    def solve_quadratic(self, b: Builder) -> None:
        """Makes r^2 + r = a and returns 1, or makes r 0 and returns 0 if no r does."""
        field = self.field
        r, a = field.operands(b, "a")
        solvable = self.trace(a).equals(0)
        r.value = choose(solvable, field.solve(a.value), field.element.constant(b, 0))
        b.returns(solvable & 1)

    def _parity(self, b: Builder, mask: int) -> None:
        b.returns(parity(b, self.field.element.inputs(b, "a", 1), mask))

    def _read(self, b: Builder, change: str) -> None:
        """`change` names a matrix of the basis, if one is needed."""
        r, data = self.field.element.output(b), b.input("in", self.byte_length, 8)
        words = read_big_endian(b, data, self.byte_length)
        tower = self.field.basis.field.tower
        used = sum(1 << place for place in tower.places) if tower else ones(self.field.degree)
        valid = reduce(or_, (word & ~(used >> 64 * i) for i, word in enumerate(words))).equals(0)
        if tower:
            from_number(b, self.field, r, [word & valid for word in words])
        else:
            for i, word in enumerate(words):
                b.store(r + i, word & valid)
            if change:
                self.field.converted(r, r, change)
        b.returns(valid & 1)

    def _write(self, b: Builder, change: str) -> None:
        out, a = b.output("out", self.byte_length, 8), self.field.element.inputs(b, "a", 1)
        if self.field.basis.field.tower:
            return write_big_endian(b, out, self.byte_length, to_number(b, self.field, a))
        if change:
            a, held = self.field.element.array(b, "converted"), a
            self.field.converted(a, held, change)
        write_big_endian(b, out, self.byte_length, [b.load(a + i) for i in range(self.field.size)])
