"""Manifests and timings, for people to read."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

Record = Mapping[str, Any]
_STYLES = {"failed": "bold red", "skipped": "yellow", "passed": "green"}
_EVIDENCE = ["build", "proof", "model", "outsiders"]
_FAILURES_SHOWN = 5


def evidence_table(manifest: Record) -> RenderableType:
    """A row for each check and a column for each target, then the reason for each skip."""
    checks, targets = manifest["checks"], manifest["targets"]
    cells: dict[tuple[str, str], dict[str, list[Record]]] = defaultdict(lambda: defaultdict(list))
    for check in sorted(checks, key=lambda check: _EVIDENCE.index(check["evidence"])):
        cells[check["evidence"], check["name"]][check["target"]].append(check)
    emulated = {check["target"] for check in checks if check["execution"] == "emulated"}
    columns = (target + "\n(emulated)" * (target in emulated) for target in targets)
    table = _table("evidence", "check", "library", *columns)
    for (evidence, name), row in cells.items():
        table.add_row(evidence, Text(name), *(_tally(row[t]) for t in ("", *targets)))
    variants = len({check["variant"] for check in checks})
    title = manifest["variant"] + f" and {variants - 1} more variants" * (variants > 1)
    skips: dict[str, dict[str, None]] = defaultdict(dict)
    for check in checks:
        if check["status"] == "skipped":
            skips[check["detail"]][check["name"]] = None
    notes = [
        f"Skipped{'' if len(names) > 3 else ' ' + ', '.join(names)}: {reason}."
        for reason, names in skips.items()
    ]
    machine = f"{manifest['compiler']['version']}; {manifest['cpu']}"
    return Group(Text(title, "bold"), Text(machine, "dim"), table, *map(Text, notes))


def failure_text(manifest: Record) -> RenderableType:
    """The first failed checks, each with its variant and input. Empty if all passed."""
    failures = [check for check in manifest["checks"] if check["status"] == "failed"]
    text = Text()
    for check in failures[:_FAILURES_SHOWN]:
        where = f" on {check['target']}" * bool(check["target"])
        where += " (emulated)" * (check["execution"] == "emulated")
        text.append(f"{check['variant']}: {check['name']} failed{where}\n", _STYLES["failed"])
        for line in check["detail"].splitlines():
            text.append(f"  {line if len(line) < 1000 else line[:1000] + '...'}\n")
    if len(failures) > _FAILURES_SHOWN:
        text.append(f"{len(failures) - _FAILURES_SHOWN} more failures are in the manifest.\n")
    return text


def bench_table(result: Record) -> RenderableType:
    if not result["passed"]:
        return Group(failure_text(result), Text("Nothing was timed."))
    peer = result["openssl"] or "no OpenSSL"
    parts: list[RenderableType] = [
        Text(result["variant"], "bold"),
        Text(f"{result['compiler']['version']}; {result['cpu']}; {peer}", "dim"),
    ]
    for target, timings in result["timings"].items():
        table = _table(target)
        for heading in ("ns", "OpenSSL\nns", "speed-up"):
            table.add_column(heading, justify="right")
        table.add_column("OpenSSL's function", overflow="fold")
        for name, row in timings.items():
            figures = (_figure(row[key]) for key in ("ns", "openssl_ns", "ratio"))
            table.add_row(name, *figures, row["openssl_function"] or "")
        parts.append(table)
    parts += [Text(f"{t} was not measured: {why}.") for t, why in result["not_measured"].items()]
    return Group(*parts)


def _table(*headings: str) -> Table:
    return Table(
        *headings, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True
    )


def _tally(checks: Sequence[Record]) -> Text:
    counts = Counter(check["status"] for check in checks)
    return Text(", ").join(
        Text(f"{counts[status]} {status}" if len(checks) > 1 else status, style)
        for status, style in _STYLES.items()
        if counts[status]
    )


def _figure(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.{0 if value >= 100 else 1 if value >= 1 else 2}f}"
