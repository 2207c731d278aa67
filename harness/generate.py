"""The `generate` command's work: writes the C sources, with no compiler and no checks."""

from collections.abc import Sequence
from pathlib import Path

from fieldsmith.generator.library.variant import Variant
from fieldsmith.harness.evidence.manifest import Manifest, describe
from fieldsmith.harness.output import folders
from fieldsmith.harness.toolchain.sources import Sources, generate


def write_sources(variants: Sequence[Variant], out: Path) -> list[Manifest]:
    generated = [generate(variant, prove=False) for variant in variants]
    return folders.write(out, [(files := encoded(s), describe(s, files)) for s in generated])


def encoded(sources: Sources) -> dict[str, bytes]:
    return {name: text.encode() for name, text in sources.files.items()}
