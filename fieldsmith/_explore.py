"""The `explore` command, which has one flow for binary fields and one for odd ones."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from . import _display as display
from ._options import FAILED, Jobs, Json, Targets, documents
from .generator.errors import InputError

if TYPE_CHECKING:
    from .generator.explore.extensions import Wish
    from .generator.explore.survey import Question

Answers = list[dict[str, Any]]
Reports = Sequence[tuple[Path, Callable[[Answers], str]]]


def explore(
    degrees: Annotated[
        str,
        Argument(
            metavar="DEGREE",
            help="A degree (283), or a range of them (160..600). With --odd, bits or a field.",
        ),
    ],
    workload: Annotated[
        str,
        Option(
            metavar="W",
            help="Rank for mul, tau, tau-inverse, halving or kp; or in hardware for area or depth.",
        ),
    ] = "mul",
    sharing: Annotated[
        str, Option(metavar="HOW", help="Share XOR gates for depth, depth+N, area, or none.")
    ] = "depth",
    friendly: Annotated[
        bool, Option("--sqrt-friendly", help="Only polynomials whose exponents are odd.")
    ] = False,
    top: Annotated[
        int | None, Option(metavar="N", help="List N: 10, or 3 in a range. 0 searches for all.")
    ] = None,
    given: Annotated[
        list[str] | None, Option("--with", metavar="POLYNOMIAL", help="List this too. Repeatable.")
    ] = None,
    measure: Annotated[
        bool, Option("--measure", help="Validate and time the leaders and the standard one.")
    ] = False,
    targets: Targets = None,
    csv: Annotated[Path | None, Option(metavar="FILE", help="Write the rows as CSV.")] = None,
    html: Annotated[Path | None, Option(metavar="FILE", help="Write a report with plots.")] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on Dask.")] = None,
    odd: Annotated[
        bool, Option("--odd", help="Rank primes and binomials. The next three imply it.")
    ] = False,
    word: Annotated[int | None, Option(metavar="BITS", help="Only primes of up to BITS.")] = None,
    degree: Annotated[int | None, Option(metavar="M", help="Only binomials of degree M.")] = None,
    curve: Annotated[
        bool, Option("--curve", help="Find an odd curve whose order has that many bits.")
    ] = False,
    out: Annotated[
        Path, Option("-o", "--out", metavar="DIR", help="Write the curve to DIR/PREFIX.toml.")
    ] = Path("out"),
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Rank polynomials or odd fields, or find an odd curve."""
    from .harness.explore import page, tables
    from .harness.explore.odd import read_wish
    from .harness.explore.questions import read_questions
    from .harness.system.files import check_reports

    reports = [(path, form) for path, form in ((csv, tables.as_csv), (html, page.page)) if path]
    check_reports([(path, "") for path, _ in reports])
    odd_only = {"--curve": curve, "--word": word is not None, "--degree": degree is not None}
    implier = next((option for option, used in odd_only.items() if used and not odd), "")
    if odd or implier:
        try:
            if workload != "mul" or sharing != "depth" or friendly or html or scheduler is not None:
                raise InputError(
                    "--workload, --sharing, --sqrt-friendly, --html and --scheduler are for binary "
                    "fields only"
                )
            wish = read_wish(degrees, targets or (), word, degree, curve, top, given or ())
        except InputError as error:
            if not implier:
                raise
            raise InputError(f"{error} ({implier} implies --odd)") from None
        if implier and wish.bits:  # a field in place of the bits is plainly odd
            display.warning(
                f"{implier} implies --odd: this searches fields GF(p^m) of odd characteristic, "
                f"not GF(2^{wish.bits}), and takes {wish.bits} as a size in bits. "
                f"Add --odd to say so, or drop {implier} to rank binary polynomials."
                + (f" For a binary curve, run `fieldsmith find {wish.bits}`." if curve else "")
            )
        _odd(wish, measure, out, reports, as_json)
    else:
        questions = read_questions(
            degrees, targets or (), workload, friendly, top, given or (), measure, sharing
        )
        _binary(questions, measure, scheduler, reports, as_json)


def _odd(wish: "Wish", measure: bool, out: Path, reports: Reports, as_json: bool) -> None:
    from .harness.explore import odd

    with display.progress_bar() as progress:
        answer = odd.explore(wish, measure, out, progress)
    if curve := answer["curve"]:
        for warning in curve["warnings"]:
            display.warning(warning)
        reports = [*reports, (Path(curve["file"]), lambda _: curve["toml"])]
    _deliver([answer], reports, None if as_json else odd.text(answer))


def _binary(
    questions: list["Question"],
    measure: bool,
    scheduler: str | None,
    reports: Reports,
    as_json: bool,
) -> None:
    from .harness.explore import tables
    from .harness.explore.sweep import sweep

    with display.progress_bar(log=len(questions) > 1) as progress:
        answers = sweep(questions, measure, scheduler, progress)
    _deliver(answers, reports, None if as_json else tables.text(answers))


def _deliver(answers: Answers, reports: Reports, table: str | None) -> None:
    """Without a table, it prints JSON."""
    from .harness.output.report import failure_text
    from .harness.system.files import check_reports, replace_files

    texts = [(path, form(answers)) for path, form in reports]
    check_reports(texts)
    replace_files(dict(texts))
    if table is None:
        documents(answers)
    else:
        typer.echo(table)
    if failed := [answer for answer in answers if not answer["passed"]]:
        display.aside(failure_text(failed[0]))
        raise typer.Exit(FAILED)
