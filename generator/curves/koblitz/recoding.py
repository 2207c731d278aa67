"""Turns a scalar into tau-adic digits: reduction modulo delta (Solinas), then the expansion."""

from collections.abc import Sequence

from ...algebra import tau
from ...algebra.digits import Expansion
from ...algebra.tau import Tau
from ...ir.builder import Builder
from ...ir.nodes import WORD, Function, Ref, Value, table
from ...passes.routine import Routines, family, routine
from ...spec.model import Curve
from ..integers import Integer, combine

LARGEST_RADIX = 57
# Up to this width, what a digit adds to a skewed coordinate still fits a nibble.
WIDEST_SKEWED = 5


class Recoder(Routines):
    """A digit is stored as its residue modulo 2^w; `Expansion.digit` gives the u that it means.

    An element is held as x + y (tau - skew). Where the skew is what tau is modulo tau^w, x alone
    has the residue, and the next digit need not wait for a product.
    """

    def __init__(
        self, curve: Curve, degree: int, width: int, regular: bool, limb_bits: int
    ) -> None:
        super().__init__(f"{{}}_w{width}")
        self.vartime = not regular
        mu = tau.trace_of(curve.a)
        self.curve, self.width = curve, width
        self.expansion = expansion = Expansion(mu, width, regular)
        self.delta = tau.annihilator(mu, degree, curve.order)
        # The quotient is off by at most 1 and 1/2, and by 2^-8 more in each coordinate.
        self.norm = curve.order * 203 // 100 + 1
        self.length = expansion.length(self.norm)
        size = 1 << width
        is_skewed = regular and width <= WIDEST_SKEWED
        self.skew = (expansion.root + size // 2) % size - size // 2 if is_skewed else 0
        self.basis = Tau(1, 0, mu), Tau(-self.skew, 1, mu)
        self.divider = tau.power(mu, expansion.stride).conjugate  # 2^stride / tau^stride
        # So many digits depend on the lowest limb alone.
        radix = min(LARGEST_RADIX, limb_bits, 63 - self._growth.bit_length())
        self.run = (radix - width) // expansion.stride + 1
        self.radix = (self.run - 1) * expansion.stride + width

    def digits(self, count: int = 0) -> Function:
        assert not 0 < count < self.length
        return self.recode(count or self.length)

    @family
    def recode(self, b: Builder, count: int) -> None:
        """Writes {0} digits."""
        self.expand(b.output("digits", count), b.input("k", self.curve.scalar_bytes, 8), count)

    @routine
    def expand(self, b: Builder) -> None:
        """Writes tau-adic digits of width {self.width}, lowest first (after Solinas, 2000).

        Their value is k modulo delta, the element of Z[tau] that maps the subgroup to the identity.
        """
        digits, k = b.output("digits"), b.input("k", self.curve.scalar_bytes, 8)
        count, expansion, done = b.argument("count", secret=False), self.expansion, 0
        x, y = self._reduce(b, k)
        while len(x.limbs) > 1:
            b.step(f"{self.run} digits from the low limbs, then the high limbs catch up.")
            low = self._run(b, digits + done, self.run, x.limbs[0], y.limbs[0])
            done += self.run
            # 2^radix / tau^n = 2^(radix - n) conj(tau)^n
            n = self.run * expansion.stride
            scale = tau.power(expansion.mu, n).conjugate * Tau(1 << self.radix - n, 0, expansion.mu)
            high, bound = (x.above(1), y.above(1)), self._bound(done)
            x, y = (
                combine([(Integer((rest,), self.radix), 1), *zip(high, row, strict=True)], bound)
                for rest, row in zip(low, self._matrix(scale), strict=True)
            )
        b.step("The rest fits one limb.")
        self._run(b, digits + done, count - done, x.limbs[0], y.limbs[0])
        if expansion.regular:
            b.step("The last digit is all that remains.")
            last = digits + (count - 1)
            b.store(last, b.load(last) ^ 1 << self.width - 1)

    def _reduce(self, b: Builder, scalar: Ref) -> tuple[Integer, Integer]:
        bits, order = 8 * self.curve.scalar_bytes, self.curve.order
        k = Integer.read(b, scalar, self.radix)
        b.step("q is near k/delta.", "q")
        q0 = k.quotient(self.delta.conjugate.x, order, bits, guard=8, nearest=False)
        q1 = k.quotient(self.delta.conjugate.y, order, bits, guard=8, nearest=True)
        b.step("rho = k - q delta, with q rounded so that rho is odd.", "rho")
        lowest = q0.limbs[0] + ((q0.limbs[0] ^ k.limbs[0] ^ 1) & 1)
        q0 = Integer((lowest, *q0.limbs[1:]), self.radix)
        (xx, xy), (yx, yy) = self._matrix(-self.delta, plain=True)
        bound = self._bound(0)
        return combine([(k, 1), (q0, xx), (q1, xy)], bound), combine([(q0, yx), (q1, yy)], bound)

    def _run(self, b: Builder, digits: Ref, count: Value | int, *start: Value) -> list[Value]:
        """Writes `count` digits from the low limbs of x and y, and returns what is left of them.

        Each pass divides by tau^stride, rounding down, and adds a correction that depends on the
        digit.
        """
        expansion, size = self.expansion, 1 << self.width
        residues = range(1, size, 2) if expansion.regular else range(size)
        rests = (expansion.rest(Tau(residue, 0, expansion.mu)) for residue in residues)
        exact = zip(*map(self._coordinates, rests), strict=True)
        state = [b.variable(name, value) for name, value in zip("xy", start, strict=True)]
        with b.loop(count) as i:
            x, y = (variable.get() for variable in state)
            low = x + y * ((expansion.root - self.skew) % size)
            b.store(digits + i, low & size - 1)
            rows = zip("xy", state, self._pass, exact, strict=True)
            for name, variable, (from_x, from_y, whole), wanted in rows:
                fixes = [
                    rest - (residue * from_x >> expansion.stride)
                    for residue, rest in zip(residues, wanted, strict=True)
                ]
                fix = _lookup(fixes, low) if expansion.regular else self._index(name, fixes, low)
                variable.set((x * from_x + y * from_y).sar(expansion.stride) + y * whole + fix)
        return [variable.get() for variable in state]

    def _coordinates(self, element: Tau) -> tuple[int, int]:
        return element.x + self.skew * element.y, element.y

    def _matrix(self, factor: Tau, plain: bool = False) -> list[tuple[int, ...]]:
        """The matrix of multiplication by `factor`. A `plain` operand has no skew."""
        basis = (self.basis[0], Tau(0, 1, factor.mu)) if plain else self.basis
        return list(zip(*(self._coordinates(factor * each) for each in basis), strict=True))

    def _bound(self, digits: int) -> int:
        """A bound on each coordinate, after `digits` digits."""
        return (2 + abs(self.skew)) * self.expansion.radius(self.norm, digits)

    @property
    def _pass(self) -> list[tuple[int, int, int]]:
        """For each new coordinate, the factors of x and y before the shift, and of y after it."""
        split = 1 << self.expansion.stride
        return [
            (from_x, from_y % split, from_y // split) if self.skew else (from_x, from_y, 0)
            for from_x, from_y in self._matrix(self.divider)
        ]

    @property
    def _growth(self) -> int:
        """How many times a limb's size a coordinate may reach, or a sum before it is shifted."""
        sizes = []
        for n in range(0, 64, self.expansion.stride):
            xs, ys = self._matrix(tau.power(self.expansion.mu, n).conjugate)
            for from_x, from_y, *_ in (*self._pass, (1, 0), (0, 1)):
                size = sum(abs(from_x * x + from_y * y) for x, y in zip(xs, ys, strict=True))
                sizes.append((size >> n) + 1)
        return max(sizes)

    def _index(self, name: str, values: Sequence[int], low: Value) -> Value:
        data = tuple(value & WORD.ones for value in values)
        entries = table(f"naf_w{self.width}_{name}", data, "What each digit adds in recoding.")
        return low.builder.load(entries + (low & len(values) - 1))


def _lookup(values: Sequence[int], odd: Value) -> Value:
    """values[odd // 2 % len(values)], from nibbles in registers: no address depends on `odd`."""
    b, least = odd.builder, min(values)
    assert max(values) - least < 16
    padded = list(values) * max(1, 16 // len(values))
    groups = (padded[i : i + 16] for i in range(0, len(padded), 16))
    words = [b.const(sum(v - least << 4 * i for i, v in enumerate(group))) for group in groups]
    bit = 5
    while len(words) > 1:
        mask, bit = odd.bit_mask(bit), bit + 1
        words = [mask.choose(y, x) for x, y in zip(words[::2], words[1::2], strict=True)]
    return (words[0] >> (odd << 1 & 60) & 15) + least
