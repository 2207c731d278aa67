"""The `find` command, which derives a new binary curve from a seed."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from . import _display as display
from ._options import Jobs, Json


def find(
    field: Annotated[
        str,
        Argument(
            metavar="FIELD",
            help="The m of GF(2^m), such as 283, or any SPEC of a binary field. For "
            "cryptography, choose a prime m of at least 163.",
        ),
    ],
    seed: Annotated[
        str,
        Option(
            metavar="TEXT",
            help="Any text, which is not secret. The same seed gives the same curve.",
        ),
    ] = "fieldsmith",
    cofactor: Annotated[
        int,
        Option(
            metavar="2|4",
            help="The number of points on the curve, divided by the subgroup's prime order.",
        ),
    ] = 2,
    out: Annotated[
        Path, Option("-o", "--out", metavar="DIR", help="Write the curve to DIR/PREFIX.toml.")
    ] = Path("out"),
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Find a new elliptic curve over a binary field.

    Searches for a curve with a subgroup of prime order, and writes it to a file that `build` takes
    as a SPEC. The curve is derived from the seed, so anyone can repeat the search to see that you
    did not pick it by hand.

    \b
    Example:
      fieldsmith find 163 --seed "Example Ltd"
    """
    from .harness.explore import find as finding
    from .harness.system.files import check_folder_of, check_reports, replace_file

    search, notes = finding.read_search(field, seed, cofactor)
    check_folder_of(out / "curve.toml")
    for note in notes:
        display.warning(note)
    with display.progress_bar() as progress:
        found = finding.find(search, out, progress)
    for warning in found["warnings"]:
        display.warning(f"{found['prefix']}: {warning}")
    path = Path(found["file"])
    check_reports([(path, found["toml"])])
    replace_file(path, found["toml"])
    if as_json:
        return display.document(found)
    display.result(
        f"Counter {found['counter']} gives a prime order of {found['order_bits']} bits. "
        f"Wrote {path}:\n\n{found['toml']}\n  fieldsmith build {shlex.quote(str(path))}"
    )
