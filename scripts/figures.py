"""Runs the benchmark, and writes the figures of docs/performance.md and the README.

Specs as arguments take the place of the usual curves. `--no-run` writes from what is recorded.
"""

import sys
from collections.abc import Sequence
from concurrent.futures import as_completed
from pathlib import Path

import measured
import plots
import speeds
from pages import DOCS, fill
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


def main(arguments: Sequence[str]) -> None:
    if list(arguments) != ["--no-run"]:
        measured.record("speeds", cpu_name(), speeds.summary(measure(arguments or CURVES)))
    if not (machines := measured.read("speeds")):
        sys.exit(f"{measured.FILE} has no figures")
    cpu, own = next(iter(machines.items()))
    plots.times_of_kp(cpu, own["curves"], DOCS / "performance.svg")
    if timed := measured.read("hosts"):
        cpu, hosts = next(iter(timed.items()))
        curves = machines[cpu]["curves"] if cpu in machines else {}
        plots.beside_peers(measured.short_name(cpu, machines), curves, hosts, DOCS / "peers.svg")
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


if __name__ == "__main__":
    main(sys.argv[1:])
