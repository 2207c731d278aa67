"""Checks that the functions which take private keys leave nothing of them on the stack."""

from pathlib import Path
from random import Random

from fieldsmith.harness.checks import Check
from fieldsmith.harness.oracle import Group
from fieldsmith.harness.processes import complaint, run

NAME = "stack is wiped"
CONTROL = "unwiped"


def two_secrets(g: Group) -> list[bytes]:
    k = Random(0).randrange(1, g.curve.order)
    return [g.scalars(k), g.scalars(g.curve.order - k)]


def check_residue(driver: Path, obstacle: str) -> Check:
    """`obstacle` says why these frames are not those that ship, if they are not."""
    if obstacle:
        return Check("timing", NAME, "skipped", obstacle)
    outcome = run([driver, "residue"])
    if outcome.returncode:
        return Check("timing", NAME, "failed", complaint(outcome))
    left = {name: int(n) for name, n in map(str.split, outcome.stdout.decode().splitlines())}
    if not left.pop(CONTROL):
        return Check("timing", NAME, "failed", "the check missed what point_mul leaves")
    if found := [f"{name} leaves {n} bytes" for name, n in left.items() if n]:
        return Check("timing", NAME, "failed", f"{', '.join(found)} that depend on the secret")
    return Check("timing", NAME, "passed", ", ".join(left))
