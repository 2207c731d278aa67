"""Runs the benchmark, and writes the figures of docs/performance.md and the README.

Specs as arguments take the place of the usual curves. `--no-run` writes from what is recorded.
"""

import sys
from collections.abc import Sequence
from concurrent.futures import as_completed
from pathlib import Path

import measured
import speeds
from matplotlib import rc_context
from matplotlib.figure import Figure
from pages import DOCS, fill, micro
from rich.console import Console
from speeds import Record

from fieldsmith.generator.library.variant import Variant
from fieldsmith.generator.spec import read_spec
from fieldsmith.harness.cases import openssl
from fieldsmith.harness.output.report import failure_text
from fieldsmith.harness.system.host import cpu_name
from fieldsmith.harness.system.processes import PythonWorkers
from fieldsmith.harness.timing import bench, gls254

HERE = Path(__file__).parent
KOBLITZ = "K-163", "K-233", str(HERE / "k277.toml"), "K-283", "K-409", "K-571"
CURVES = *KOBLITZ, "B-283", "B-571", "GLS254"
TARGETS = "avx512", "avx2", "pclmul", "portable"
COLOURS = {
    "avx512": "#0072b2",
    "avx2": "#009e73",
    "pclmul": "#56b4e9",
    "portable": "#e69f00",
    "OpenSSL": "#888888",
}


def main(arguments: Sequence[str]) -> None:
    if list(arguments) != ["--no-run"]:
        measured.record("speeds", cpu_name(), speeds.summary(measure(arguments or CURVES)))
    if not (machines := measured.read("speeds")):
        sys.exit(f"{measured.FILE} has no figures")
    cpu, own = next(iter(machines.items()))
    plot(cpu, own["curves"], DOCS / "performance.svg")
    fill(DOCS / "performance.md", {"figures": speeds.page(machines)})
    fill(DOCS.parent / "README.md", {"figures": speeds.headline(machines)})


def measure(arguments: Sequence[str]) -> dict[str, Record]:
    """What `bench` gives for each curve."""
    try:
        openssl.library_name()
    except openssl.Unavailable as error:
        sys.exit(f"the figures need OpenSSL: {error}")
    if obstacle := gls254.reference().obstacle:  # built here, so that the workers find it
        say(f"this CPU will have no row beside GLS254: {obstacle}")
    variants = {
        spec.aliases[0] if spec.aliases else f"m = {spec.field.degree}": Variant.of(spec, TARGETS)
        for spec in map(read_spec, arguments)
    }
    prepared, results = prepare(variants), {}
    for curve in variants:
        say(f"timing {curve}")
        results[curve] = bench.measure(prepared[curve])
    return results


def prepare(variants: dict[str, Variant]) -> dict[str, bench.Prepared]:
    """On every core. The workers are gone before any clock starts."""
    # The slowest go first, so that no core idles at the end.
    curves = sorted(variants, key=lambda curve: -variants[curve].spec.field.degree)
    prepared = {}
    with PythonWorkers() as workers:
        jobs = {workers.submit(bench.prepare, variants[curve]): curve for curve in curves}
        for job in as_completed(jobs):
            prepared[jobs[job]] = ready = job.result()
            if not ready.evidence["passed"]:
                Console(stderr=True).print(failure_text(ready.evidence))
                sys.exit(1)
            say(f"validated {jobs[job]}")
    return prepared


def say(what: str) -> None:
    print(what, file=sys.stderr)


def plot(cpu: str, curves: Record, path: Path) -> None:
    """Dots, not bars: a logarithmic axis has no zero for a bar to stand on."""
    chart = Figure(figsize=(8, 1.5 + 0.55 * len(curves)), layout="constrained")
    axes, legend = chart.subplots(), {}
    for y, targets in enumerate(curves.values()):
        times = {target: kept["ns"]["kP"] for target, kept in targets.items()}
        ratios = {target: kept["over_openssl"]["kP"] for target, kept in targets.items()}
        if theirs := [times[target] * ratio for target, ratio in ratios.items() if ratio]:
            times["OpenSSL"] = min(theirs)
        for name, ns in times.items():
            marker, rise = ("s", -14) if name == "OpenSSL" else ("o", 7)
            [legend[name]] = axes.plot(ns / 1000, y, marker, color=COLOURS.get(name), markersize=8)
            label = micro(ns), (ns / 1000, y), (0, rise)
            axes.annotate(*label, textcoords="offset points", ha="center", size=8)
    axes.set(
        xscale="log", xlabel="µs (logarithmic; left is faster)", ylim=(len(curves) - 0.5, -0.7)
    )
    axes.set_yticks(range(len(curves)), list(curves))
    axes.set_title(f"Constant-time kP, encoding included\n{cpu}", size=10)
    axes.xaxis.set_major_formatter("{x:,g}")
    axes.xaxis.set_minor_formatter("")
    axes.grid(color="#e4e4e4")
    axes.spines[["top", "right"]].set_visible(False)
    chart.legend(legend.values(), legend, loc="outside lower center", ncols=5, frameon=False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "fieldsmith"}):
        chart.savefig(path, metadata={"Date": None})


if __name__ == "__main__":
    main(sys.argv[1:])
