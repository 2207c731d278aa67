"""Reads and writes profiles: the choices that `tune` found for a spec, by target."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..choices import Site
from ..errors import InputError, quoted, unknown
from ..families import choices_of
from ..spec.files import load_json, read_file
from ..spec.model import Spec
from ..spec.text import decode
from ..targets import TARGETS

FORMAT = 1
KIND = "fieldsmith profile"
MAX_FILE_BYTES = 256 * 1024


@dataclass(frozen=True)
class Profile:
    name: str  # of its file; never holds a directory
    spec: dict[str, Any]
    targets: dict[str, dict[str, Any]]  # each has `choices`, and says how they were measured

    def suits(self, spec: Spec) -> bool:
        return self.spec == identity(spec)

    def choices(self, target: str) -> dict[str, str]:
        given = self.targets[target]["choices"] if target in self.targets else {}
        return {name.lower(): str(option).lower() for name, option in given.items()}

    def check(self, spec: Spec) -> None:
        if not self.suits(spec):
            raise InputError(f"{self.name} is a profile of another field or curve than {spec.name}")
        offered = choices_of(spec)
        for target in self.targets.keys() & TARGETS.keys():
            for name, option in self.choices(target).items():
                if name not in offered:
                    raise InputError(f"{self.name}: {unknown('choice', name, offered)}")
                if not offered[name].tunable:
                    raise InputError(f"{self.name}: {name} is not tuned; give it with --set")
                if option not in offered[name].options_at(Site(spec, TARGETS[target])):
                    raise InputError(
                        f"{self.name}: {quoted(option)} is no option of {name} on {target}"
                    )

    @property
    def text(self) -> str:
        document = {"kind": KIND, "format": FORMAT, "spec": self.spec, "targets": self.targets}
        return json.dumps(document, indent=2) + "\n"


def identity(spec: Spec) -> dict[str, Any]:
    """What identifies a field and its curve, however the spec was written."""
    return {**spec.field.identity, "curve": spec.curve and spec.curve.identity}


def read_profile(path: Path) -> Profile:
    return read_file(path, MAX_FILE_BYTES, lambda data: _parse(path.name, data))


def _parse(name: str, data: bytes) -> Profile:
    try:
        top = load_json(decode(data))
    except InputError as error:
        raise InputError(f"not a profile: {error}") from None
    if not isinstance(top, dict) or top.get("kind") != KIND:
        raise InputError("not a profile; `fieldsmith tune` writes those")
    if (version := top.get("format")) != FORMAT:
        raise InputError(f"format {quoted(version)} is unknown; this release reads format {FORMAT}")
    targets = _object(top, "targets")
    for target in targets:
        _object(_object(targets, target), "choices")
    return Profile(name, _object(top, "spec"), targets)


def _object(parent: dict[str, Any], key: str) -> dict[str, Any]:
    if not isinstance(found := parent.get(key), dict):
        raise InputError(f"{quoted(key)} must be a JSON object")
    return found
