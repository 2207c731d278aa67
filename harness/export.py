"""The `export` command's work: validates libraries, and writes a drop-in project for them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from fieldsmith.generator.exports.project import Kind
from fieldsmith.generator.library.variant import Variant
from fieldsmith.generator.version import VERSION
from fieldsmith.harness.build import examine
from fieldsmith.harness.evidence.checks import Check, Progress, Status
from fieldsmith.harness.evidence.manifest import FORMAT, Manifest, describe, digest
from fieldsmith.harness.evidence.validate import Verdict, evidence
from fieldsmith.harness.output import folders
from fieldsmith.harness.output.provider import ProviderBuilder
from fieldsmith.harness.system.processes import run
from fieldsmith.harness.toolchain.compiler import CompileError, Toolchain, find_toolchain


def export(
    kind: Kind, variants: Sequence[Variant], out: Path, progress: Progress | None = None
) -> Manifest:
    """Returns the project's manifest. Writes nothing if a check failed."""
    folder, variants = out / kind.name, list(map(kind.adapted, variants))
    kind.check(variants)
    folders.check_writable(folder, {}, kind.name)
    toolchain = find_toolchain()
    builder = ProviderBuilder(toolchain) if kind.name == "openssl" else None
    if builder:
        toolchain.check_suits(variants[0].targets)
    found = {v.sources.variant.prefix: v for v in examine(variants, [], toolchain, (), progress)}
    verdicts = [found[variant.prefix] for variant in variants]
    texts = kind.files([v.sources for v in verdicts])
    files = {name: text.encode() for name, text in texts.items()}
    if kind.name == "header":
        verdicts = [_with_header(verdict, texts, toolchain) for verdict in verdicts]
    checked = evidence(verdicts, toolchain)
    if builder and checked["passed"]:
        if progress:
            progress(2 * len(variants), 2 * len(variants), "building the provider")
        files |= builder.files(texts, [v.sources.files for v in verdicts], folder)
    manifest = {
        "format": FORMAT,
        "fieldsmith": VERSION,
        "export": kind.name,
        "libraries": [describe(v.sources, {}) for v in verdicts],
        "files": {name: digest(data) for name, data in sorted(files.items())},
        **checked,
    }
    if manifest["passed"]:
        folders.write(out, [(files, manifest)])
    return manifest


def _with_header(verdict: Verdict, texts: dict[str, str], toolchain: Toolchain) -> Verdict:
    """Runs the header's own self-test, with the compiler's usual options and with this CPU's."""
    if toolchain.foreign or not verdict.passed:
        return verdict
    prefix, checks = verdict.sources.variant.prefix, []
    for options in ((), ("-march=native",)):
        name = " ".join(["the header's known answers", *options])
        try:
            flags = "-DFIELDSMITH_SELFTEST_MAIN", *options
            built = toolchain.compile(f"{prefix}_selftest.c", texts, *flags)
            done = run([toolchain.program("selftest", [built])])
        except CompileError as error:
            is_unsuited = "suit none of its targets" in str(error) or "march" in str(error)
            if not is_unsuited:
                checks.append(Check("build", name, "failed", str(error)))
            continue
        status: Status = "failed" if done.returncode else "passed"
        checks.append(Check("build", name, status, done.stdout.decode().strip()))
    return replace(verdict, checks=verdict.checks + checks)


def libraries_of(manifest: Manifest) -> Iterator[Manifest]:
    """Each library of an export with its own checks, as `build` would record it."""
    for library in manifest["libraries"]:
        checks = [check for check in manifest["checks"] if check["variant"] == library["variant"]]
        yield manifest | library | {"checks": checks}
