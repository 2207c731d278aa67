"""Runs the benchmark, and writes the plot and the tables of docs/performance.md."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure
from pages import DOCS, fill, micro, table
from rich.console import Console

from fieldsmith.generator.library.variant import Variant
from fieldsmith.generator.spec import read_spec
from fieldsmith.harness.output.report import failure_text, figure
from fieldsmith.harness.timing.bench import bench

Results = dict[str, dict[str, Any]]  # what `bench` gave, by curve

HERE = Path(__file__).parent
CURVES = ("K-163", "K-233", str(HERE / "k277.toml"), "K-283", "K-409", "K-571", "B-283", "B-571")
TARGETS = "avx512", "avx2", "pclmul", "portable"
IN_DETAIL = "K-283"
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
KP = COLUMNS["kP"]
COLOURS = {
    "avx512": "#0072b2",
    "avx2": "#009e73",
    "pclmul": "#56b4e9",
    "portable": "#e69f00",
    "OpenSSL": "#888888",
}


def main(specs: Sequence[str]) -> None:
    results = dict(map(measure, specs))
    plot(results, DOCS / "performance.svg")
    fill(DOCS / "performance.md", {"figures": sections(results)})


def measure(argument: str) -> tuple[str, dict[str, Any]]:
    spec = read_spec(argument)
    variant = Variant.of(spec, TARGETS)
    result = bench(variant, progress=lambda _, __, what: print(what, file=sys.stderr))
    if not result["passed"]:
        Console(stderr=True).print(failure_text(result))
        sys.exit(1)
    if not result["openssl"]:
        sys.exit("the figures need OpenSSL")
    return spec.aliases[0] if spec.aliases else f"m = {spec.field.degree}", result


def sections(results: Results) -> list[str]:
    detailed = IN_DETAIL if IN_DETAIL in results else next(iter(results))
    result = results[detailed]
    details = result["details"]
    parts = dict.fromkeys(name for own in details.values() for name in own["parts"])
    steps = [name for name in parts if not name.startswith("product")]
    return [
        f"{result['cpu']}; {result['compiler']['version']}; {result['openssl']}.",
        "![The time of kP on each curve and target, beside OpenSSL's](performance.svg)",
        "Microseconds, and how many times as fast as OpenSSL in the same run:",
        table(
            ["curve", "target", *COLUMNS],
            (
                [curve, f"`{target}`", *(time_and_ratio(rows[name]) for name in COLUMNS.values())]
                for curve, own in results.items()
                for target, rows in own["timings"].items()
            ),
        ),
        f"The parts of kP on {detailed} in microseconds, and kP's speed over OpenSSL's X25519:",
        table(
            ["target", *steps, "decoding", "over X25519"],
            (
                [
                    f"`{target}`",
                    *(micro(own["parts"][name]["ns"]) for name in steps),
                    micro(result["timings"][target]["point_from_bytes"]["ns"]),
                    f"{figure(own['x25519_ratio'])}×",
                ]
                for target, own in details.items()
            ),
        ),
        "Sizes in KiB:",
        table(
            ["curve", "target", "code", "tables", "stack of kP"],
            (
                [curve, f"`{target}`", *sizes(own["details"][target], rows)]
                for curve, own in results.items()
                for target, rows in own["timings"].items()
            ),
        ),
    ]


def sizes(details: dict[str, Any], rows: dict[str, Any]) -> list[str]:
    found = details["code_bytes"], details["table_bytes"], rows[KP]["stack_bytes"]
    return [figure(size and size / 1024) for size in found]


def time_and_ratio(row: dict[str, Any]) -> str:
    return micro(row["ns"]) + (f" ({figure(row['ratio'])}×)" if row["ratio"] else "")


def plot(results: Results, path: Path) -> None:
    """Dots, not bars: a logarithmic axis has no zero for a bar to stand on."""
    chart = Figure(figsize=(8, 1.5 + 0.55 * len(results)), layout="constrained")
    axes, legend = chart.subplots(), {}
    for y, result in enumerate(results.values()):
        rows = {target: timings[KP] for target, timings in result["timings"].items()}
        times = {target: row["ns"] for target, row in rows.items()}
        times["OpenSSL"] = min(row["openssl_ns"] for row in rows.values())
        for name, ns in times.items():
            marker, rise = ("s", -14) if name == "OpenSSL" else ("o", 7)
            [legend[name]] = axes.plot(ns / 1000, y, marker, color=COLOURS.get(name), markersize=8)
            label = micro(ns), (ns / 1000, y), (0, rise)
            axes.annotate(*label, textcoords="offset points", ha="center", size=8)
    axes.set(
        xscale="log", xlabel="µs (logarithmic; left is faster)", ylim=(len(results) - 0.5, -0.7)
    )
    axes.set_yticks(range(len(results)), list(results))
    axes.set_title(f"Constant-time kP, encoding included\n{result['cpu']}", size=10)
    axes.xaxis.set_major_formatter("{x:,g}")
    axes.xaxis.set_minor_formatter("")
    axes.grid(color="#e4e4e4")
    axes.spines[["top", "right"]].set_visible(False)
    chart.legend(legend.values(), legend, loc="outside lower center", ncols=5, frameon=False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "fieldsmith"}):
        chart.savefig(path, metadata={"Date": None})


if __name__ == "__main__":
    main(sys.argv[1:] or CURVES)
