"""Renders the templates of one kind of export into the files of a project."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from importlib.resources.abc import Traversable
from itertools import combinations
from typing import Any

from ..errors import InputError
from ..library.interface import Generated
from ..library.variant import Variant
from ..printers.rendering import TEMPLATES, render
from ..spec.model import BinaryField, Spec
from ..spec.storage import WORDS, storage_of
from ..version import VERSION

Values = dict[str, Any]
MAX_NAME_LENGTH = 64  # that of a crate


@dataclass(frozen=True)
class Kind:
    """One kind of export.

    Every template under `templates/exports/NAME/` is rendered, once for each spec if its path has
    `{p}` in it. Paths are formatted with the same values. A template that renders empty gives no
    file.
    """

    name: str
    vendor: str  # the folder for a spec's C, or "" where it has none
    usage: str  # what to do with the project next
    values: Callable[[Sequence[Variant]], Values] = lambda variants: {}  # may raise InputError
    spec_values: Callable[[Variant], Values] = lambda variant: {}  # so may this
    adapted: Callable[[Variant], Variant] = lambda variant: variant  # to the host's own defaults
    targets: tuple[str, ...] = ()  # in place of the default ones
    linked: bool = False  # whether the C of all specs goes into one library
    # A spec's code in the kind's own form, as files. Where it gives some, they replace the C.
    printed: Callable[[Generated], dict[str, str]] = lambda library: {}

    def check(self, variants: Sequence[Variant]) -> None:
        """Refuses specs that this kind cannot serve, before the long work."""
        self.values(variants)
        for variant in variants:
            self.spec_values(variant)

    def files(self, libraries: Sequence[Generated]) -> dict[str, str]:
        if self.linked:
            _check_names(libraries)
        shared = {"version": VERSION, **self.values([own.variant for own in libraries])}
        each = [_about(library) | self.spec_values(library.variant) for library in libraries]
        shared["libraries"] = each
        texts: dict[str, str] = {}
        for own, library in zip(each, libraries, strict=True):
            if printed := self.printed(library):
                texts |= printed
            elif folder := self.vendor.format(**shared | own):
                texts |= {f"{folder}/{name}": text for name, text in library.files.items()}
        for path in _paths(TEMPLATES / "exports" / self.name):
            for own in each if "{p}" in path else [{}]:
                name = path.removesuffix(".j2").format(**shared | own)
                text = render(f"exports/{self.name}/{path}", shared | own)
                if text.strip() or name.endswith("py.typed"):
                    texts[name] = text
        if clash := texts.keys() & {name.partition("/")[0] for name in texts if "/" in name}:
            raise InputError(f"the export has a file named {min(clash)}; give another --prefix")
        return texts


def project_name(variants: Sequence[Variant]) -> str:
    """Such as fieldsmith_k163_k233. In a name that is too long, a hash replaces the rest."""
    name = "_".join(["fieldsmith", *(variant.prefix.lower() for variant in variants)])
    if len(name) <= MAX_NAME_LENGTH:
        return name
    first = f"fieldsmith_{variants[0].prefix.lower()}"[: MAX_NAME_LENGTH - 9].rstrip("_")
    return f"{first}_{sha256(name.encode()).hexdigest()[:8]}"


def polynomial_field(spec: Spec, user: str) -> BinaryField:
    if not isinstance(spec.field, BinaryField) or spec.field.normal or spec.field.tower:
        raise InputError(f"{user} needs a binary field in a polynomial basis, not {spec.name}")
    return spec.field


def has_plain_words(spec: Spec) -> bool:
    """Whether a binary element is its polynomial's bits in 64-bit words, as most hosts have it."""
    return storage_of(spec).layout == WORDS and not spec.leaves_its_polynomial


def _check_names(libraries: Sequence[Generated]) -> None:
    """Refuses prefixes whose C names clash, as those of `a` and `a_pclmul` can."""
    declared = {
        library.variant.prefix: {
            word
            for name, text in library.files.items()
            if name.endswith(".h")
            for word in re.findall(r"\w+", re.sub(r"(?s)/\*.*?\*/", "", text))
            if word.lower().startswith(f"{library.variant.prefix.lower()}_")
        }
        for library in libraries
    }
    for one, other in combinations(declared, 2):
        if both := declared[one] & declared[other]:
            raise InputError(f"the prefixes {one} and {other} both define {min(both)}; rename one")


def _about(library: Generated) -> Values:
    spec, p = library.variant.spec, library.variant.prefix
    return {
        "p": p,
        "P": p.upper(),
        "title": spec.aliases[0] if spec.aliases else p,
        "interface": library.interface,
        "spec": spec,
        "field": spec.field,
        "curve": spec.curve,
        "c_files": sorted(name for name in library.files if name.endswith(".c")),
        "threads": f"{p}_threads.h" in library.files,
    }


def _paths(folder: Traversable, prefix: str = "") -> Iterator[str]:
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.is_dir():
            yield from _paths(entry, f"{prefix}{entry.name}/")
        elif entry.name.endswith(".j2"):
            yield prefix + entry.name
