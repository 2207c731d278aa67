"""The functions on single elements of GF(p^m): byte encodings, signs and square roots."""

from ...ir.builder import Builder
from ...ir.bytes import read_big_endian, write_big_endian
from ...ir.elements import choose
from ...ir.nodes import Function, Ref, Value
from ...passes.routine import routine
from ..field import Elements
from .field import ExtensionField


class ExtensionElements(Elements):
    def __init__(self, field: ExtensionField) -> None:
        self.field, self.prime, self.width = field, field.scalar.prime, field.ring.stride // 8
        super().__init__(self.width * field.degree)

    def entries(self) -> dict[str, Function]:
        field = self.field
        return {
            "fe_sub": field.sub,
            "fe_neg": field.neg,
            "fe_frobenius": field.frobenius(1),
            "fe_sqrt": self.sqrt,
        }

    @routine
    def from_bytes(self, b: Builder) -> None:
        """Reads r and returns 1, or makes it 0 and returns 0 if a coefficient is p or more."""
        r, data = self.field.element.output(b), b.input("in", self.byte_length, 8)
        prime, excess, numbers = self.prime, b.const(0), []
        for at in reversed(range(0, self.byte_length, self.width)):
            [word] = read_big_endian(b, data + at, self.width)
            numbers.append(prime.zero(b).of(word, 256**self.width - 1))
            excess |= numbers[-1].minus(prime.p)[1].value
        valid = excess.equals(0)
        kept = (x.of(x.value & valid, prime.p - 1) * prime.held(prime.held(1)) for x in numbers)
        self.field.scalar.write(b, r, prime.pack_products(list(kept)))
        b.returns(valid & 1)

    @routine
    def to_bytes(self, b: Builder) -> None:
        """Writes a, the highest coefficient first."""
        out, a = b.output("out", self.byte_length, 8), self.field.element.inputs(b, "a", 1)
        for i, coefficient in enumerate(reversed(self._plain(b, a))):
            write_big_endian(b, out + i * self.width, self.width, [coefficient])

    @routine
    def sign(self, b: Builder) -> None:
        """Returns the parity of a's lowest coefficient that is not 0."""
        found = b.const(0)
        for coefficient in reversed(self._plain(b, self.field.element.inputs(b, "a", 1))):
            found = coefficient | found & coefficient.equals(0)
        b.returns(found & 1)

    @routine
    def sqrt(self, b: Builder) -> None:
        """Returns 1 with the root of sign 0, or 0 with r = 0 (Tonelli and Shanks)."""
        field, ring = self.field, self.field.ring
        r, a = field.element.output(b), field.element.input(b, "a")
        root, error, unit, t = (field.element.array(b, n) for n in ("root", "error", "unit", "t"))
        start = field.power(ring.size >> ring.two_adicity + 1)(a)
        root.value = start * a
        error.value = start * root.value
        unit.value = field.element.constant(b, ring.root_of_unity)
        b.step("root^2 = a error, and each pass halves the bound on the order of the error.")
        with b.loop(ring.two_adicity - 1) as i:
            t.value = error.value
            with b.loop(ring.two_adicity - 2 - i):
                t.value **= 2
            settled = (t.value - 1).vanishes()
            root.value = choose(settled, root.value, root.value * unit.value)
            unit.value **= 2
            error.value = choose(settled, error.value, error.value * unit.value)
        found = root.value
        exists, is_odd = (found**2 - a).vanishes(), self.sign(found).equals(1)
        r.value = choose(exists, choose(is_odd, -found, found), field.element.constant(b, 0))
        b.returns(exists & 1)

    def _plain(self, b: Builder, a: Ref) -> list[Value]:
        return [
            self.prime.canonical(self.prime.divided(x)).value for x in self.field.scalar.load(b, a)
        ]
