"""The main job: generate, compile, validate, and write the output folders."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from fieldsmith.generator.variant import Variant
from fieldsmith.generator.variant import all_variants as variants_of
from fieldsmith.harness import output
from fieldsmith.harness.checks import Progress
from fieldsmith.harness.manifest import Manifest, describe, evidence
from fieldsmith.harness.processes import python_workers, side_by_side
from fieldsmith.harness.sources import Sources, generate
from fieldsmith.harness.suites import suites_for
from fieldsmith.harness.toolchain import Toolchain, find_toolchain
from fieldsmith.harness.validate import Verdict, validate
from fieldsmith.harness.vectors import read_vectors


def write_sources(variants: Sequence[Variant], out: Path) -> list[Manifest]:
    """Writes the C alone, and needs no compiler."""
    _check_folders(variants, out)
    generated = [generate(variant, prove=False) for variant in variants]
    contents = [_encoded(sources) for sources in generated]
    return _write(out, contents, list(map(describe, generated, contents)))


def build(
    variants: Sequence[Variant],
    out: Path,
    *,
    all_variants: bool = False,
    vectors: Sequence[Path] = (),
    progress: Progress | None = None,
) -> list[Manifest]:
    """A folder gets libraries only if no check of its variant, or of their siblings, failed."""
    _check_folders(variants, out)
    vector_files = [read_vectors(Path(path)) for path in vectors]
    toolchain = find_toolchain()
    families = [[v, *(variants_of(v) if all_variants else [])] for v in variants]
    # The slowest go first, so that no core idles at the end.
    jobs = sorted((v for family in families for v in family), key=lambda v: -v.spec.field.degree)
    steps, report = count(1), progress or (lambda *_: None)

    with python_workers() as workers:
        suites = {}

        def examine(variant: Variant) -> Verdict:
            sources = workers.submit(generate, variant).result()
            if variant in variants:
                output.check_writable(out / variant.prefix, _encoded(sources))
            report(next(steps), 2 * len(jobs), f"validating {variant.label}")
            verdict = validate(sources, suites[variant.prefix].result(), toolchain)
            report(next(steps), 2 * len(jobs), f"validated {variant.label}")
            if variant in variants:
                return verdict
            return Verdict(replace(sources, files={}), verdict.checks, None)  # to save memory

        report(0, 2 * len(jobs), "generating")
        for variant in variants:
            suites[variant.prefix] = workers.submit(suites_for, variant.spec, vector_files)
        verdicts = dict(zip(map(id, jobs), side_by_side(examine, jobs), strict=True))

    results = [_result([verdicts[id(v)] for v in family], toolchain) for family in families]
    return _write(out, [files for files, _ in results], [manifest for _, manifest in results])


def _result(verdicts: list[Verdict], toolchain: Toolchain) -> tuple[dict[str, bytes], Manifest]:
    shipped, found = verdicts[0], evidence(verdicts, toolchain)
    files = _encoded(shipped.sources)
    if found["passed"] and shipped.compiled:
        prefix = shipped.compiled.prefix
        files[f"lib{prefix}.a"] = shipped.compiled.static_library().read_bytes()
        files[f"lib{prefix}.so"] = shipped.compiled.shared_library().read_bytes()
    return files, describe(shipped.sources, files) | found


def _encoded(sources: Sources) -> dict[str, bytes]:
    return {name: text.encode() for name, text in sources.files.items()}


def _check_folders(variants: Sequence[Variant], out: Path) -> None:
    """Before the long work, as far as that can be known."""
    for variant in variants:
        output.check_writable(out / variant.prefix, {})


def _write(
    out: Path, contents: Sequence[Mapping[str, bytes]], manifests: list[Manifest]
) -> list[Manifest]:
    for files, manifest in zip(contents, manifests, strict=True):
        output.check_writable(out / manifest["prefix"], files)
    for files, manifest in zip(contents, manifests, strict=True):
        output.write(out / manifest["prefix"], files, manifest)
    return manifests
