"""`export go`: a module with a package for each field, in Go assembly and pure Go, without cgo."""

import re

from ..algebra import gf2
from ..choices import OPTIMISE, Decisions, Site
from ..errors import InputError
from ..fields.binary.field import BinaryField
from ..fields.binary.maps import MULTISQUARE
from ..fields.layout import Layout
from ..ir.nodes import Function, reachable
from ..library.answers import known_answers
from ..library.variant import Variant
from ..printers import go
from ..printers.assembly.kernel import lower
from ..targets import TARGETS
from .project import Kind, Values, has_plain_words, polynomial_field, project_name

ASSEMBLY, FALLBACK = "peachpy", "portable"
# Keywords, names that the go command treats apart, and Windows's devices, which it refuses.
RESERVED = re.compile(
    "break|case|chan|const|continue|default|defer|else|fallthrough|for|func|go|goto|if|import|"
    "interface|map|package|range|return|select|struct|switch|type|var|"
    "documentation|init|internal|main|testdata|vendor|.*_test|aux|con|nul|prn|(com|lpt)[1-9]"
)
REGISTERS = {"r8": "R8", "r9": "R9"} | {f"r{r.lower()}": r for r in ("AX", "CX", "DX", "SI", "DI")}
SERVED = {OPTIMISE.name: ("speed",), MULTISQUARE.name: ("auto", "repeated")}


def _check(variant: Variant) -> None:
    spec = variant.spec
    polynomial_field(spec, "export go")
    if spec.leaves_its_polynomial:
        raise InputError("export go computes in the field's own basis; leave out `representation`")
    if not has_plain_words(spec):
        raise InputError(f"export go holds an element in words, and has no layout={spec.layout}")
    if spec.kernels:
        raise InputError(
            f"export go has no loops over arrays, so it cannot give the kernel {min(spec.kernels)}"
        )
    if others := [name for name in variant.target_names if name not in (ASSEMBLY, FALLBACK)]:
        raise InputError(f"export go has the targets {ASSEMBLY} and {FALLBACK}, not {others[0]}")
    for name, option in variant.choices.items():
        if option not in SERVED.get(name, (option,)):
            raise InputError(f"export go does not offer {name}={option}")
    if RESERVED.fullmatch(variant.prefix):
        raise InputError(f"'{variant.prefix}' cannot name a Go package; give another with --prefix")


def _field(variant: Variant, target_name: str) -> BinaryField:
    target = TARGETS[target_name]
    choices = variant.on(target_name).choices | {MULTISQUARE.name: "repeated"}
    decisions = Decisions(Site(variant.spec, target), choices)
    return BinaryField(decisions, Layout.narrow(target), Layout.wide(target))


def _kernels(field: BinaryField) -> list[Function]:
    return [field.add, field.mul, field.sqr, field.sqr_times, field.sqrt]


def _spec_values(variant: Variant) -> Values:
    _check(variant)
    plain, field = _field(variant, FALLBACK), variant.spec.binary
    kernels, assembly = _kernels(plain), []
    if ASSEMBLY in variant.target_names:
        assembly = [(f, lower(f)) for f in _kernels(_field(variant, ASSEMBLY))]
    return {
        "polynomial": gf2.to_text(field.modulus),
        "words": plain.words,
        "top_bits": (field.degree - 1) % 8 + 1,
        "kernels": kernels,
        "assembly": assembly,
        "functions": reachable([*kernels, plain.inverse()]),
        "inverse": plain.inverse(),
        "answers": known_answers(field, None),
        "modulus": f"{field.modulus:x}",
    }


KIND = Kind(
    name="go",
    vendor="",
    usage="In it, run: go test ./...",
    targets=(ASSEMBLY, FALLBACK),
    values=lambda variants: {
        "module": project_name(variants),
        "go": go,
        "registers": REGISTERS,
    },
    spec_values=_spec_values,
)
