"""The API's `scalar_*` functions: arithmetic modulo the order, on big-endian bytes."""

from ..ir.builder import Builder
from ..ir.nodes import Function, Ref
from ..passes.routine import Routines, family, routine
from .modular import Modular

SEED_MARGIN = 8  # bytes beyond a scalar's, which leave a bias below 2^-64 (FIPS 186-5, A.2.1)


class Scalars(Routines):
    """Each Montgomery product divides by R, which a product by R^2 makes up for."""

    def __init__(self, modular: Modular, invert: Function) -> None:
        super().__init__("scalar_{}")
        self.modular, self.invert, self.length = modular, invert, modular.length
        self.zero = modular.fixed("zero", 0)
        self.r_squared = modular.fixed("r_squared", modular.r**2 % modular.order)

    def entries(self) -> dict[str, Function]:
        return {
            "scalar_add": self.combine("add"),
            "scalar_sub": self.combine("subtract"),
            "scalar_mul": self.mul,
            "scalar_inv": self.inv,
            "scalar_reduce": self.reduce,
            "private_key_from_seed": self.key_from_seed,
        }

    @family
    def combine(self, b: Builder, how: str) -> None:
        """r = a + b, or a - b."""
        m, (r, x, y) = self.modular, self._operands(b, "ab")
        sign = m.fixed("one", 1) if how == "add" else m.fixed("minus_one", m.order - 1)
        m.mul_add(x, y, sign, x)
        self._give(r, x, self.r_squared)

    @routine
    def mul(self, b: Builder) -> None:
        """r = ab."""
        r, x, y = self._operands(b, "ab")
        self.modular.mul_add(y, y, self.r_squared, self.zero)
        self._give(r, x, y)

    @routine
    def inv(self, b: Builder) -> None:
        """r = 1/a, or 0 for 0."""
        m, (r, x) = self.modular, self._operands(b, "a")
        m.mul_add(x, x, self.r_squared, self.zero)
        self.invert(x, x)
        self._give(r, x, m.fixed("one", 1))

    @routine
    def reduce(self, b: Builder) -> None:
        """r = a number of any length. Horner's rule takes a scalar's length at a time."""
        m, size = self.modular, self.length
        r, data, length = (
            b.output("r", size, 8),
            b.input("in", 0, 8),
            b.argument("len", secret=False),
        )
        total, digit, piece = m.new(b, "total", [0]), m.new(b, "digit"), b.local("piece", size, 8)
        zeros = b.variable("zeros", 0 - length, secret=False)
        with b.loop(length, step=size):
            zeros.set(zeros.get() + size)
        padding, base = zeros.get(), m.fixed("base", (m.r << 8 * size) % m.order)
        with b.loop(length, step=size) as at:
            with b.loop(size) as i:
                b.store(piece + i, b.const(0))
                with b.when((at + i).below(padding) ^ 1):
                    b.store(piece + i, b.load(data + (at + i - padding)))
            m.from_bytes(size, 0)(digit, piece)
            m.mul_add(total, total, base, digit)
        self._give(r, total, self.r_squared)

    @routine
    def key_from_seed(self, b: Builder) -> None:
        """d = the seed, reduced. Returns 1, or 0 with zeros if that is 0 or the seed is short."""
        d, seed = b.output("d", self.length, 8), b.input("seed", 0, 8)
        length = b.argument("seed_len", secret=False)
        self.reduce(d, seed, length & length.below(self.length + SEED_MARGIN) - 1)
        b.returns(self.modular.in_range(d) & 1)

    def _operands(self, b: Builder, names: str) -> list[Ref]:
        m, found = self.modular, [b.output("r", self.length, 8)]
        for name in names:
            found.append(m.new(b, f"number_{name}"))
            m.from_bytes(self.length, 0)(found[-1], b.input(name, self.length, 8))
        return found

    def _give(self, r: Ref, x: Ref, factor: Ref) -> None:
        self.modular.mul_add(x, x, factor, self.zero)
        self.modular.to_bytes(r, x)
