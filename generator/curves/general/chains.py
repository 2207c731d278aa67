"""Recodes a public scalar as a multibase chain at run time (see Al Musa and Xu, 2017)."""

from math import ceil, log2

from ...choices import Choice, on_general
from ...ir.builder import Builder
from ...ir.nodes import Function, Ref, Value, table
from ...passes.routine import Routines, family, routine
from ..integers import Integer
from .naturals import RADIX, Naturals
from .public import link

BASES = Choice(
    "bases",
    "the bases of the `mbnaf` and `tree` chains",
    dict.fromkeys(("2-3", "2-3-5"), on_general),
    lambda site: "2-3-5",
    needs=(("vartime", "tree"),),
)
GREEDY_TWOS = 0.6  # the share of the first term's bits that comes from powers of 2


class Chains(Routines):
    """Each finder writes `capacity` links for a scalar of up to `bits` bits."""

    vartime = True

    def __init__(self, bits: int, bases: tuple[int, ...]) -> None:
        super().__init__("chain_{}")
        self.bits, self.bases, self.naturals = bits, bases, Naturals(bits + 2)
        # Each link at least halves the scalar or, in a greedy chain, the current term.
        self.capacity = 2 * bits + 8

    def finder(self, method: str) -> Function:
        return self.greedy if method == "greedy" else self.by_division(method)

    def _start(self, b: Builder) -> tuple[Ref, Ref]:
        length = -(-self.bits // 8)
        links, k = b.output("links", self.capacity), b.input("k", length, 8)
        with b.loop(self.capacity) as i:
            b.store(links + i, b.const(0))
        return links, self.naturals.new(b, "n", Integer.read(b, k, RADIX).limbs)

    @family
    def by_division(self, b: Builder, method: str) -> None:
        """Divides by a base, after subtracting the +-1 that `{0}` picks if none divides."""
        naturals, (links, n) = self.naturals, self._start(b)
        with b.loop(self.capacity) as i:
            with b.when(naturals.equals(b, n, 1) | naturals.equals(b, n, 0)):
                b.store(links + i, link(0, b.load(n)))
                b.returns()
            base = self.remove_base(n)
            b.store(links + i, base)
            with b.when(base.equals(0)):
                digit = 1 - (self._goes_up(b, method, n) << 1)
                b.store(n, b.load(n) - digit)
                b.store(links + i, link(self.remove_base(n), digit))

    def _goes_up(self, b: Builder, method: str, n: Ref) -> Value:
        naturals = self.naturals
        if method == "ternary":  # to a multiple of 6 (Ciet, Joye, Lauter and Montgomery, 2006)
            return naturals.modulo_15(b, n) % 3 - 1
        if method == "mbnaf":  # to a multiple of 4 (Longa, 2007)
            return b.load(n) >> 1 & 1
        # To whichever is smaller once the bases are divided out (Doche and Habsieger, 2008).
        low, *rest = naturals.load(b, n).limbs
        up, down = (naturals.new(b, "tried", [low + step, *rest]) for step in (1, -1))
        self.strip(up)
        self.strip(down)
        is_less: Value = naturals.is_less(up, down)
        return is_less

    @routine
    def remove_base(self, b: Builder) -> None:
        """Divides n by the least base that divides it and returns that base, or else returns 0."""
        n = b.output("n", self.naturals.count)
        for base in self.bases:
            residue = b.load(n) & 1 if base == 2 else self.naturals.modulo_15(b, n) % base
            with b.when(residue.equals(0)):
                self.naturals.divide(base)(n)
                b.returns(b.const(base))
        b.returns(b.const(0))

    @routine
    def strip(self, b: Builder) -> None:
        """Divides every base out of a nonzero n."""
        n = b.output("n", self.naturals.count)
        with b.loop(self.capacity), b.when(self.remove_base(n).equals(0)):
            b.returns()

    @routine
    def greedy(self, b: Builder) -> None:
        """Takes the nearest 2^i 3^j whose exponents do not grow (Dimitrov, Imbert and Mishra)."""
        naturals, (links, n) = self.naturals, self._start(b)
        twos = round(GREEDY_TWOS * self.bits)
        threes = ceil((self.bits - twos) / log2(3))
        term = naturals.new(b, "term", naturals.split(3**threes << twos))
        sign = b.variable("sign", b.const(1))
        exponents = {2: b.variable("twos", b.const(twos)), 3: b.variable("threes", b.const(threes))}
        free = b.variable("free", b.const(self.capacity))

        def emit(value: Value) -> None:
            free.set(free.get() - 1)
            b.store(links + free.get(), value)

        with b.loop(self.capacity):
            wanted = self._nearest(b, n, exponents[2].get(), exponents[3].get(), threes)
            for (base, exponent), lower in zip(exponents.items(), wanted, strict=True):
                with b.loop(exponent.get(), lower):
                    naturals.divide(base)(term)
                    emit(b.const(base))
                exponent.set(lower)
            with b.when(naturals.equals(b, n, 0)):
                b.returns()
            emit(link(0, sign.get()))
            overshot = naturals.is_less(n, term)
            with b.when(overshot):
                naturals.subtract(n, term, n)
                sign.set(0 - sign.get())
            with b.when(overshot ^ 1):
                naturals.subtract(n, n, term)

    def _nearest(self, b: Builder, n: Ref, twos: Value, threes: Value, most: int) -> list[Value]:
        """The exponents of the nearest term, judged by leading bits; both are 0 when n is."""
        powers = [3**j for j in range(most + 1)]
        leading = (x for p in powers for x in (p.bit_length(), p << RADIX >> p.bit_length()))
        rows = table(f"powers_of_3_to_{most}", tuple(leading), "The length and first bits of 3^j.")
        length, first = self.naturals.leading(b, n)
        least, *best = (b.variable(name, b.const(0)) for name in ("least", "i", "j"))
        least.set(first)
        with b.loop(threes + 1) as j, b.loop(3) as extra:
            own = b.load(rows + j * 2)
            ideal = length + extra - 1 - own
            i = (ideal & (ideal.sar(63) ^ -1)).at_most(twos)
            shift = length + 1 - own - i
            with b.when(shift.below(RADIX)):
                gap = first - (b.load(rows + j * 2 + 1) << 1 >> shift)
                distance = (gap ^ gap.sar(63)) - gap.sar(63)
                with b.when(distance.below(least.get())):
                    for variable, value in zip((least, *best), (distance, i, j), strict=True):
                        variable.set(value)
        return [variable.get() for variable in best]
