"""Fills in the templates of one kind of drop-in."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources.abc import Traversable
from typing import Any

from ..rendering import TEMPLATES, render
from ..variant import Variant
from ..version import VERSION

Values = dict[str, Any]
Files = Mapping[str, str]


@dataclass(frozen=True)
class Kind:
    """Every file under `templates/exports/NAME/` is rendered, once for each spec if its path has
    `{p}` in it. Paths are formatted with the same values as texts. An empty one is no file."""

    name: str
    vendor: str  # the folder for a spec's C, or "" where it has none
    usage: str  # what to do with the project next
    values: Callable[[Sequence[Variant]], Values] = lambda variants: {}  # may raise InputError
    spec_values: Callable[[Variant], Values] = lambda variant: {}  # so may this
    targets: tuple[str, ...] = ()  # in place of the default ones

    def check(self, variants: Sequence[Variant]) -> None:
        """Refuses specs that this kind cannot serve, before the long work."""
        self.values(variants)
        for variant in variants:
            self.spec_values(variant)

    def files(self, libraries: Sequence[tuple[Variant, Files]]) -> dict[str, str]:
        shared = {"version": VERSION, **self.values([variant for variant, _ in libraries])}
        each = [_about(*library) | self.spec_values(library[0]) for library in libraries]
        shared["libraries"] = each
        texts: dict[str, str] = {}
        for own, (_, sources) in zip(each, libraries if self.vendor else (), strict=False):
            folder = self.vendor.format(**shared | own)
            texts |= {f"{folder}/{name}": text for name, text in sources.items()}
        for path in _paths(TEMPLATES / "exports" / self.name):
            for own in each if "{p}" in path else [{}]:
                name = path.removesuffix(".j2").format(**shared | own)
                text = render(f"exports/{self.name}/{path}", shared | own)
                if text or name.endswith("py.typed"):
                    texts[name] = text
        return texts


def _about(variant: Variant, sources: Files) -> Values:
    spec, p = variant.spec, variant.prefix
    return {
        "p": p,
        "P": p.upper(),
        "spec": spec,
        "field": spec.field,
        "curve": spec.curve,
        "c_files": sorted(name for name in sources if name.endswith(".c")),
        "threads": f"{p}_threads.h" in sources,
    }


def _paths(folder: Traversable, prefix: str = "") -> Iterator[str]:
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.is_dir():
            yield from _paths(entry, f"{prefix}{entry.name}/")
        elif entry.name.endswith(".j2"):
            yield prefix + entry.name
