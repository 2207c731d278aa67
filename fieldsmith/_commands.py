"""The commands. Each imports what it needs, so that the quick ones stay quick."""

import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from io import TextIOWrapper
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from . import _display as display
from ._explore import explore
from ._find import find
from ._options import (
    BAD_INPUT,
    FAILED,
    SPEC,
    Jobs,
    Json,
    Kernels,
    Out,
    Prefix,
    Profiles,
    Settings,
    Specs,
    Targets,
    TunedTargets,
    UnusedOut,
    complete_spec,
    designs_of,
    documents,
    one_of,
    variants_of,
)
from .generator.errors import HIDDEN, InputError, may_be_key
from .generator.exports import HARDWARE, KINDS, kind_named
from .generator.version import VERSION
from .harness.system.host import collect_seldom

EXPORTS = [*KINDS, HARDWARE]
app = typer.Typer(
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.callback(invoke_without_command=True)
def _top(
    context: typer.Context,
    version: Annotated[bool, Option("--version", help="Print the version and exit.")] = False,
) -> None:
    """Generate fast, constant-time C for finite fields and elliptic curves.

    Most commands take a SPEC, which says what field or curve you want: a standard name such as
    K-283, a polynomial, or a parameter file. `fieldsmith COMMAND --help` explains a command and its
    options.

    \b
    To get started:
      fieldsmith list          see the fields and curves that have names
      fieldsmith build K-283   build and check a C library in out/k283/
    """
    if version:
        display.result(f"fieldsmith {VERSION}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        display.aside(context.get_help())
        raise typer.Exit(BAD_INPUT)


@app.command("build")
def _build(
    specs: Specs,
    out: Out = Path("out"),
    prefix: Prefix = None,
    targets: Targets = None,
    settings: Settings = None,
    kernels: Kernels = None,
    profiles: Profiles = None,
    all_variants: Annotated[
        bool,
        Option(
            "--all-variants",
            help="Also check each other option of each choice that `show` lists. This is slow.",
        ),
    ] = False,
    vectors: Annotated[
        list[Path] | None,
        Option(
            metavar="FILE...",
            help="Also check the code against these test-vector files, in NIST's CAVP or ACVP "
            "format. Put the SPEC before this option.",
        ),
    ] = None,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Generate a C library, compile it and check that it is correct.

    Checks the compiled code against a reference model, and for branches or memory addresses that
    depend on secrets. Writes the sources, a static and a shared library, and a record of the
    checks. If a check fails, there is no library and the exit status is 1.

    \b
    Example:
      fieldsmith build K-283
    """
    from .harness.build import build
    from .harness.output.folders import place
    from .harness.output.report import evidence_table, failure_text

    variants = variants_of(specs, targets, settings, kernels, prefix, profiles)
    with display.progress_bar() as progress:
        manifests = build(
            variants, out, all_variants=all_variants, vectors=vectors or (), progress=progress
        )
    if as_json:
        documents(manifests)
    for variant, manifest in zip(variants, manifests, strict=True):
        if not as_json:
            display.result(evidence_table(manifest))
        if not manifest["passed"]:
            display.aside(failure_text(manifest))
            display.aside(f"What failed is in {place(out, manifest)}, with no library.")
        elif not as_json:
            display.result(f"Built {out / variant.prefix}\n")
    if not all(manifest["passed"] for manifest in manifests):
        raise typer.Exit(FAILED)


@app.command("generate")
def _generate(
    specs: Specs,
    out: Out = Path("out"),
    prefix: Prefix = None,
    targets: Targets = None,
    settings: Settings = None,
    kernels: Kernels = None,
    profiles: Profiles = None,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Write the C sources only, without compiling or checking them.

    Use it to read the code, or where there is no C compiler. Use `build` for code that you will
    rely on.

    \b
    Example:
      fieldsmith generate "z^233 + z^74 + 1" --prefix f233 -o src
    """
    from .harness.generate import write_sources

    variants = variants_of(specs, targets, settings, kernels, prefix, profiles)
    with display.progress_bar():
        manifests = write_sources(variants, out)
    if as_json:
        return documents(manifests)
    for variant in variants:
        display.result(f"Wrote {out / variant.prefix} for {variant.spec.argument}")


@app.command("export")
def _export(
    name: Annotated[
        str,
        Argument(
            metavar="KIND",
            help=f"What to write: {one_of(EXPORTS)}.",
            autocompletion=lambda: EXPORTS,
        ),
    ],
    specs: Specs,
    out: Annotated[
        Path, Option("-o", "--out", metavar="DIR", help="Write the project to DIR/KIND/.")
    ] = Path("out"),
    prefix: Prefix = None,
    targets: Targets = None,
    settings: Settings = None,
    kernels: Kernels = None,
    profiles: Profiles = None,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Package the code for another library or language, or as Verilog.

    Checks the code as `build` does, then writes a project of the given KIND, such as an OpenSSL
    provider or a Python package. If a check fails, nothing is written.

    \b
    Example:
      fieldsmith export openssl K-283
    """
    from .harness.export import export, libraries_of
    from .harness.output.report import evidence_table, failure_text, hardware_table

    if name.lower() == HARDWARE:
        from .generator.exports.verilog import USAGE as usage
        from .harness.hardware import export as hardware

        designs = designs_of(specs, settings, prefix, bool(targets or kernels or profiles))
        with display.progress_bar(log=True) as progress:
            manifest = hardware.export(designs, out, progress)
        tables = [hardware_table(manifest)]
    else:
        kind = kind_named(name)
        targets, usage = targets or list(kind.targets), kind.usage
        variants = variants_of(specs, targets, settings, kernels, prefix, profiles)
        with display.progress_bar(log=True) as progress:
            manifest = export(kind, variants, out, progress)
        tables = list(map(evidence_table, libraries_of(manifest)))
    if as_json:
        display.document(manifest)
    for table in () if as_json else tables:
        display.result(table)
    if not manifest["passed"]:
        display.aside(failure_text(manifest))
        raise typer.Exit(FAILED)
    if not as_json:
        display.result(f"Wrote {out / manifest['export']}. {usage}")


@app.command("bench")
def _bench(
    specs: Specs,
    out: UnusedOut = None,
    prefix: Prefix = None,
    targets: Targets = None,
    settings: Settings = None,
    kernels: Kernels = None,
    profiles: Profiles = None,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Measure how fast the generated code runs on this CPU.

    Checks the code, then times each operation. Where they are installed, it also times OpenSSL or
    NTL, and the fast curve GLS254, for comparison.

    \b
    Example:
      fieldsmith bench K-283
    """
    from .harness.output.report import bench_table
    from .harness.timing.bench import bench

    timings = []
    for variant in variants_of(specs, targets, settings, kernels, prefix, profiles):
        with display.progress_bar() as progress:
            timings.append(bench(variant, progress=progress))
        if not as_json:
            display.result(bench_table(timings[-1]))
    if as_json:
        documents(timings)
    if not all(timing["passed"] for timing in timings):
        raise typer.Exit(FAILED)


@app.command("tune")
def _tune(
    specs: Specs,
    out: Annotated[
        Path,
        Option("-o", "--out", metavar="DIR", help="Write the profile to DIR/PREFIX.profile.json."),
    ] = Path("out"),
    prefix: Prefix = None,
    targets: TunedTargets = None,
    settings: Settings = None,
    kernels: Kernels = None,
    profile: Annotated[
        Path | None, Option(metavar="FILE", help="Write the profile to FILE instead.")
    ] = None,
    budget: Annotated[
        float, Option(metavar="SECONDS", help="How long to search, for each SPEC.")
    ] = 300,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Find the fastest algorithms for this CPU, and save them.

    Checks and times the choices that `show` lists, except any that --set holds fixed. The winners
    go in a profile, a file that `build` and the other commands take with --profile.

    \b
    Example:
      fieldsmith tune K-283 --budget 120
    """
    from .harness.output.report import failure_text, tuning_table
    from .harness.tune.session import destinations, tune

    variants, results = variants_of(specs, targets, settings, kernels, prefix), []
    for variant, path in zip(variants, destinations(variants, out, profile), strict=True):
        with display.progress_bar(log=True) as progress:
            result = tune(variant, path, budget, every_target=bool(targets), progress=progress)
        results.append(result)
        if not as_json:
            display.result(tuning_table(result))
        if not result["passed"]:
            display.aside(failure_text(result))
    if as_json:
        documents(results)
    if not all(result["passed"] for result in results):
        raise typer.Exit(FAILED)


app.command("explore")(explore)
app.command("find")(find)


@app.command("show")
def _show(
    spec: Annotated[str, Argument(metavar="SPEC", help=SPEC, autocompletion=complete_spec)],
    out: UnusedOut = None,
    prefix: Prefix = None,
    targets: Targets = None,
    settings: Settings = None,
    kernels: Kernels = None,
    profiles: Profiles = None,
    pem: Annotated[
        bool,
        Option(
            "--pem",
            help="Print the curve as PEM parameters, for tools such as OpenSSL. A standard "
            "curve is named by its OID.",
        ),
    ] = False,
    explicit: Annotated[
        bool,
        Option("--explicit", help="Like --pem, but write out every parameter in place of an OID."),
    ] = False,
    as_json: Json = False,
) -> None:
    """Describe a field or curve, and list what you can set for it.

    Use it to see that a SPEC was read as you meant it, and what --set accepts for it. It writes no
    file.

    \b
    Example:
      fieldsmith show K-283
    """
    from .generator.library.summary import summarise

    [variant] = variants_of([spec], targets, settings, kernels, prefix, profiles)
    summary = summarise(variant)
    if pem or explicit:
        from .generator.spec.pem import parameters_pem

        summary["pem"] = parameters_pem(variant.spec, explicit)
    if as_json:
        return display.document(summary)
    display.result(summary["pem"].rstrip() if "pem" in summary else display.summary_table(summary))


@app.command("list")
def _list(as_json: Json = False) -> None:
    """List the fields and curves that fieldsmith knows by name.

    Any of these names can be the SPEC of another command.

    \b
    Example:
      fieldsmith list
    """
    from .generator.spec import listing

    if as_json:
        return display.document(listing())
    display.result(display.catalogue_table(listing()))


def run(arguments: Sequence[str]) -> int:
    """Runs a command, prints any error, and returns the exit status."""
    collect_seldom()
    if isinstance(sys.stdout, TextIOWrapper):  # a file's name may be in any encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    # Pasted PEM starts with dashes, and would be taken for an option.
    pasted = [f"\n{word}" if word.startswith("-----BEGIN") else word for word in arguments]
    words = list(_spread("--vectors", pasted))
    try:
        return int(app(words, prog_name="fieldsmith", standalone_mode=False) or 0)
    except InputError as error:
        status, message = BAD_INPUT, str(error)
    except BrokenExecutor as error:
        from .harness.system.processes import Crash

        killed = "a worker process was killed, perhaps for want of memory"
        status, message = FAILED, str(error) if isinstance(error, Crash) else killed
    except typer.TyperException as error:
        if may_be_key(cause := error.format_message()):
            cause = f"The argument {HIDDEN} is not understood."
        status, message = BAD_INPUT, f"{cause} See --help."
    except OSError as error:
        cause = error.strerror or str(error)
        status, message = BAD_INPUT, f"{error.filename}: {cause}" if error.filename else cause
    display.error(message)
    if "--json" in words:
        with suppress(OSError):  # standard output may be what failed
            display.document({"error": message})
    return status


def _spread(flag: str, words: Sequence[str]) -> Iterator[str]:
    """`flag a b` becomes `flag a flag b`: Typer's options take a fixed number of values."""
    latest_option = previous = ""
    for word in words:
        if word.startswith("-"):
            latest_option = word.partition("=")[0]
        elif latest_option == flag and previous != flag:
            yield flag
        yield (previous := word)
