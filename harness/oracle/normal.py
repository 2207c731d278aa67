"""The reference model of Gaussian normal bases, as a change of basis on a binary field."""

from functools import cache, reduce
from operator import xor

from fieldsmith.generator.errors import InputError
from fieldsmith.generator.spec.model import NormalBasis
from fieldsmith.harness.oracle.binary import BinaryField, Echelon, field_of


class _LinearMap:
    """Takes bit i to `images[i]`, and leaves the bits above them alone."""

    def __init__(self, images: list[int]) -> None:
        self._bits = len(images)
        self._tables = [[0] for _ in images[::8]]
        for i, image in enumerate(images):
            self._tables[i // 8] += [entry ^ image for entry in self._tables[i // 8]]

    def __call__(self, a: int) -> int:
        r = a >> self._bits << self._bits
        low = (a ^ r).to_bytes(len(self._tables), "little")
        for table, byte in zip(self._tables, low, strict=True):
            r ^= table[byte]
        return r


class Coordinates:
    """As in FIPS 186-4, the top bit stands for beta and each lower bit for the next square."""

    def __init__(self, modulus: int, basis: NormalBasis) -> None:
        f, conjugates = field_of(modulus), [basis.beta]
        while len(conjugates) < f.m:
            conjugates.append(f.sqr(conjugates[-1]))
        echelon = Echelon(conjugates[::-1])
        columns = [echelon.preimage(1 << i) for i in range(f.m)]
        if any(left for _, left in columns) or not _are_periods(f, conjugates, basis.type):
            raise InputError(f"{basis.beta:#x} gives no normal basis of type {basis.type}")
        self.read = _LinearMap(conjugates[::-1])
        self.written = _LinearMap([source for source, _ in columns])


def _are_periods(f: BinaryField, conjugates: list[int], kind: int) -> bool:
    """Gauss's rule: beta beta_i is the sum of the periods at 1 + 2^i k, where k^T = 1 modulo p."""
    p = f.m * kind + 1
    roots = [k for k in range(1, p) if pow(k, kind, p) == 1]
    period = {(k << i) % p: beta for i, beta in enumerate(conjugates) for k in roots}
    period[0] = kind % 2
    return len(period) == p and all(
        f.mul(conjugates[0], beta) == reduce(xor, (period[(1 + (k << i)) % p] for k in roots))
        for i, beta in enumerate(conjugates)
    )


coordinates_of = cache(Coordinates)


class NormalField(BinaryField):
    """A binary field encoded or computed in a normal basis. The model uses polynomials."""

    def __init__(self, modulus: int, of_bytes: NormalBasis | None, held: NormalBasis | None):
        super().__init__(modulus)
        self.normal_bytes = of_bytes is not None
        self._bases = [coordinates_of(modulus, basis) for basis in (of_bytes, held) if basis]

    def written(self, a: int) -> int:
        return self._bases[0].written(a) if self.normal_bytes else a

    def read(self, number: int) -> int:
        return self._bases[0].read(number) if self.normal_bytes else number

    def edge_values(self) -> list[int]:
        edges = super().edge_values()
        return list(dict.fromkeys(edges + [basis.read(a) for basis in self._bases for a in edges]))


normal_field_of = cache(NormalField)
