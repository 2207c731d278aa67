"""Validates the kernels of some specs, and writes a drop-in around them."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from fieldsmith.generator.exports.project import Kind
from fieldsmith.generator.library.variant import Variant
from fieldsmith.generator.version import VERSION
from fieldsmith.harness.build import examine
from fieldsmith.harness.evidence.checks import Progress
from fieldsmith.harness.evidence.manifest import FORMAT, Manifest, describe, digest
from fieldsmith.harness.evidence.validate import evidence
from fieldsmith.harness.output import folders
from fieldsmith.harness.output.provider import ProviderBuilder
from fieldsmith.harness.toolchain.compiler import find_toolchain


def export(
    kind: Kind, variants: Sequence[Variant], out: Path, progress: Progress | None = None
) -> Manifest:
    """Writes nothing if a check failed."""
    folder = out / kind.name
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


def libraries_of(manifest: Manifest) -> Iterator[Manifest]:
    """Each library of an export with its own checks, as `build` would record it."""
    for library in manifest["libraries"]:
        checks = [check for check in manifest["checks"] if check["variant"] == library["variant"]]
        yield manifest | library | {"checks": checks}
