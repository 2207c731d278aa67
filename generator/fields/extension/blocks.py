"""Vector kernels for a single element of GF(p^m), with four 32-bit coefficients to a register.

This is the two-way multiplication of Kobayashi, Hoshino and Aoki: a product is the sum of each
coefficient of a times a window on the coefficients of omega b and then b.
"""

from collections.abc import Sequence

from ...algebra.extension import Extension
from ...choices import Choice, Decisions, Site, always
from ...ir.builder import Builder
from ...ir.nodes import Function, Value
from ...ir.words import from_bytes
from ...passes.routine import family
from ..layout import Layout
from .field import ExtensionField

PER_BLOCK, LOW_HALF = 4, 0xFFFFFFFF


def _fits(site: Site) -> bool:
    field = site.spec.field
    is_short = field.degree > 2 and field.characteristic < 1 << 31
    return site.has("min_halves") and is_short and not field.tower


SINGLE = Choice(
    "single",
    "the registers that one element on its own is worked on in",
    {"scalar": always, "vector": _fits},
    lambda site: "vector" if _fits(site) else "scalar",
)


class BlockField(ExtensionField):
    """Each `Number` holds two coefficients: the even ones of a register, or the odd ones."""

    def __init__(self, decisions: Decisions, layout: Layout, ring: Extension, reducer: str) -> None:
        super().__init__(decisions, layout, ring, reducer)
        self.numbers = 2 * -(-self.degree // PER_BLOCK)
        self.scalar = ExtensionField(decisions, Layout(layout.target, 1, 1), ring, reducer)
        self.scalar.pattern = "gf_{}_by_words"
        self.multiplier = "windows"

    def frobenius(self, power: int, public: bool = False) -> Function:
        places = [i for i, _ in self.ring.conjugation(power)]
        return (
            super().frobenius(power) if places == sorted(places) else self.scalar.frobenius(power)
        )

    @family
    def conjugate(self, b: Builder, power: int) -> None:
        """r = a^(p^{0})."""
        factors = self.ring.element(factor for _, factor in self.ring.conjugation(power))
        self.times_each(*self.claiming(b, "frobenius", "a", power), self.fixed(factors))

    def dot(self, terms: Sequence[tuple[list[Value], list[Value]]], method: str) -> list[Value]:
        b, m, zero = terms[0][0][0].builder, self.degree, self.prime.zero(terms[0][0][0].builder)
        sums = [zero] * self.numbers
        for x, y in terms:
            b.step("The row is omega b and then b (Kobayashi, Hoshino and Aoki).", "row")
            wrapped, most = self._times_omega(y)
            padded = [b.const(0, self.layout.shape), *wrapped]
            early = [
                _window(padded, at + m % -PER_BLOCK + PER_BLOCK) for at in range(0, m, PER_BLOCK)
            ]
            row, start = [*early, *y, padded[0]], PER_BLOCK * len(early)
            b.step("Each coefficient of a, times its windows.", "sum")
            for i in range(m):
                spread = b.const(
                    from_bytes([4 * (i % PER_BLOCK) + j % 4 for j in range(16)]), x[0].shape
                )
                factor = zero.of(
                    x[i // PER_BLOCK].apply("shuffle_bytes", spread) & LOW_HALF, self.ring.p - 1
                )
                for n, total in enumerate(sums):
                    at = n // 2 * PER_BLOCK + n % 2 - i
                    window = zero.of(
                        _window(row, start + at) & LOW_HALF, most if at < 0 else self.ring.p - 1
                    )
                    sums[n] = total.plus_product(factor, window)
        b.step(f"Reduce, by {self.form}, and clear what lies past the last coefficient.", "rest")
        kept = self.layout.constant(b, (1 << 32 * m) - 1, self.words)
        return [
            block & mask for block, mask in zip(self.prime.pack_products(sums), kept, strict=True)
        ]

    def _times_omega(self, blocks: list[Value]) -> tuple[list[Value], int]:
        """omega times an element, and a bound. It stays unreduced if the sums have room."""
        p, omega = self.ring.p, self.ring.omega
        if omega == 2 and 4 * self.degree * p < 1 << 33:
            return [block + block for block in blocks], 2 * p - 2
        return self.scaled(blocks, omega), p - 1


def _window(blocks: list[Value], at: int) -> Value:
    j, within = divmod(at, PER_BLOCK)
    return blocks[j + 1].apply("align", blocks[j], attr=4 * within) if within else blocks[j]
