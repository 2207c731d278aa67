"""The `explore` command, for binary fields and for fields of odd characteristic."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from . import _display as display
from ._options import FAILED, Jobs, Json, RankedTargets, documents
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
            help="The m of GF(2^m), such as 283, or a range such as 160..600. With --odd, the "
            "least size of the field in bits, or one field.",
        ),
    ],
    workload: Annotated[
        str,
        Option(
            metavar="NAME",
            help="What to rank by: mul (a product), tau (three squares), tau-inverse (three "
            "square roots), halving (a point halving) or kp (a scalar multiplication). For "
            "hardware: area or depth, in XOR gates.",
        ),
    ] = "mul",
    sharing: Annotated[
        str,
        Option(
            metavar="HOW",
            help="How circuits share XOR gates when they are counted: depth (at the least "
            "depth), depth+N (up to N levels deeper), area (at any depth) or none.",
        ),
    ] = "depth",
    friendly: Annotated[
        bool,
        Option(
            "--sqrt-friendly",
            help="Search only polynomials with odd exponents, which make square roots cheap.",
        ),
    ] = False,
    top: Annotated[
        int | None,
        Option(
            metavar="N",
            help="List the best N. The default is 10, or 3 for each degree of a range. "
            "0 searches exhaustively and lists all.",
        ),
    ] = None,
    given: Annotated[
        list[str] | None,
        Option(
            "--with",
            metavar="POLYNOMIAL",
            help="Include this polynomial in the list, or with --odd this field. Repeatable.",
        ),
    ] = None,
    measure: Annotated[
        bool,
        Option(
            "--measure",
            help="Compile, check and time the best candidates and the standard polynomial, and "
            "rank them by those times.",
        ),
    ] = False,
    targets: RankedTargets = None,
    csv: Annotated[
        Path | None, Option(metavar="FILE", help="Also write the ranking to FILE as CSV.")
    ] = None,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Also write a web page with plots to FILE.")
    ] = None,
    scheduler: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="Run on the Dask cluster whose scheduler is at ADDRESS."),
    ] = None,
    odd: Annotated[
        bool,
        Option(
            "--odd",
            help="Rank fields GF(p)[x]/(x^m - w) for odd primes p, in place of binary fields. "
            "--word, --degree and --curve each imply it.",
        ),
    ] = False,
    word: Annotated[
        int | None,
        Option(metavar="BITS", help="Search only primes p of up to BITS bits. The default is 64."),
    ] = None,
    degree: Annotated[
        int | None, Option(metavar="M", help="Search only fields GF(p^M), of this degree.")
    ] = None,
    curve: Annotated[
        bool,
        Option(
            "--curve",
            help="Also find a curve over such a field, with an order of DEGREE bits. For a "
            "binary curve, use `fieldsmith find`.",
        ),
    ] = False,
    out: Annotated[
        Path,
        Option(
            "-o", "--out", metavar="DIR", help="With --curve, write the curve to DIR/PREFIX.toml."
        ),
    ] = Path("out"),
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Find the best polynomial or prime for a field of a given size.

    Ranks the irreducible trinomials and pentanomials for GF(2^DEGREE) by their estimated cost. With
    --odd, it ranks fields GF(p^m) for odd primes p instead, and with --curve it also finds an
    elliptic curve over one.

    \b
    Example:
      fieldsmith explore 283 --top 5
    """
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
    """Writes the report files, and prints the table, or JSON if `table` is None."""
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
