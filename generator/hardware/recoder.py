"""A circuit that recodes a scalar into tau-adic digits, by one division by tau in each cycle.

The first m divisions reduce k modulo delta, in the way of Montgomery's reduction. Before each, a
multiple of delta is subtracted, which changes no point, and dividing by tau^m changes none either.
The multiple is chosen to leave an odd quotient. Each later division first subtracts a digit
(Solinas, 2000).
"""

from math import isqrt

from ..algebra import tau
from ..algebra.digits import Expansion
from ..algebra.tau import Tau
from ..spec.model import Curve
from .options import REGULAR, TWO_SIDED, Options
from .rtl import Module, Signal, bits_for, constant, joined, one_of


class Recoder:
    """Stores a digit u as (|u| - 1)/2 under a sign bit, and its gap from the digit before."""

    def __init__(self, prefix: str, curve: Curve, m: int, options: Options) -> None:
        mu, self.m, self.loop = tau.trace_of(curve.a), m, options.loop
        self.expansion = expansion = Expansion(mu, options.window, self.loop == REGULAR)
        self.delta = tau.annihilator(mu, m, curve.order)
        # |k|/|tau|^m, and |delta| (1/|tau| + 1/|tau|^2 + ...), with room for one tau delta.
        radius = isqrt(1 << m) + (isqrt(curve.order) + 1) * 242 // 100 + 4
        length = expansion.length(radius**2)
        self.steps = (length - 1) * expansion.stride + 1
        self.most = length if expansion.regular else -(-length // options.window)
        self.index_bits, self.gap_bits = bits_for(self.most), bits_for(max(self.steps, m)) + 1
        self.module = Module(
            f"{prefix}_recode",
            f"Writes k in tau-adic digits of width {options.window}. It is ready "
            f"{m + self.steps + 1} cycles after start. It then has count nonzero digits, of which "
            "digit is the one at index, counted from the lowest.",
        )
        self._record(self.module)

    def _record(self, module: Module) -> None:
        m, expansion, w = self.m, self.expansion, self.expansion.width
        _, start, k = module.input("clk"), module.input("start"), module.input("k", m)
        x, y = (module.register(name, max(m, w) + 3) for name in "xy")
        step = module.register("step", bits_for(end := m + self.steps))
        found = module.register("found", self.index_bits)
        module.note("What is left of k is x + y tau. The residue is that modulo tau^w.")
        residue = module.wire("residue", x[:w] + y[:w] * expansion.root)
        reducing, ready = module.wire("reducing", step.below(m)), module.later("finished")
        module.assign(ready, step.equals(end))
        takes = module.wire("takes", ~reducing & ~ready & residue[0])
        negative = residue[-1] ^ ~step.equals(end - 1) if expansion.regular else residue[-1]
        code = module.wire("code", joined([residue[1:-1], negative]))
        taken = [(reducing & residue[:2].equals(i), c) for i, c in self._multiples().items()]
        taken += [(takes & code.equals(u >> 1), c) for u, c in expansion.alphas.items()]
        self._divide(module, start, ~ready, (x, y), k, taken)
        for counter, counts in ((step, ~ready), (found, takes)):
            module.update(counter, start, 0)
            module.update(counter, counts, counter + 1)
        digits = module.memory("digits", w - 1, self.most + 1)
        module.update(
            digits[found], takes, joined([code[:-1] ^ code[-1].repeated(w - 2), code[-1]])
        )
        module.output("ready", ready)
        module.output("count", found)
        module.output("digit", digits[module.input("index", self.index_bits)])
        if not expansion.regular:
            self._gaps(module, start, ~reducing & ~ready, takes, found, ready)

    def _multiples(self) -> dict[int, Tau]:
        """For each residue modulo tau^2, the multiple of delta to subtract to leave tau."""
        mu = self.expansion.mu
        options = (self.delta * Tau(x, y, mu) for x, y in ((0, 0), (1, 0), (-1, 0), (0, 1)))
        return {(self.expansion.residue(c) + 2) % 4: c for c in options}

    def _divide(
        self,
        module: Module,
        start: Signal,
        runs: Signal,
        pair: tuple[Signal, Signal],
        k: Signal,
        taken: list[tuple[Signal, Tau]],
    ) -> None:
        (x, y), mu = pair, self.expansion.mu
        module.note("An even x + y tau, over tau, is y + mu x/2 - (x/2) tau.")
        x_taken = one_of((when, constant(c.x >> 1, x.width)) for when, c in taken)
        y_taken = one_of((when, constant(c.y, y.width)) for when, c in taken)
        half = module.wire("half", joined([x[1:], x[-1]]) - module.wire("x_taken", x_taken))
        rest = module.wire("rest", y - module.wire("y_taken", y_taken))
        module.update(x, start, k.widened(x.width))
        module.update(x, runs, rest + half if mu > 0 else rest - half)
        module.update(y, start, 0)
        module.update(y, runs, -half)

    def _gaps(
        self,
        module: Module,
        start: Signal,
        expands: Signal,
        takes: Signal,
        found: Signal,
        ready: Signal,
    ) -> None:
        gaps = module.memory("gaps", self.gap_bits, self.most + 1)
        run = module.register("run", self.gap_bits)
        module.update(run, start, 0)
        module.update(run, takes, 1)
        module.update(run, expands, run + 1)
        if self.loop == TWO_SIDED:  # one more gap, which may be negative, leads on to tau^m
            takes, run = takes | ready, ready.choose(run + (self.m - self.steps), run)
        module.update(gaps[found], takes, run)
        module.output("gap", gaps[module.input("gap_index", self.index_bits)])
