"""Chooses the inputs for the differential check, which finds only leaks that they trigger."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, cycle
from random import Random

from fieldsmith.generator.library.declarations import Declaration, Type
from fieldsmith.harness.cases.arrays import long_count
from fieldsmith.harness.cases.keys import signature_of
from fieldsmith.harness.evidence.leaks.runs import Argument, Decoded, Experiment, Rows
from fieldsmith.harness.oracle import Point, group_of, model_of
from fieldsmith.harness.oracle.rfc6979 import nonces
from fieldsmith.harness.toolchain.sources import Sources

LONG_BATCH = 300  # more than shares one inversion
RANDOM_RUNS = 4
MOST_DIGESTS = 100  # on a toy curve, a key may have none that suits
NULL = 0
Column = Sequence[Argument]  # the values that one argument takes
PLANTED = [Experiment(f"planted_{kind}", [(b"\2",), (b"\5",)]) for kind in ("branch", "index")]


def matrix_shapes(longest: int) -> list[tuple[int, int]]:
    """Pairs (n, rows) for a square matrix. Seven rows use a tile of each height."""
    return [(0, 1), (longest // 16 * 2 + 3, 7)]


def experiments_for(sources: Sources, target: str) -> Iterator[Experiment]:
    """The experiments for every public function that takes a secret."""
    inputs = _Inputs(sources, sources.lanes[target])
    for name, function in sources.interface.functions.items():
        if function.takes_secrets:
            for runs in inputs.of(function):
                output = (b"",) * (len(function.parameters) - len(runs[0])) if runs else ()
                whole = [(*output, *run) for run in dict.fromkeys(runs)]
                yield Experiment(f"{sources.variant.prefix}_{name}", whole)


def _runs(*columns: Column) -> list[tuple[Argument, ...]]:
    """Combines the columns into arguments: row by row (zero with zero), and then staggered."""
    rows = range(max(map(len, columns)))
    return [
        tuple(column[(row + stagger * i) % len(column)] for i, column in enumerate(columns))
        for stagger in (0, 1)
        for row in rows
    ]


class _Inputs:
    """Makes columns of test values. Each starts with a random value, zero and the largest."""

    def __init__(self, sources: Sources, lanes: int) -> None:
        self.prefix, self.lanes, spec = sources.variant.prefix, lanes, sources.variant.spec
        self.field, self.random = model_of(spec), Random(0)
        self.longest = long_count(spec)
        self.size_of = sources.interface.size_of
        if spec.curve:
            self.group, self.order = group_of(spec), spec.curve.order
            self.length, g = spec.curve.scalar_bytes, self.group.generator
            factors = (self.random.randrange(1, min(self.order, 256)) for _ in range(RANDOM_RUNS))
            first, *rest = (self.group.mul(k, g) for k in factors)
            self.multiples: list[Point] = [first, g, self.group.neg(g), *rest]

    def of(self, function: Declaration) -> list[list[tuple[Argument, ...]]]:
        """A list of runs for each choice of the public inputs."""
        name, lanes = function.name, self.lanes
        counts = sorted({max(1, lanes - 1), 2 * lanes + 1, LONG_BATCH})
        match name:
            case "fe_from_bytes" | "fe_from_polynomial_bytes":
                return [_runs(self.element_bytes() + self.unreduced())]
            case "fe_inv_batch":
                return [_runs(self.elements(n), [n]) for n in counts]
            case "fe_matrix_batch":
                n, rows = matrix_shapes(self.longest)[-1]
                inputs = [Rows(row, rows) for row in self.elements(n)]
                return [
                    _runs([Rows(b"", rows)], inputs, self.elements(rows**2), [rows], [rows], [n])
                ]
            case "point_from_bytes" | "point_from_bytes_cleared":
                return [_runs(*self.encodings(form)) for form in (2, 4, 6)]
            case "point_to_bytes":  # whether a point is the identity is public
                return [_runs(self.points(identity=False), [form]) for form in (0, 1)]
            case "point_to_bytes_batch":
                return [_runs(self.points(n), [n]) for n in counts]
            case "point_mul_batch":
                scalars = [b"".join(ks) for ks in _windows(self.scalars(), lanes + 1)]
                return [_runs(scalars, self.points(lanes + 1), [lanes + 1])]
            case "public_key":  # a key out of range gives the identity
                return [_runs(self.keys(True), [1]), _runs(self.keys(False), [0])]
            # Their parts are run above on every form, so one form is enough for the whole.
            case "ecdh" | "ecdh_cofactor":
                return [_runs(self.scalars(), *self.encodings(4 if name == "ecdh" else 2))]
            case "scalar_reduce" | "private_key_from_seed":
                size = 2 * self.length + 9
                return [_runs(self.octets(size), [size])]
            case "ecdsa_sign_with_nonce":
                size = self.length + 1
                return [_runs(self.scalars(), self.scalars(), self.octets(size), [size])]
            case "ecdsa_sign":  # with a short digest and extra entropy, and a long one and none
                return [
                    list(self.signings(max(1, self.length - 1), self.octets(self.length))),
                    list(self.signings(self.length + 1, [b""])),
                ]
        if function.numbers:
            return [self.loop_runs(function, n) for n in (1, self.longest)]
        makers: dict[Type, Callable[[], Column]]
        makers = {Type.ELEMENT: self.elements, Type.POINT: self.points, Type.BYTE: self.scalars}
        return [_runs(*(makers[each.type]() for each in function.inputs))]

    def loop_runs(self, function: Declaration, n: int) -> list[tuple[Argument, ...]]:
        """The runs for a loop over arrays, whose output may be an input too."""
        columns: list[Column] = []
        for pointer in function.pointers:
            count = n if pointer.length else 1
            if pointer.type == Type.BASE:  # what counts is that they differ
                size = self.size_of(Type.BASE)
                columns.append([bytes([byte]) * size * count for byte in (1, 0)])
            else:
                columns.append(self.elements(count))
        return _runs(*columns, [n])

    def octets(self, size: int) -> list[bytes]:
        return [self.random.randbytes(size), bytes(size), b"\xff" * size]

    def element_bytes(self) -> list[bytes]:
        f = self.field
        first, *rest = (f.random(self.random) for _ in range(RANDOM_RUNS))
        return [f.encode(a) for a in (first, 0, f.numbered(f.count - 1), *rest, *f.edge_values())]

    def unreduced(self) -> list[bytes]:
        size = self.field.size
        return [b"\xff" * size, *(a.to_bytes(size) for a in self.field.unreduced(0))]

    def elements(self, count: int = 1) -> Sequence[Decoded]:
        return self._arrays(Type.ELEMENT, self.element_bytes(), count)

    def points(self, count: int = 1, identity: bool = True) -> Column:
        first, *rest = self.multiples
        points = [first, None, *rest] if identity else self.multiples
        return self._arrays(Type.POINT, [self.group.encode(p) for p in points], count)

    def scalars(self) -> list[bytes]:
        order, top = self.order, 256**self.length
        first, *rest = (self.random.randrange(1, order) for _ in range(RANDOM_RUNS))
        short = self.random.getrandbits(order.bit_length() // 2) | 1
        edges = [1, order - 1, order, short, order + 1, 2, 1 << order.bit_length() - 1]
        return [self.group.scalars(k % top) for k in (first, 0, top - 1, *edges, *rest)]

    def keys(self, valid: bool) -> list[bytes]:
        return [d for d in self.scalars() if (0 < int.from_bytes(d) < self.order) == valid]

    def encodings(self, form: int) -> tuple[Column, Column]:
        """Valid and invalid points, and their length. Only a prefix's low bit is secret."""
        g, f = self.group, self.field
        first, *rest = (g.encode(p, form) for p in self.multiples)
        noise, zeros, ones = (bytes([form]) + body for body in self.octets(len(first) - 1))
        xs = [0, *(f.random(self.random) for _ in range(RANDOM_RUNS))]
        anywhere = [g.encode(p, form) for p in map(g.lift, xs) if p]  # mostly outside the subgroup
        flipped = bytes([first[0] ^ 1]) + first[1:]
        return [first, zeros, ones, flipped, *anywhere, noise, *rest], [len(first)]

    def signings(self, size: int, extras: list[bytes]) -> Iterator[tuple[Argument, ...]]:
        """Valid keys, with digests that the first nonce signs, since retries are public."""
        for d, edge, extra in zip(self.keys(True), cycle(self.octets(size)), cycle(extras)):
            digests = chain([edge], (self.random.randbytes(size) for _ in range(MOST_DIGESTS)))
            if digest := next((h for h in digests if self._signs_at_once(d, h, extra)), None):
                yield d, extra or NULL, digest, size

    def _signs_at_once(self, key: bytes, digest: bytes, extra: bytes) -> bool:
        order, d = self.order, int.from_bytes(key)
        if not 0 < (k := next(nonces(order, d, digest, extra))) < order:
            return False
        if order >> 64:  # then r and s are never 0 by chance, and the model is slow
            return True
        return bool(signature_of(self.group, d, (k, self.group.mul_base(k)), digest)[1])

    def _arrays(self, struct: Type, encodings: list[bytes], count: int) -> list[Decoded]:
        doubler = f"{self.prefix}_point_add" if struct == Type.POINT else ""
        how = f"{self.prefix}_{struct}_from_bytes", doubler, self.size_of(struct)
        return [Decoded(*how, some) for some in _windows(encodings, count)]


def _windows(items: list[bytes], count: int) -> list[tuple[bytes, ...]]:
    """The `count` consecutive items from each starting place, wrapping round."""
    return [tuple(items[(at + i) % len(items)] for i in range(count)) for at in range(len(items))]
