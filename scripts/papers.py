"""Times the options that the papers describe, and writes the tables of docs/papers.md."""

from collections.abc import Sequence
from functools import cache

from pages import DOCS, fill, micro, table

from fieldsmith.generator.library.variant import Variant, options_for
from fieldsmith.generator.spec import read_spec
from fieldsmith.harness.load import load
from fieldsmith.harness.output.report import figure
from fieldsmith.harness.system.host import cpu_name
from fieldsmith.harness.system.processes import side_by_side
from fieldsmith.harness.timing.timer import Timer, race
from fieldsmith.harness.toolchain.compiled import Compiled
from fieldsmith.harness.toolchain.compiler import native_toolchain
from fieldsmith.harness.toolchain.sources import generate

Entry = tuple[str, str, str]  # a spec, its settings, and a row of `bench`

LAPS, SECONDS = 8, 0.03
SECRET, PUBLIC, THREADS = "point_mul", "point_mul_vartime", "point_mul_threads_vartime"
ENCODED, NAF = "kP, encoding included", "vartime=naf"
LOPEZ_DAHAB = f"{NAF} coordinates=lopez-dahab multisquare=table"
FRIENDLY = "representation=z^283+z^97+z^89+z^87+1"
# Each list is timed in one race. Times are also given over the first of their spec.
RACES: dict[str, list[Entry]] = {
    "vector": [
        ("K-283", f"{LOPEZ_DAHAB} interleave=1", PUBLIC),
        ("K-283", f"{LOPEZ_DAHAB} interleave=2", PUBLIC),
        ("K-283", NAF, PUBLIC),
        ("K-283", "", SECRET),
        ("K-283", "interleave=2", SECRET),
    ],
    "parallel": [
        ("K-233", NAF, PUBLIC),
        ("K-233", "vartime=two-sided", PUBLIC),
        ("K-233", "threads=on", THREADS),
        ("K-283", NAF, PUBLIC),
        ("K-283", "vartime=two-sided", PUBLIC),
        ("K-283", f"vartime=two-sided {FRIENDLY}", PUBLIC),
        ("B-283", NAF, PUBLIC),
        ("B-283", "vartime=halving", PUBLIC),
        ("B-283", "threads=on", THREADS),
    ],
    "multibase": [
        ("B-283", f"{NAF} naf-window=2", PUBLIC),
        *(("B-283", f"vartime={v}", PUBLIC) for v in ("greedy", "ternary", "mbnaf", "tree", "naf")),
        *(("K-283", f"{NAF} alpha={alpha}", PUBLIC) for alpha in ("additions", "al-musa-xu")),
    ],
    "normal curves": [
        ("K-283", "", ENCODED),
        ("K-283 normal", "", ENCODED),
        ("K-283", "representation=normal", ENCODED),
    ],
    "cyclic": [
        (curve, settings, row)
        for curve in ("paper-16", "paper-32")
        for settings, row in (("vartime=base-phi", PUBLIC), ("", PUBLIC), ("", SECRET))
    ],
}
COMPARED_DEGREES, LARGER_DEGREES = (162, 163, 233, 283), (409, 571)


@cache
def best_target() -> str:
    return load(Variant.of(read_spec("z^2 + z + 1"))).backend


def timer(spec: str, settings: str) -> Timer:
    choices = dict(item.split("=") for item in settings.split())
    variant = Variant.of(read_spec(spec), [best_target()], choices)
    load(variant)  # runs its self-test
    compiled = Compiled(generate(variant, prove=False), native_toolchain("it cannot be timed"))
    return Timer(compiled, best_target())


def least_times(entries: Sequence[Entry]) -> list[float]:
    timers = side_by_side(lambda entry: timer(*entry[:2]), entries)
    entrants = [(own, [row]) for own, (*_, row) in zip(timers, entries, strict=True)]
    return [min(times) for runs in race(entrants, LAPS, SECONDS) for times in runs.values()]


def race_table(entries: Sequence[Entry]) -> str:
    firsts: dict[str, float] = {}
    rows = []
    for (spec, settings, name), ns in zip(entries, least_times(entries), strict=True):
        first, choices = firsts.setdefault(spec.split()[0], ns), f"`{settings}`" * bool(settings)
        rows.append([spec, choices or "defaults", name, micro(ns), f"{ns / first:.2f}"])
    return table(["spec", "choices", "function", "µs", "relative"], rows)


def normal_products() -> str:
    columns = []
    for m in (*COMPARED_DEGREES, *LARGER_DEGREES):
        spec = f"GF(2^{m}) normal"
        offered = options_for(read_spec(spec), [best_target()])["multiply"].options
        options = offered if m in COMPARED_DEGREES else ["auto", "convert"]
        entries = [(spec, f"multiply={option}", "fe_mul") for option in options]
        unit, *times = least_times([(f"GF(2^{m})", "", "fe_mul"), *entries])
        ratios = {f"`{o}`": figure(ns / unit) for o, ns in zip(options, times, strict=True)}
        columns.append({"polynomial basis, ns": figure(unit), **ratios})
    names = sorted({name for column in columns for name in column}, key=lambda n: (n[0] == "`", n))
    headings = ["option", *map(str, (*COMPARED_DEGREES, *LARGER_DEGREES))]
    return table(headings, ([name, *(c.get(name, "") for c in columns)] for name in names))


if __name__ == "__main__":
    machine = f"`{best_target()}` on {cpu_name()}; {native_toolchain('').version}."
    parts = {name: [race_table(entries)] for name, entries in RACES.items()}
    fill(DOCS / "papers.md", {**parts, "normal": [normal_products()], "machine": [machine]})
