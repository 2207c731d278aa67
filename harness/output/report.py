"""Formats the results of checks, benchmarks and tuning as tables for the terminal."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from fieldsmith.harness.evidence.checks import SHORTENED

Record = Mapping[str, Any]
_STYLES = {"failed": "bold red", "skipped": "yellow", "passed": "green"}
_EVIDENCE = ["build", "proof", "model", "outsiders", "timing"]
_MEANS = {
    "cpu": "natively",
    "qemu": "as machine code under QEMU",
    "unicorn": "as machine code under Unicorn",
    "wasmtime": "as WebAssembly under Wasmtime",
    "bochs": "as machine code under Bochs",
    "simde": "through SIMDe, and not as the machine code that ships",
    "interpreter": "only in the IR's interpreter, on a sample of the calls, and not as C",
}
_FAILURES_SHOWN = 5
_MAIN = [*(f"{name}, encoding included" for name in ("kP", "kG", "kG + lQ")), "fe_mul", "fe_inv"]


def evidence_table(manifest: Record) -> RenderableType:
    """A row for each check and a column for each target, then the reason for each skip."""
    checks, targets = manifest["checks"], manifest["targets"]
    cells: dict[tuple[str, str], dict[str, list[Record]]] = defaultdict(lambda: defaultdict(list))
    whole: dict[str, list[Record]] = defaultdict(list)
    for check in sorted(checks, key=lambda check: _EVIDENCE.index(check["evidence"])):
        row = cells[check["evidence"], check["name"]] if check["target"] else whole
        row[check["target"] or check["name"]].append(check)
    table, heading = _table(""), ""
    for target in targets:
        table.add_column(target, min_width=max(len(target), len("skipped")))
    for (evidence, name), row in cells.items():
        if evidence != heading:
            table.add_row(Text(heading := evidence, "bold"))
        table.add_row(Text(f" {name}"), *(_tally(row[target]) for target in targets))
    variants = len({check["variant"] for check in checks})
    title = manifest["variant"]
    if variants > 1:
        title += f" and {variants - 1} more variants"
    skips: dict[str, dict[str, None]] = defaultdict(dict)
    for check in checks:
        if check["status"] == "skipped":
            skips[check["detail"]][check["name"]] = None
    notes = [
        f"Skipped{'' if len(names) > 3 else ' ' + ', '.join(names)}: {reason}."
        for reason, names in skips.items()
    ]
    notes += _how_run(checks, targets)
    library = Text("; ").join(Text(f"{name}: ") + _tally(found) for name, found in whole.items())
    machine = f"{manifest['compiler']['version']}; {manifest['cpu']}"
    return Group(Text(title, "bold"), Text(machine, "dim"), library, table, *map(Text, notes))


def _how_run(checks: Sequence[Record], targets: Sequence[str]) -> list[str]:
    ran = {(check["target"], check["means"]) for check in checks if check["means"]}
    groups = {f"Run {how}": [t for t in targets if (t, m) in ran] for m, how in _MEANS.items()}
    groups["Not run"] = [t for t in targets if t not in dict(ran)]
    notes = [f"{heading}: {', '.join(group)}." for heading, group in groups.items() if group]
    compiled = (check for check in checks if check["means"] != "interpreter")
    for t in dict.fromkeys(check["target"] for check in compiled if SHORTENED in check["detail"]):
        notes.append(f"The slowest checks of {t} were shortened; --target {t} runs them whole.")
    return notes


def failure_text(manifest: Record) -> RenderableType:
    """The first failed checks, each with its variant and input. Empty if all passed."""
    failures = [check for check in manifest["checks"] if check["status"] == "failed"]
    text = Text()
    for check in failures[:_FAILURES_SHOWN]:
        where = f" on {check['target']}" if check["target"] else ""
        if check["execution"] == "emulated":
            where += f" (emulated by {check['means']})"
        text.append(f"{check['variant']}: {check['name']} failed{where}\n", _STYLES["failed"])
        for line in check["detail"].splitlines():
            text.append(f"  {line if len(line) < 1000 else line[:1000] + '...'}\n")
    if len(failures) > _FAILURES_SHOWN:
        text.append(f"{len(failures) - _FAILURES_SHOWN} more failures are in the manifest.\n")
    return text


def hardware_table(manifest: Record) -> RenderableType:
    parts: list[RenderableType] = []
    for library in manifest["libraries"]:
        parts.append(Text(library["prefix"], "bold"))
        for check in (c for c in manifest["checks"] if c["variant"] == library["prefix"]):
            detail = f" ({check['detail']})" if check["detail"] else ""
            shown = "" if check["status"] == "failed" else detail
            parts.append(Text.assemble(f"{check['name']}: ", _tally([check]), shown))
        table = _table("module", "gates", "XORs", "depth", "flip-flops", "4-LUTs", "memory bits")
        for name, sizes in library["modules"].items():
            table.add_row(name, *(f"{n:,}" for n in sizes.values()))
        parts += [table] if table.rows else []
        if cycles := library["cycles"]:
            text = "kP takes {whole:,g} cycles, {loop:,g} in its loop: means of {scalars} scalars."
            parts.append(Text(text.format(**cycles)))
    return Group(*parts)


def bench_table(result: Record) -> RenderableType:
    if not result["passed"]:
        return Group(failure_text(result), Text("Nothing was timed."))
    peer = result["openssl"] or "no OpenSSL"
    parts: list[RenderableType] = [
        Text(result["variant"], "bold"),
        Text(f"{result['compiler']['version']}; {result['cpu']}; {peer}", "dim"),
    ]
    for target, timings in result["timings"].items():
        mixed = any(row["peer"] != row["openssl_function"] for row in timings.values())
        table = _table(target, "ns", "peer ns" if mixed else "OpenSSL ns", "speed-up")
        for name, row in timings.items():
            table.add_row(name, *(figure(row[key]) for key in ("ns", "peer_ns", "peer_ratio")))
        parts += [table, Text(), *_beside_gls254(target, timings)]
        parts.append(_details(result["details"][target], timings))
    parts += _peers(result["timings"])
    if result["gls254"]:
        parts.append(Text(f"GLS254 is from {result['gls254']}. A batch is set beside its kP."))
    missing = {**result["not_measured"], "The reference, GLS254,": result["gls254_not_measured"]}
    parts += [Text(f"{what} was not measured: {why}.") for what, why in missing.items() if why]
    return Group(*parts)


def _beside_gls254(target: str, timings: Record) -> list[RenderableType]:
    table = _table(target, "ns", "GLS254 ns", "speed-up")
    for name, row in timings.items():
        if row["gls254_ns"]:
            ratio = f"{row['gls254_ratio']:.2f}"  # close to 1, so that the second place counts
            table.add_row(name, figure(row["ns"]), figure(row["gls254_ns"]), ratio)
    return [table, Text()] if table.rows else []


def _peers(targets: Record) -> list[RenderableType]:
    """A table of what each operation was timed against. Beside the times, it would not fit."""
    operations: dict[str, dict[str, None]] = defaultdict(dict)
    for timings in targets.values():
        for name, row in timings.items():
            if row["peer"]:
                operations[row["peer"]][name.partition(",")[0]] = None
    table = _table("peer")
    table.add_column("timed beside", overflow="fold")
    for peer, names in operations.items():
        table.add_row(peer, ", ".join(names))
    return [table, Text()] if operations else []


def _details(details: Record, timings: Record) -> RenderableType:
    table = _table("part", "ns", "carry-less\nmultiplies", "their\nns", "times\nthe limit")
    for name, row in details["parts"].items():
        limit = row.get("limit_ns")
        against = (str(row["clmuls"]), figure(limit), f"{row['ns'] / limit:.2f}") if limit else ()
        table.add_row(name, figure(row["ns"]), *against)
    notes = [f"Tables take {details['table_bytes']:,} bytes."]
    if code := details["code_bytes"]:
        notes.insert(0, f"Code takes {code:,} bytes.")
    if stack := {name: row["stack_bytes"] for name, row in timings.items() if row["stack_bytes"]}:
        shown = (n for n in stack if n in _MAIN or n == max(stack, key=stack.__getitem__))
        peaks = "; ".join(f"{name.partition(',')[0]} {stack[name]:,}" for name in shown)
        notes.append(f"Peak stack in bytes: {peaks}.")
    if ratio := details["x25519_ratio"]:
        notes.append(f"kP has {figure(ratio)} times the speed of OpenSSL's X25519.")
    return Group(table, *map(Text, notes), Text())


def tuning_table(result: Record) -> RenderableType:
    parts: list[RenderableType] = []
    for target, found in result["targets"].items():
        defaults = found["default_choices"]
        changes = [f"{n}={o}" for n, o in found["choices"].items() if o != defaults[n]]
        verdict = " ".join(changes) or "nothing beat the defaults"
        tried = f"candidates tried: {found['candidates']}"
        table = _table(tried, "default ns", "tuned ns", "speed-up")
        for name, ns in found["ns"].items():
            before = found["default_ns"][name]
            table.add_row(name, figure(before), figure(ns), f"{before / ns:.2f}")
        parts += [Text(f"{result['prefix']} {target}: {verdict}", "bold"), table]
        if not found["complete"]:
            parts.append(Text("The budget ran out; the same command goes on from here."))
    written = f"Wrote {result['profile']}" if result["profile"] else "No profile was written."
    return Group(*parts, Text(written))


def _table(names: str, *figures: str) -> Table:
    """An empty table, with a column of names and then columns of figures under these headings."""
    return Table(
        Column(names, overflow="fold"),
        *(Column(heading, justify="right", overflow="fold") for heading in figures),
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        collapse_padding=True,
    )


def _tally(checks: Sequence[Record]) -> Text:
    counts = Counter(check["status"] for check in checks)
    return Text(", ").join(
        Text(f"{counts[status]} {status}" if len(checks) > 1 else status, style)
        for status, style in _STYLES.items()
        if counts[status]
    )


def figure(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.{0 if value >= 100 else 1 if value >= 1 else 2 if value >= 0.1 else 3}f}"
