"""The result of one check, as manifests and reports record it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

Status = Literal["passed", "failed", "skipped"]
Means = Literal["cpu", "qemu", "unicorn", "wasmtime", "bochs", "simde", "interpreter"]
Progress = Callable[[int, int, str], None]  # done, total, what
SHORTENED = "shortened to"  # in the detail of a check that left cases out


@dataclass(frozen=True)
class Check:
    evidence: str  # build, proof, model, outsiders or timing
    name: str
    status: Status
    detail: str = ""  # what was covered, what went wrong, or why it did not run
    target: str = ""  # empty for the library as a whole
    execution: Literal["native", "emulated", "traced"] | None = None  # None if nothing ran
    means: Means | None = None  # of a native or emulated execution
