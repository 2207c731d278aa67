"""The `build` command's work: generate, compile, validate, and write the output folders."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from fieldsmith.generator.library.variant import Variant
from fieldsmith.generator.library.variant import all_variants as variants_of
from fieldsmith.harness.cases.suites import suites_for
from fieldsmith.harness.cases.vector_file import VectorFile, read_vector_files
from fieldsmith.harness.cases.vectors import check_used, without_keys
from fieldsmith.harness.evidence.checks import Check, Progress
from fieldsmith.harness.evidence.manifest import Manifest, describe
from fieldsmith.harness.evidence.validate import Verdict, evidence, validate_to_ship
from fieldsmith.harness.generate import encoded
from fieldsmith.harness.output import folders
from fieldsmith.harness.output.folders import Folder
from fieldsmith.harness.system.processes import PythonWorkers, side_by_side
from fieldsmith.harness.toolchain.compiler import Toolchain, find_toolchain
from fieldsmith.harness.toolchain.sources import generate


def build(
    variants: Sequence[Variant],
    out: Path,
    *,
    all_variants: bool = False,
    vectors: Sequence[Path] = (),
    progress: Progress | None = None,
) -> list[Manifest]:
    """Builds each variant. Its folder gets libraries only if all of its checks passed."""
    for variant in variants:
        folders.check_writable(out / variant.prefix, {})  # before the long work
    vector_files = read_vector_files([Path(path) for path in vectors])
    check_used(vector_files, [variant.spec for variant in variants])
    toolchain = find_toolchain()
    others = [o for v in variants if all_variants for o in variants_of(v) if o != v]
    verdicts = examine(variants, others, toolchain, vector_files, progress, out)
    families = ([r for r in verdicts if r.sources.variant.prefix == v.prefix] for v in variants)
    return folders.write(out, [_folder(family, toolchain) for family in families])


def examine(
    variants: Sequence[Variant],
    others: Sequence[Variant],
    toolchain: Toolchain,
    vectors: Sequence[VectorFile] = (),
    progress: Progress | None = None,
    out: Path | None = None,
) -> list[Verdict]:
    """Generates and validates the variants and `others`, in parallel.

    Only the checks of `others` are kept. A clash with files in `out` is refused before compiling.
    """
    # The slowest go first, so that no core idles at the end.
    jobs = sorted([*variants, *others], key=lambda v: -v.spec.field.byte_length)
    steps = count()

    def report(what: str) -> None:
        if progress:
            progress(next(steps), 2 * len(jobs), what)

    def judge(variant: Variant) -> Verdict:
        sources = workers.submit(generate, variant).result()
        if (shipped := variant in variants) and out:
            folders.check_writable(out / variant.prefix, encoded(sources))
        report(f"validating {variant.label}")
        verdict = validate_to_ship(sources, suites[variant.prefix].result(), toolchain)
        report(f"validated {variant.label}")
        checks = [without_keys(check, vectors, variant.spec) for check in verdict.checks]
        if shipped:
            return replace(verdict, checks=checks)
        return Verdict(replace(sources, files={}), checks, None)

    report("generating")
    with PythonWorkers() as workers:
        suites = {v.prefix: workers.submit(suites_for, v.spec, vectors) for v in variants}
        return side_by_side(judge, jobs)


def _folder(verdicts: list[Verdict], toolchain: Toolchain) -> Folder:
    shipped, *others = verdicts
    if shipped.passed and not shipped.compiled:
        reason = f"no target is for {toolchain.machine}; a cross-compiler in $CC leaves libraries"
        unlinked = Check("build", "libraries", "skipped", reason)
        shipped = replace(shipped, checks=[*shipped.checks, unlinked])
    files, found = encoded(shipped.sources), evidence([shipped, *others], toolchain)
    if found["passed"] and shipped.compiled:
        prefix = shipped.compiled.prefix
        files[f"lib{prefix}.a"] = shipped.compiled.static_library().read_bytes()
    if found["passed"] and shipped.compiled and not toolchain.is_bare:
        files[f"lib{prefix}.so"] = shipped.compiled.shared_library().read_bytes()
    return files, describe(shipped.sources, files) | found
