"""Prices a workload for one polynomial and target, on the kernels that would be emitted."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..algebra import gf2
from ..choices import Decisions, Site
from ..fields.binary.field import BinaryField
from ..fields.layout import Layout
from ..ir.nodes import Function
from ..spec import model
from ..targets import TARGETS
from ..targets.cpu import count_operations

KERNELS = ("mul", "sqr", "sqrt")
WHOLE = "kp"
# Calls of each kernel. Tau maps three coordinates; halving is Knudsen's, for cofactor 2.
MIXES = {
    "mul": {"mul": 1},
    "tau": {"sqr": 3},
    "tau-inverse": {"sqrt": 3},
    "halving": {"mul": 1, "sqrt": 1, "solve": 1},
}
WORKLOADS = (*MIXES, WHOLE)


@dataclass
class Kernels:
    modulus: int
    target: str

    def costs(self) -> dict[str, Any]:
        return {name: self._cost([(getattr(self._narrow, name), 1)]) for name in KERNELS}

    def workload(self, name: str) -> dict[str, Any]:
        if name == WHOLE:
            return self._cost(self._curveless_kp())
        return self._cost([(self._kernel(kernel), n) for kernel, n in MIXES[name].items()])

    def _curveless_kp(self) -> list[tuple[Function, float]]:
        """Roughly the calls of a kP, for a degree that has no curve for `whole.py` to build."""
        narrow, m = self._narrow, gf2.degree(self.modulus)
        wide = self._field(wide=True)
        additions = (m / 4 + 8) / wide.lanes
        loop = [(wide.mul, 9 * additions), (wide.sqr, 2 * additions + 3 * m / wide.lanes)]
        ends = [(narrow.mul, 2 * m.bit_length()), (narrow.sqr, m)]
        return [*loop, *ends, (narrow.matrices.constant_time, 1)]

    def _kernel(self, name: str) -> Function:
        # Solving applies a matrix, whose entries take long to find and do not change the cost.
        return (
            self._narrow.matrices.constant_time if name == "solve" else getattr(self._narrow, name)
        )

    def _cost(self, calls: list[tuple[Function, float]]) -> dict[str, Any]:
        operations: Counter[str] = Counter()
        for function, n in calls:
            operations.update({k: round(n * c) for k, c in count_operations(function.body).items()})
        cycles = sum(n * self._narrow.cycles(function) for function, n in calls)
        return {"cycles": round(cycles, 1), "operations": dict(sorted(operations.items()))}

    @cached_property
    def _narrow(self) -> BinaryField:
        return self._field(wide=False)

    def _field(self, wide: bool) -> BinaryField:
        target = TARGETS[self.target]
        site = Site(model.Spec("candidate", model.BinaryField(self.modulus)), target)
        layout = Layout.wide(target) if wide else Layout.narrow(target)
        return BinaryField(Decisions(site, {}), layout, Layout.wide(target))
