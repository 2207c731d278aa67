"""The manifest: a JSON record of what was generated, and of the checks on it."""

import hashlib
from collections.abc import Mapping
from typing import Any

from fieldsmith.generator.spec.model import Spec
from fieldsmith.generator.version import VERSION
from fieldsmith.harness.toolchain.sources import Sources

FORMAT = 1
Manifest = dict[str, Any]


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def identity(spec: Spec) -> Manifest:
    return {
        "name": spec.name,
        "field": {"degree": spec.field.degree, **spec.field.identity},
        "curve": spec.curve and spec.curve.identity,
    }


def describe(sources: Sources, files: Mapping[str, bytes]) -> Manifest:
    """The part of a manifest that is the same on every machine."""
    variant = sources.variant
    return {
        "format": FORMAT,
        "fieldsmith": VERSION,
        "prefix": variant.prefix,
        "variant": variant.label,
        "spec": identity(variant.spec),
        "targets": [target.name for target in variant.targets],
        "choices": variant.settings,
        "decisions": sources.decisions,
        "files": {name: digest(data) for name, data in sorted(files.items())},
        "checks": [],
    }
