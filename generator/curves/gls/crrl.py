"""The point encoding of GLS254 in the Rust crate crrl: w = (x + y/x + a + 1)^2 (Pornin)."""

from ...algebra import gf2, linear
from ...algebra.gls import is_gls
from ...fields.binary.elements import BinaryElements
from ...ir.builder import Builder
from ...ir.elements import choose
from ...ir.nodes import Function, Ref
from ...passes.routine import Routines, routine
from ...spec.model import BinaryField, Spec
from ..group import Group


def has_crrl_bytes(spec: Spec) -> bool:
    """Whether this is a GLS curve of cofactor 2 on which only the identity has w = 0."""
    field, curve = spec.field, spec.curve
    if not (curve and isinstance(field, BinaryField) and is_gls(field.modulus, curve.a, curve.b)):
        return False
    f = gf2.Residues(field.modulus)
    at_zero = f.multiply(curve.b, f.invert(f.square(curve.a, 2)))
    return curve.cofactor == 2 and (at_zero & linear.trace_mask(f.modulus)).bit_count() % 2 == 1


class Crrl(Routines):
    def __init__(self, group: Group, elements: BinaryElements) -> None:
        super().__init__("ec_{}")
        self.group, self.elements, self.field = group, elements, elements.field
        self.length = elements.byte_length

    def entries(self) -> dict[str, Function]:
        return {"point_from_crrl_bytes": self.from_crrl, "point_to_crrl_bytes": self.to_crrl}

    @routine
    def to_crrl(self, b: Builder) -> None:
        """Writes w = (S/T)^2, little-endian. The identity has T = 0, and so w = 0."""
        out, (_, s, _, t) = b.output("out", self.length, 8), self.group.point.input(b, "p")
        self.elements.to_bytes(
            big := b.local("big", self.length, 8), (s * self.field.inverse()(t)) ** 2
        )
        self._reverse(b, out, big)

    @routine
    def from_crrl(self, b: Builder) -> None:
        """Returns 1 if r has prime order; else 0, and r is the identity."""
        group, field, elements = self.group, self.field, self.elements
        r, data = group.point.output(b), b.input("in", self.length, 8)
        big, w = b.local("big", self.length, 8), field.element.array(b, "w")
        self._reverse(b, big, data)
        valid = elements.from_bytes(w, big)
        b.step("With slope = x + y/x, the curve is d = x^2 + b/x^2. So x^2/d solves a quadratic.")
        slope = (field.sqrt(w.value) + field.combine("+", group.a, 1)).named("slope")
        d = (slope**2 + slope + group.a).named("d")
        c = (field.inverse()(d) ** 2 * group.constants["b"]).named("c")
        valid &= elements.trace(c).equals(0)
        b.step("Of the two roots, the subgroup has the one of trace 1.")
        squared = d * field.solve(c)
        x = field.sqrt(choose(elements.trace(squared).equals(1), squared, squared + d)).named("x")
        point = group.law("complete_from_affine")(group.points("affine").pack(x, x * (slope + x)))
        r.value = choose(valid.equals(1), point, group.identity(b))
        b.returns(valid)

    def _reverse(self, b: Builder, out: Ref, data: Ref) -> None:
        with b.loop(self.length) as i:
            b.store(out + i, b.load(data + (self.length - 1 - i)))
