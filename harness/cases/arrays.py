"""Test cases for the loops over arrays, including the user's own kernels."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from random import Random

from fieldsmith.generator.spec.model import Spec
from fieldsmith.generator.spec.statement import Operand, Statement, Term, parse_statement
from fieldsmith.generator.spec.storage import storage_of
from fieldsmith.harness.cases.calls import Suite, signatures_of
from fieldsmith.harness.cases.fields import BATCH_SIZES
from fieldsmith.harness.oracle import Field, OddField, model_of
from fieldsmith.harness.oracle.layouts import Memory

# Written again here, so that a slip in the generator's own list would show.
STATEMENTS = {
    "fe_add_batch": "r[i] = a[i] + b[i]",
    "fe_sub_batch": "r[i] = a[i] - b[i]",
    "fe_mul_batch": "r[i] = a[i] * b[i]",
    "fe_scale_batch": "r[i] = a[i] * c",
    "fe_axpy_batch": "r[i] = r[i] + a[i] * c",
    "fe_dot": "r = sum(a[i] * b[i])",
}
# Rows and columns, for each height of a tile and for more columns than one takes.
SHAPES = (1, 1), (4, 3), (7, 2), (2, 35), (0, 2), (2, 0)
POOL = 48  # indexes whose results are worked out; a long array repeats them
LONG_BYTES, CHUNK_BYTES = 4096, 16384
Values = Mapping[Operand, int]


def long_count(spec: Spec) -> int:
    """An array length that is enough to take every path through a loop."""
    return max(35, LONG_BYTES // storage_of(spec).bytes + 3)


def chunk_count(spec: Spec) -> int:
    """A length that needs more than one inversion. Twice it needs several reductions of a sum."""
    return CHUNK_BYTES // storage_of(spec).bytes + 67


def array_suites(spec: Spec, lengths: Sequence[int] = ()) -> list[Suite]:
    """The suites. By default they use the lengths at which a loop may take another path."""
    longest = long_count(spec)
    cases = _Cases(spec, lengths or [*(n for n in BATCH_SIZES if n < longest // 2), longest])
    standard = {name: parse_statement(text) for name, text in STATEMENTS.items()}
    loops = cases.statements("loops over arrays", standard)
    cases.horner(loops)
    cases.matrices(loops)
    cases.inverses(loops, chunk_count(spec))
    suites = [loops, *([cases.statements("own kernels", spec.kernels)] if spec.kernels else [])]
    is_known = spec.field.tower or not (spec.leaves_its_polynomial or cases.f.normal_bytes)
    if spec.layout and is_known:
        suites.append(cases.in_memory(standard | dict(spec.kernels)))
    return suites


def evaluate(f: Field, term: Term, values: Values) -> int:
    if not term.args:
        return values[term.operand] if term.operand else term.number
    x, y = (
        evaluate(f, arg, values) for arg in (term.args[0], *term.args[1:], Term("constant"))[:2]
    )
    if term.op == "^":
        bits = f"{term.number:b}"
        return reduce(lambda r, bit: f.mul(f.sqr(r), x) if bit == "1" else f.sqr(r), bits, 1)
    if term.op == "-" and isinstance(f, OddField):
        return f.sub(x, y)
    return f.mul(x, y) if term.op == "*" else f.add(x, y)


class _Cases:
    def __init__(self, spec: Spec, lengths: Sequence[int]) -> None:
        self.spec, self.lengths, self.f = spec, lengths, model_of(spec)
        self.memory, self.random = Memory(self.f, spec.layout), Random(self.f.seed)
        self.edges = self.f.edge_values()

    def statements(self, name: str, statements: Mapping[str, Statement]) -> Suite:
        suite = Suite("model", name, signatures=signatures_of(self.spec))
        for function, statement in statements.items():
            self._statement(suite, function, statement, self.lengths, raw=False)
        return suite

    def in_memory(self, statements: Mapping[str, Statement]) -> Suite:
        """Tests the memory layout, and the unreduced coefficients that loops must accept."""
        suite, f = Suite("model", "the layout", signatures=signatures_of(self.spec)), self.f
        for a in (*self.edges, *(f.random(self.random) for _ in range(16))):
            held = self.memory.elements([a])
            suite.expect("fe_from_bytes", f.encode(a), gives=held, returns=1, raw=True)
            suite.expect("fe_to_bytes", held, gives=f.encode(a), raw=True)
        for function, statement in statements.items():
            self._statement(suite, function, statement, (1, 2, 35, 67), raw=True)
        self.horner(suite, raw=True)
        self.inverses(suite, 67, raw=True)
        return suite

    def horner(self, suite: Suite, raw: bool = False) -> None:
        f, lengths = self.f, (1, 67) if raw else self.lengths
        for x, ns in ((f.random(self.random), lengths), (self._element(), lengths[-1:])):
            a = [self._element() for _ in range(max(ns))]
            totals = [self._element()]
            for c in a:
                totals.append(f.mul(f.add(totals[-1], c), x))
            for n in ns:
                inputs = (self._given(each, raw) for each in (totals[:1], a[:n], [x]))
                suite.expect(
                    "fe_horner", *inputs, gives=self._result([totals[n]], raw), n=n, raw=raw
                )

    def inverses(self, suite: Suite, n: int, raw: bool = False) -> None:
        pool = [(x, self.f.inv(x)) for x in (0, *(self._element() for _ in range(8)))]
        a, inverses = zip(*self.random.choices(pool, k=n), strict=True)
        gives = self._result(inverses, raw)
        suite.expect("fe_inv_batch", self._given(a, raw), gives=gives, n=n, alias=1, raw=raw)

    def matrices(self, suite: Suite) -> None:
        f = self.f
        for turn, (rows, columns) in enumerate(SHAPES):
            matrix = [[self._element() for _ in range(columns)] for _ in range(rows)]
            pool = []
            for _ in range(POOL // 6):
                x = [self._element() for _ in range(columns)]
                pool.append((x, [reduce(f.add, map(f.mul, row, x), 0) for row in matrix]))
            # Three tiles' worth, less one element, reaches the whole groups and the rest.
            lengths = self.lengths[turn :: len(SHAPES)] if columns < 8 else ()
            for n in (*lengths, min(383, long_count(self.spec) // 4 * 2 + 1)):
                drawn = self.random.choices(pool, k=n)
                suite.expect(
                    "fe_matrix_batch",
                    f.encode(*(x[k] for k in range(columns) for x, _ in drawn)),
                    f.encode(*(c for row in matrix for c in row)),
                    gives=f.encode(*(y[j] for j in range(rows) for _, y in drawn)),
                    n=n,
                    shape=(rows, columns),
                )

    def _statement(
        self, suite: Suite, function: str, statement: Statement, lengths: Iterable[int], raw: bool
    ) -> None:
        operands = list(statement.inputs)
        if statement.reads_result:
            operands.insert(0, statement.result)
        drawn = {operand: self._value(operand, self.f.random(self.random)) for operand in operands}
        pool = [
            self._index(statement, drawn | {x: self._value(x) for x in operands if x.is_array})
            for _ in range(POOL)
        ]
        runs = [self.random.choices(pool, k=n) for n in lengths]
        if statement.is_sum and isinstance(self.f, OddField) and not raw:
            runs.append(self.random.choices(pool, k=2 * chunk_count(self.spec)))
        # The same extreme everywhere makes the largest sums.
        for edge in self.edges[:: 1 if isinstance(self.f, OddField) else 4]:
            values = {operand: self._value(operand, edge) for operand in operands}
            runs.append([self._index(statement, values)] * (65 if statement.is_sum else 3))
        arrays = [i for i, x in enumerate(operands) if x.is_array and not x.in_base]
        aliases = [0, *(1 << i for i in arrays if not statement.reads_result)]
        for turn, run in enumerate(runs):
            inputs = []
            for x in operands:
                own = [values[x] for values, _ in (run if x.is_array else run[:1] or pool[:1])]
                inputs.append(self.memory.bases(own) if x.in_base else self._given(own, raw))
            results = [result for _, result in run]
            gives = self._result(
                [reduce(self.f.add, results, 0)] if statement.is_sum else results, raw
            )
            alias = aliases[turn % len(aliases)]
            suite.expect(function, *inputs, gives=gives, n=len(run), alias=alias, raw=raw)

    def _index(self, statement: Statement, values: Values) -> tuple[Values, int]:
        return values, evaluate(self.f, statement.term, values)

    def _element(self) -> int:
        is_edge = self.random.random() < 0.3
        return self.random.choice(self.edges) if is_edge else self.f.random(self.random)

    def _value(self, operand: Operand, element: int | None = None) -> int:
        a = self._element() if element is None else element
        if not operand.in_base:
            return a
        return self.f.split(a)[0] if isinstance(self.f, OddField) else a & 1

    def _given(self, elements: Sequence[int], raw: bool) -> bytes:
        return self.memory.elements(elements, self.random) if raw else self.f.encode(*elements)

    def _result(self, elements: Sequence[int], raw: bool) -> bytes:
        return self.memory.elements(elements) if raw else self.f.encode(*elements)
