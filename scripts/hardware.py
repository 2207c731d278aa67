"""Simulates and sizes the cores of K-233, and writes the table of docs/verilog.md."""

import sys

from pages import DOCS, fill, table

from fieldsmith.generator.exports.verilog import Sources
from fieldsmith.generator.hardware.design import Design
from fieldsmith.generator.spec import read_spec
from fieldsmith.harness.hardware.export import examine, files_of

SCALARS = 100
# With the cycles and the slices of Ahmadi, Hankerson and Rodriguez-Henriquez.
DESIGNS = {
    "loop=tau": ("451", "14,091"),
    "loop=two-sided": ("373", "15,916"),
    "loop=regular": ("", ""),
    "multiplier=digit-serial": ("", ""),
}
HEADINGS = (
    *("choices", "cycles of the loop", "in the paper", "cycles of the whole kP"),
    *("LUTs", "of which the multiplier", "flip-flops", "memory bits", "slices in the paper"),
)


def row(setting: str) -> list[str]:
    name, _, option = setting.partition("=")
    cycles, slices = DESIGNS[setting]
    sources = Sources(Design(read_spec("K-233"), {name: option}))
    scalars = SCALARS if cycles else 2  # the paper's loops alone take a time that varies
    record, checks = examine(sources, files_of(sources, scalars), scalars)
    if bad := [check for check in checks if check.status != "passed"]:
        sys.exit(f"{setting}: {bad[0].name} {bad[0].status}: {bad[0].detail}")
    modules = sources.modules
    core, multiplier = (
        record["modules"][module.name]
        for module in (modules["point_mul"], modules.get("mul_serial", modules["mul"]))
    )
    loop, whole = (f"{record['cycles'][part]:,.0f}" for part in ("loop", "whole"))
    sizes = core["luts"], multiplier["luts"], core["flip_flops"], core["memory_bits"]
    return [f"`{setting}`", loop, cycles, whole, *(f"{n:,}" for n in sizes), slices]


if __name__ == "__main__":
    fill(DOCS / "verilog.md", {"cores": [table(HEADINGS, map(row, DESIGNS))]})
