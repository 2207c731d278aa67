"""From what `bench` gave to the figures that are kept, and from those to the manual's tables."""

from collections.abc import Iterator, Mapping
from typing import Any

from measured import short_name
from pages import micro, table

from fieldsmith.harness.output.report import figure

Record = dict[str, Any]
Machines = Mapping[str, Record]  # what `summary` gave, by CPU

IN_DETAIL = "K-283"
RIVALS_OF_CRRL = "K-283", "GLS254"
COLUMNS = {
    "kP": "kP, encoding included",
    "kG": "kG, encoding included",
    "kG + lQ": "kG + lQ, encoding included",
    "kP in a batch": "point_mul_batch, each of 256",
    "ECDH": "ecdh",
    "sign": "ecdsa_sign",
    "verify": "ecdsa_verify_vartime",
    "`fe_mul`": "fe_mul",
}
BESIDE_GLS254 = "kP", "kG", "kG + lQ", "kP in a batch"


def summary(results: Mapping[str, Record]) -> Record:
    """Takes what `bench` gave for each curve. A curve's best target comes first."""
    first = next(iter(results.values()))
    return {
        "tools": [first["compiler"]["version"], first["openssl"], first["gls254"]],
        "curves": {
            curve: {t: _kept(rows, own["details"][t]) for t, rows in own["timings"].items()}
            for curve, own in results.items()
        },
    }


def _kept(rows: Record, details: Record) -> Record:
    parts = {n: part["ns"] for n, part in details["parts"].items() if not n.startswith("product")}
    return {
        "ns": {column: rows[name]["ns"] for column, name in COLUMNS.items()},
        "over_openssl": {column: rows[name]["ratio"] for column, name in COLUMNS.items()},
        "over_gls254": {column: rows[COLUMNS[column]]["gls254_ratio"] for column in BESIDE_GLS254},
        "over_x25519": details["x25519_ratio"],
        "parts_ns": parts | {"decoding": rows["point_from_bytes"]["ns"]},
        "bytes": {
            "code": details["code_bytes"],
            "tables": details["table_bytes"],
            "stack of kP": rows[COLUMNS["kP"]]["stack_bytes"],
        },
    }


def headline(machines: Machines) -> list[str]:
    """Tables with a row for each CPU."""
    curves = list({curve: None for own in machines.values() for curve in own["curves"]})
    times, ratios = [], []
    for names, by_curve in _leading_targets(machines):
        cells = (_time_and_ratio(by_curve[c], "kP") if c in by_curve else "" for c in curves)
        times.append([*names, *cells])
        for curve in filter(by_curve.__contains__, RIVALS_OF_CRRL):
            if all((over := by_curve[curve]["over_gls254"]).values()):
                ratios.append([*names, curve, *(f"{over[c]:.2f}×" for c in BESIDE_GLS254)])
    blocks = [
        "Constant-time kP with encoding, in microseconds, and how many times as fast as OpenSSL:",
        table(["CPU", "target", *curves], times),
    ]
    if ratios:
        blocks += [
            "How many times as fast as the hand-written GLS254 of the crate crrl, a fast curve at "
            "the\n128-bit level. Below 1, crrl is the faster:",
            table(["CPU", "target", "our curve", *BESIDE_GLS254], ratios),
        ]
    return blocks


def _leading_targets(machines: Machines) -> Iterator[tuple[list[str], Record]]:
    """Each CPU's best target, and `avx2` too where that is `avx512`, with its figures by curve."""
    for cpu, own in machines.items():
        best, *others = next(iter(own["curves"].values()))
        labels = {best: f"`{best}`"}
        if best == "avx512" and "avx2" in others:
            labels["avx2"] = "`avx2`, on a CPU with AVX-512"
        for target, label in labels.items():
            by_curve = {curve: targets[target] for curve, targets in own["curves"].items()}
            yield [short_name(cpu, machines), label], by_curve


def page(machines: Machines) -> list[str]:
    """The full tables are the first CPU's, so that a run on another takes no row away."""
    cpu, own = next(iter(machines.items()))
    rows = [
        ([curve, f"`{target}`"], kept)
        for curve, targets in own["curves"].items()
        for target, kept in targets.items()
    ]
    detailed = IN_DETAIL if IN_DETAIL in own["curves"] else next(iter(own["curves"]))
    return [
        "## On each CPU",
        *headline(machines),
        "\n".join(_machine(each, machines) for each in machines),
        f"## In full, on {short_name(cpu, machines)}",
        "![The time of kP on each curve and target, beside OpenSSL's](performance.svg)",
        "Microseconds, and how many times as fast as OpenSSL in the same run:",
        table(
            ["curve", "target", *COLUMNS],
            ([*names, *(_time_and_ratio(kept, c) for c in COLUMNS)] for names, kept in rows),
        ),
        f"The parts of kP on {detailed} in microseconds, and kP's speed over OpenSSL's X25519:",
        _parts(own["curves"][detailed]),
        "Sizes in KiB:",
        table(
            ["curve", "target", *rows[0][1]["bytes"]],
            (
                [*names, *(figure(size and size / 1024) for size in kept["bytes"].values())]
                for names, kept in rows
            ),
        ),
    ]


def _machine(cpu: str, machines: Machines) -> str:
    names = ": ".join(dict.fromkeys([short_name(cpu, machines), cpu]))
    return f"- {'; '.join([names, *filter(None, machines[cpu]['tools'])])}."


def _parts(targets: Record) -> str:
    steps = list({step: None for kept in targets.values() for step in kept["parts_ns"]})
    rows = []
    for target, kept in targets.items():
        times = (micro(kept["parts_ns"][s]) if s in kept["parts_ns"] else "" for s in steps)
        rows.append([f"`{target}`", *times, _times(kept["over_x25519"])])
    return table(["target", *steps, "over X25519"], rows)


def _time_and_ratio(kept: Record, column: str) -> str:
    time, ratio = micro(kept["ns"][column]), kept["over_openssl"][column]
    return f"{time} ({_times(ratio)})" if ratio else time


def _times(ratio: float | None) -> str:
    return f"{figure(ratio)}×" if ratio else ""
