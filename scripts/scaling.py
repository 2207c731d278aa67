"""Measures how generation grows with the degree, and writes that table of docs/performance.md."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import measured
from pages import DOCS, fill, table

from fieldsmith.harness.system.host import cpu_name

FIELDS = "163,7,6,3", "571,10,5,2", "1223,255", "2048,19,14,13"
# The polynomial, a and the cofactor of Koblitz curves whose order is otherwise prime.
CURVES = ("163,7,6,3", 1, 2), ("571,10,5,2", 0, 4), ("1153,241", 1, 2), ("1913,462", 0, 4)
MIB = 1 << 20
HEADINGS = "spec", "output, MiB", "seconds", "peak MiB", "seconds per MiB", "memory over output"


def measure(exponents: str, curve: str = "") -> list[str]:
    with TemporaryDirectory() as folder:
        spec = Path(folder, "spec.toml")
        spec.write_text(f'name = "s"\n[field]\npolynomial = "{exponents}"\n{curve}')
        command = [sys.executable, "-m", "fieldsmith", "generate", str(spec), "-o", folder]
        _, status, usage = os.wait4(os.posix_spawn(sys.executable, command, os.environ), 0)
        if status:
            sys.exit(f"generating {exponents} failed")
        output = sum(path.stat().st_size for path in Path(folder, "s").iterdir()) / MIB
    seconds, memory = usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / MIB
    name = f"{'Koblitz curve' if curve else 'Field'}, m = {exponents.partition(',')[0]}"
    figures = output, seconds, memory, seconds / output, memory / output
    return [name, *(f"{figure:.1f}" for figure in figures)]


def section(machines: Mapping[str, list[list[str]]]) -> list[str]:
    """The first CPU's table, with a column of seconds for each of the others."""
    first, *others = machines
    at = HEADINGS.index("seconds")
    seconds = [{row[0]: row[at] for row in machines[cpu]} for cpu in others]
    headings = [*HEADINGS, *(f"seconds on {measured.short_name(c, machines)}" for c in others)]
    rows = ([*row, *(own.get(row[0], "") for own in seconds)] for row in machines[first])
    return [f"On {measured.short_name(first, machines)}:", table(headings, rows)]


if __name__ == "__main__":
    rows = [measure(exponents) for exponents in FIELDS]
    rows += [measure(e, f"[curve]\na = {a}\nb = 1\ncofactor = {h}\n") for e, a, h in CURVES]
    measured.record("scaling", cpu_name(), rows)
    fill(DOCS / "performance.md", {"scaling": section(measured.read("scaling"))})
