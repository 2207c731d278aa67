"""Lists the Gaussian normal bases of GF(2^m), with their complexities."""

from itertools import islice
from typing import Any

from ..algebra.normal import Periods
from ..spec.modulus import MAX_MAPPED_DEGREE
from ..spec.normal import types, why_none

LISTED = 3


def normal_bases(m: int) -> dict[str, Any]:
    """The bases of the smallest types. One that `build` would refuse has no `spec`."""
    buildable = m <= MAX_MAPPED_DEGREE
    bases = [
        {
            "type": kind,
            "p": m * kind + 1,
            "complexity": Periods(m, kind).complexity,
            "optimal": kind <= 2,
            "spec": f"GF(2^{m}) normal type {kind}" if buildable else None,
        }
        for kind in islice(types(m), LISTED)
    ]
    listed = "; ".join(f"type {b['type']}, complexity {b['complexity']:,}" for b in bases)
    summary = f"Gaussian normal bases: {listed}. The least possible complexity is {2 * m - 1:,}."
    if not buildable:
        summary += f" They are built only up to degree {MAX_MAPPED_DEGREE}."
    return {"bases": bases, "summary": summary if bases else f"{why_none(m)}."}
