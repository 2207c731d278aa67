"""Reads and checks the `--set` choices of `export verilog`."""

from collections.abc import Mapping
from dataclasses import dataclass, fields

from ..errors import InputError, quoted, unknown
from ..spec.model import BinaryField, Spec
from ..spec.representation import REPRESENTATION, represented
from .circuits import DEPTH, check_sharing

MULTIPLIERS = KARATSUBA, SERIAL, MASSEY_OMURA = "karatsuba", "digit-serial", "massey-omura"
LOOPS = REGULAR, TAU, TWO_SIDED = "regular", "tau", "two-sided"
WINDOWS = range(3, 7)


@dataclass(frozen=True)
class Options:
    multiplier: str = KARATSUBA
    leaf: int = 16  # the most bits that Karatsuba's method leaves to be multiplied as in school
    digit: int = 16  # the bits that a digit-serial product takes in a cycle
    sharing: str = DEPTH
    loop: str = REGULAR
    window: int = 4


NAMES = *(option.name for option in fields(Options)), REPRESENTATION


def settled(spec: Spec, settings: Mapping[str, str]) -> tuple[Spec, Options]:
    """The options, and the spec in the multiplier's basis. Its choices for C are ignored."""
    if not isinstance(spec.field, BinaryField):
        raise InputError(f"export verilog needs a binary field, not {spec.field.text}")
    if name := next((name for name in settings if name not in NAMES), None):
        raise unknown("choice of export verilog", name, NAMES)
    if basis := settings.get(REPRESENTATION, spec.choices.get(REPRESENTATION)):
        spec = represented(spec, basis.lower())
    is_normal = spec.normal or (spec.binary.normal and not basis)
    usual, m = Options(), spec.field.degree
    options = Options(
        _among(settings, "multiplier", MULTIPLIERS, MASSEY_OMURA if is_normal else KARATSUBA),
        _number(settings, "leaf", range(1, m + 1), usual.leaf),
        _number(settings, "digit", range(1, m), min(usual.digit, m // 2)),
        check_sharing(settings.get("sharing", usual.sharing)),
        _among(settings, "loop", LOOPS, usual.loop),
        _number(settings, "window", WINDOWS, usual.window),
    )
    has_core = spec.curve is not None and spec.curve.is_koblitz
    for name, applies, needs in (
        ("leaf", options.multiplier != MASSEY_OMURA, "a polynomial basis"),
        ("digit", options.multiplier == SERIAL, f"multiplier={SERIAL}"),
        *((name, has_core, "a Koblitz curve") for name in ("loop", "window")),
    ):
        if name in settings and not applies:
            raise InputError(f"the choice {name} needs {needs}")
    if (options.multiplier == MASSEY_OMURA) != bool(spec.normal) or spec.by_steps:
        if basis:
            raise InputError(f"multiplier={options.multiplier} cannot compute in {quoted(basis)}")
        spec = represented(spec, "normal" if options.multiplier == MASSEY_OMURA else "polynomial")
    return spec, options


def _among(settings: Mapping[str, str], name: str, known: tuple[str, ...], usual: str) -> str:
    if (option := settings.get(name, usual)) not in known:
        raise unknown(f"option of {name}", option, known)
    return option


def _number(settings: Mapping[str, str], name: str, known: range, usual: int) -> int:
    if name in settings and settings[name] not in map(str, known):
        span = f"from {known[0]} to {known[-1]}"
        raise InputError(f"{name} takes a number {span}, not {quoted(settings[name])}")
    return int(settings.get(name, usual))
