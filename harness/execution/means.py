"""Chooses how to run a target's code: which emulators exist, and which may be tried."""

import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from fieldsmith.harness.evidence.checks import Means

# Best first.
FOR_A_LACKING_CPU: tuple[Means, ...] = ("bochs", "simde", "interpreter")
FOR_ANOTHER_MACHINE: tuple[Means, ...] = ("qemu", "unicorn", "interpreter")


@dataclass(frozen=True)
class Emulator:
    """Runs the machine code of a static program."""

    means: Means
    command: tuple[str, ...]  # takes the program and its arguments
    objects: tuple[Path, ...] = ()  # to link into the program,
    flags: tuple[str, ...] = ()  # with these


def launcher(module: str) -> tuple[str, ...]:
    return (sys.executable, "-P", "-m", f"fieldsmith.harness.execution.{module}")


def forced() -> bool:
    """Whether $FIELDSMITH_EMULATE asks to emulate even the targets that this CPU has."""
    return os.environ.get("FIELDSMITH_EMULATE", "") not in ("", "0")


def allowed(order: tuple[Means, ...]) -> tuple[Means, ...]:
    """The means that may be tried. If $FIELDSMITH_EMULATE names one, better ones are skipped."""
    named = os.environ.get("FIELDSMITH_EMULATE")
    return order[order.index(named) :] if named in order else order


def emulator_for(machine: str) -> Emulator | None:
    qemu = Emulator("qemu", (f"qemu-{machine}",)) if shutil.which(f"qemu-{machine}") else None
    unicorn = Emulator("unicorn", launcher("aarch64")) if machine == "aarch64" else None
    return (qemu or unicorn) if "qemu" in allowed(FOR_ANOTHER_MACHINE) else (unicorn or qemu)
