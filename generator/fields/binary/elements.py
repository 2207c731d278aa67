"""One element at a time: bytes, traces and quadratic equations."""

from ...algebra import linear
from ...ir.builder import Builder
from ...ir.bytes import read_big_endian, write_big_endian
from ...ir.nodes import Function, Ref
from ...ir.routine import routine
from ..field import Elements
from .field import BinaryField
from .poly import ones, parity


class BinaryElements(Elements):
    def __init__(self, field: BinaryField) -> None:
        super().__init__((field.degree + 7) // 8)
        self.field = field

    def entries(self) -> dict[str, Function]:
        return {
            "fe_sqrt": self.field.sqrt,
            "fe_trace": self.trace,
            "fe_solve_quadratic": self.solve_quadratic,
        }

    @routine
    def from_bytes(self, b: Builder) -> None:
        """Reads r and returns 1, or makes it 0 and returns 0 if the degree is too high."""
        r, data = b.output("r", self.field.size), b.input("in", self.byte_length, 8)
        words = read_big_endian(b, data, self.byte_length)
        valid = (words[-1] & ~ones((self.field.degree - 1) % 64 + 1)).equals(0)
        for i, word in enumerate(words):
            b.store(r + i, word & valid)
        if self.field.basis.is_changed:
            self._convert(r, r, "inward", self.field.basis.inward)
        b.returns(valid & 1)

    @routine
    def to_bytes(self, b: Builder) -> None:
        """Writes a, the highest coefficients first."""
        out, a = b.output("out", self.byte_length, 8), b.input("a", self.field.size)
        if self.field.basis.is_changed:
            a, working = self.field.new(b, "standard"), a
            self._convert(a, working, "outward", self.field.basis.outward)
        write_big_endian(b, out, self.byte_length, [b.load(a + i) for i in range(self.field.size)])

    @routine
    def trace(self, b: Builder) -> None:
        """Returns the trace of a."""
        self._parity(b, linear.trace_mask(self.field.residues.modulus))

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
        field.solve(r, a)
        field.write(b, r, [limb & field.layout.splat(solvable) for limb in field.read(b, r)])
        b.returns(solvable & 1)

    def _parity(self, b: Builder, mask: int) -> None:
        b.returns(parity(b, b.input("a", self.field.size), mask))

    def _convert(self, r: Ref, a: Ref, name: str, matrix: linear.Matrix) -> None:
        matrices = self.field.matrices
        matrices.constant_time(r, a, matrices.encode(name, matrix, f"The {name} change of basis"))
