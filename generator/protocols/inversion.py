"""Inversion modulo the order by divsteps (Bernstein and Yang, 2019)."""

from ..curves.integers import Integer
from ..ir.builder import Builder
from ..ir.nodes import DOUBLE, WORD, Ref, Value
from ..passes.routine import Routines, family, routine
from .modular import Modular

Row = tuple[Value, Value]
PACKED_STEPS = 30  # after so many, the two entries of a row still share one word


class Inversion(Routines):
    def __init__(self, modular: Modular) -> None:
        super().__init__("mod_{}")
        self.modular = modular

    @routine
    def invert(self, b: Builder) -> None:
        """r = R^2/a, not reduced, for a in [1, order), by Bernstein and Yang's divsteps (2019)."""
        m = self.modular
        r, a = b.output("r", m.count), b.input("a", m.count)
        fg, de, matrix = b.local("fg", 2 * m.count), b.local("de", 2 * m.count), b.local("step", 4)
        b.step("Throughout, d a = f R^2 and e a = g R^2. In the end g is 0, and f is 1 or -1.")
        for place, value in ((fg, m.order), (de, 0), (de + m.count, m.r**2 % m.order)):
            m.store(b, place, m.split(value))
        m.store(b, fg + m.count, m.load(b, a).limbs)
        zeta = b.variable("zeta", b.const(-1))
        with b.loop(m.rounds):
            zeta.set(self.divsteps(matrix, fg, zeta.get()))
            self.transform("exactly")(fg, matrix)
            self.transform("modulo")(de, matrix)
        negative = m.load(b, fg).is_negative()
        terms = zip(m.load(b, de).limbs, m.split(m.drift), strict=True)
        columns = ((limb ^ negative) - negative + offset for limb, offset in terms)
        m.store(b, r, Integer.carried(columns, m.radix).limbs)

    @routine
    def divsteps(self, b: Builder) -> None:
        """The matrix of {self.modular.radix} steps, times 2 to that power. Returns the new zeta."""
        m, out = self.modular, b.output("matrix", 4)
        fg = b.input("fg", 2 * m.count)
        b.step("zeta is -delta - 1/2. The low limbs alone decide these steps.")
        zeta = b.variable("zeta", b.argument("start", secret=True))
        f, g = b.variable("f", b.load(fg)), b.variable("g", b.load(fg + m.count))
        rows: list[Row] = []
        for done in range(0, m.radix, PACKED_STEPS):
            top, bottom = b.variable("top", b.const(1)), b.variable("bottom", b.const(1 << 32))
            with b.loop(min(PACKED_STEPS, m.radix - done)):
                positive, odd = zeta.get().apply("sign"), g.get().bit_mask()
                swap = positive & odd
                zeta.set((zeta.get() ^ swap) - 1)
                for first, second in ((f, g), (top, bottom)):
                    x, y = first.get(), second.get()
                    x, y = swap.choose(y, x), y + ((x ^ positive) - positive & odd)
                    first.set(x if first is f else x << 1)
                    second.set(y >> 1 if first is f else y)
            latest = [_unpack(top.get()), _unpack(bottom.get())]
            rows = [_times(row, rows) for row in latest] if rows else latest
        for i, entry in enumerate((*rows[0], *rows[1])):
            b.store(out + i, entry)
        b.returns(zeta.get())

    @family
    def transform(self, b: Builder, how: str) -> None:
        """Applies a matrix to two signed numbers, and divides by 2^{self.modular.radix}."""
        m = self.modular
        pair, matrix = b.output("pair", 2 * m.count), b.input("matrix", 4)
        rows: list[Row] = [(b.load(matrix + i), b.load(matrix + (i + 1))) for i in (0, 2)]
        places: list[Ref] = [pair, pair + m.count]
        exact = how == "exactly"
        b.step("The division is exact." if exact else "A multiple of the order makes it exact.")
        columns, multiples = [b.const(0, DOUBLE)] * 2, []
        for k, digit in enumerate(m.split(m.order)):
            x, y = (b.load(place + k) for place in places)
            for j, (u, v) in enumerate(rows):
                column = columns[j] + u.times(x) + v.times(y)
                if not exact:
                    if k == 0:
                        multiples.append(m.cancelling(column))
                    column += multiples[j].times(digit)
                if k:
                    b.store(places[j] + (k - 1), column.convert("narrow", WORD) & m.ones)
                columns[j] = column.sar(m.radix)
        for place, column in zip(places, columns, strict=True):
            b.store(place + (m.count - 1), column.convert("narrow", WORD))


def _unpack(word: Value) -> Row:
    low = (word << 32).sar(32)
    return low, (word - low).sar(32)


def _times(row: Row, matrix: list[Row]) -> Row:
    (a, b), (c, d) = matrix
    return row[0] * a + row[1] * c, row[0] * b + row[1] * d
