"""What the command line prints. Results go to standard output, all else to standard error."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from rich.console import Console, RenderableType
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Column, Table
from rich.text import Text


def _console(*, stderr: bool = False) -> Console:
    """A console that prints the user's text as it is, and never reads it as Rich markup."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def result(renderable: RenderableType) -> None:
    _console().print(renderable, soft_wrap=isinstance(renderable, str))


def document(value: object) -> None:
    print(json.dumps(value, indent=2), flush=True)


def aside(renderable: RenderableType) -> None:
    _console(stderr=True).print(renderable, soft_wrap=isinstance(renderable, str | Text))


def warning(message: str) -> None:
    aside(Text.assemble(("warning: ", "bold yellow"), message))


def error(message: str) -> None:
    aside(Text.assemble(("error: ", "bold red"), message))


@contextmanager
def progress_bar(*, log: bool = False) -> Iterator[Callable[[int, int, str], None]]:
    """Yields a progress callback. With `log`, a pipe or a file gets a line for each step."""
    console = _console(stderr=True)
    if log and not console.is_terminal:
        yield lambda done, total, what: aside(f"[{done}/{total}] {what}")
        return
    what = TextColumn("{task.description}", markup=False)
    columns = BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), what
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total, what: bar.update(
            task, completed=done, total=total, description=what
        )


def catalogue_table(entries: Sequence[Mapping[str, Any]]) -> Table:
    modulus = Column("polynomial", no_wrap=True)
    table = Table(Column("name", no_wrap=True), modulus, "description", box=None)
    for entry in entries:
        text = entry["polynomial" if entry["characteristic"] == "0x2" else "field"]
        text = f"normal, type {entry['type']}" if "type" in entry else text.replace(" ", "")
        table.add_row(entry["name"], text, entry["description"])
    return table


def summary_table(summary: Mapping[str, Any]) -> Table:
    table = Table(Column(style="bold"), Column(overflow="fold"), box=None, show_header=False)
    for key in ("prefix", "aliases", "description", "targets"):
        if summary[key]:
            table.add_row(key, _cell(summary[key]))
    for section in ("field", "curve"):
        if summary[section]:
            table.add_row(f"\n{section}")
            for key, value in summary[section].items():
                if value is not None:
                    table.add_row(f"  {key}", _cell(value))
    table.add_row("\nchoices")
    for choice, options in summary["choices"].items():
        marked = [f"{o} (set)" if summary["set"].get(choice) == o else o for o in options]
        meaning = summary["choice_summaries"][choice]
        table.add_row(f"  {choice}", Text.assemble(_cell(marked), "\n", (meaning, "dim")))
    if summary["kernels"]:
        table.add_row("\nkernels")
    for name, statement in summary["kernels"].items():
        table.add_row(f"  {name}", Text(statement))
    if summary["tuned"]:
        table.add_row("\ntuned")
    for target, choices in summary["tuned"].items():
        table.add_row(f"  {target}", " ".join(map("=".join, choices.items())))
    return table


def _cell(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}: {_cell(item)}" for key, item in value.items())
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)
