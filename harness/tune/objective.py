"""Decides whether one candidate is faster than another, allowing for timing noise."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import isqrt, prod

from fieldsmith.generator.spec.model import Spec

Weights = Mapping[str, int]  # by the benchmark's name for an operation; the first matters most
Runs = Mapping[str, list[float]]  # for each operation, the least ns of each run

CURVE: Weights = {
    "kP, encoding included": 6,
    "kG, encoding included": 1,
    "kG + lQ, encoding included": 1,
    "point_mul_vartime": 1,
    "point_mul_batch, each of 256": 1,
}
FIELD: Weights = {"fe_mul": 4, "fe_sqr": 2, "fe_inv": 2, "fe_mul_batch, each": 1}
LEAST_NOISE = 0.015  # where the linker puts the same code moves its time by about this much


def weights_for(spec: Spec) -> Weights:
    return CURVE if spec.curve else FIELD


def noise(times: Sequence[float]) -> float:
    """The relative uncertainty of the least time: the spread of the few best runs."""
    few = sorted(times)[: isqrt(len(times)) + 1]
    return max(LEAST_NOISE, few[-1] / few[0] - 1)


@dataclass(frozen=True)
class Comparison:
    weights: Weights
    old: Runs
    new: Runs

    @property
    def cost(self) -> float:
        """New time over old, as a weighted geometric mean. Changes within noise are ignored."""
        ratios = ((self._ratio(name), name) for name in self.weights)
        clear = (r ** self.weights[n] for r, n in ratios if max(r, 1 / r) > 1 + self._noise(n))
        return float(prod(clear) ** (1 / sum(self.weights.values())))

    @property
    def wins(self) -> bool:
        """Whether the new is faster overall, and no slower in the first operation."""
        return self.cost < 1 and self._ratio(next(iter(self.weights))) <= 1 + LEAST_NOISE

    def _ratio(self, name: str) -> float:
        return min(self.new[name]) / min(self.old[name])

    def _noise(self, name: str) -> float:
        return max(noise(self.old[name]), noise(self.new[name]))
