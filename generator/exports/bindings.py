"""What the packages for other languages share: a name, and the declarations of each header."""

import re
from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256
from typing import NamedTuple

from ..library.variant import Variant
from .project import Files, Kind, Values

MAX_NAME_LENGTH = 64  # that of a crate


class Parameter(NamedTuple):
    const: bool
    type: str  # without the prefix
    pointer: bool
    name: str


class Prototype(NamedTuple):
    text: str
    result: Parameter
    parameters: list[Parameter]


class Binding(Kind):
    """Templates see what each header really declares."""

    def files(self, libraries: Sequence[tuple[Variant, Files]]) -> dict[str, str]:
        headers = {v.prefix: sources[f"{v.prefix}.h"] for v, sources in libraries}

        def spec_values(variant: Variant) -> Values:
            return _declared(variant, headers[variant.prefix]) | self.spec_values(variant)

        return Kind.files(replace(self, spec_values=spec_values), libraries)


def project_name(variants: Sequence[Variant]) -> str:
    """fieldsmith_k163_k233. A hash stands for the end of a long list."""
    name = "_".join(["fieldsmith", *(variant.prefix.lower() for variant in variants)])
    if len(name) <= MAX_NAME_LENGTH:
        return name
    first = f"fieldsmith_{variants[0].prefix.lower()}"[: MAX_NAME_LENGTH - 9].rstrip("_")
    return f"{first}_{sha256(name.encode()).hexdigest()[:8]}"


def _declared(variant: Variant, header: str) -> Values:
    p, spec = variant.prefix, variant.spec
    header = re.sub(r"/\*.*?\*/", "", header, flags=re.DOTALL)

    def parameter(text: str) -> Parameter:
        match = re.fullmatch(r"\s*(const )?(\w+) (\*?)(\w+)", text)
        assert match, f"cannot bind {text}"
        own = match[2] in (f"{p}_{name}" for name in structs)
        name = match[2].removeprefix(f"{p}_") if own else match[2]
        return Parameter(bool(match[1]), name, bool(match[3]), match[4])

    arrays = re.findall(rf"typedef struct {p}_(\w+) {{\s*(\w+) \w+\[(\d+)\];\s*}}", header)
    structs = {name: (word, int(count)) for name, word, count in arrays}
    functions = {
        match[2]: Prototype(
            match[0],
            parameter(match[1]),
            [parameter(text) for text in match[3].split(",") if text != "void"],
        )
        for match in re.finditer(rf"(?m)^([\w ]+ \*?{p}_(\w+))\((.*)\);", header)
    }
    return {
        "title": spec.aliases[0] if spec.aliases else p,
        "structs": structs,
        "functions": functions,
        "sizes": dict(re.findall(rf"#define {p.upper()}_(\w+_BYTES) (\d+)", header)),
    }
