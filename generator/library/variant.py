"""A variant: a spec with its targets, choices and prefix, which is all that decides the output."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ..algebra import gf2
from ..choices import OPTIMISE, Site
from ..errors import InputError, unknown
from ..families import choices_of, every_option
from ..families.binary import SMALL_CHOICES
from ..spec import check_prefix
from ..spec.model import Spec
from ..spec.representation import REPRESENTATION, TOWER, in_usual_basis, represented
from ..spec.storage import LAYOUT, laid_out
from ..targets import DEFAULT_TARGETS, TARGETS
from ..targets.target import Target
from .declarations import DECLARATIONS
from .profile import Profile

_TAKEN = re.compile(
    "|".join(
        [
            *DECLARATIONS,
            "generate_key|random",
            "fe|base|point|keep|worker(_start|_stop)?|.*_vartime|(INTERNAL_|BODIES_|SHARED_|THREADS_)?H|[A-Z]+_BYTES",
            *(f"{start}_.*" for start in TARGETS),
        ]
    )
)


class ChoiceInfo(NamedTuple):
    options: list[str]
    summary: str


@dataclass(frozen=True)
class Variant:
    spec: Spec
    target_names: tuple[str, ...]
    choices: dict[str, str]
    prefix: str
    profile: Profile | None = None
    targets_named: bool = field(default=True, compare=False)  # or else they are the default ones

    @staticmethod
    def of(
        spec: Spec,
        targets: Iterable[str] = (),
        choices: Mapping[str, str] | None = None,
        prefix: str | None = None,
        profile: Profile | None = None,
    ) -> Variant:
        """Checks a request, and applies the settings that change the spec itself."""
        names = _target_names(named := list(targets))
        requested = {
            name.lower(): str(option).lower()
            for name, option in (*spec.choices.items(), *(choices or {}).items())
        }
        if REPRESENTATION in requested:
            spec = represented(spec, requested.pop(REPRESENTATION))
        if _small(requested):
            spec = _compact(spec)
        if LAYOUT in requested:
            spec = laid_out(spec, requested.pop(LAYOUT))
        offered, known = options_for(spec, names), every_option()
        for name, option in requested.items():
            if name not in known:
                raise unknown("choice", name, [*known, REPRESENTATION, LAYOUT])
            if option not in known[name]:
                raise unknown(f"option of {name}", option, known[name])
            usable = offered[name].options if name in offered else []
            if option not in usable:
                hint = f"these do: {', '.join(usable)}" if usable else "no option of it does"
                where = f"{spec.name} on {', '.join(names)}"
                raise InputError(f"{name}={option} does not apply to {where}; {hint}")
        if idle := _idle(requested):
            raise InputError(f"{idle[0]} does not apply with optimise=size, which has one method")
        if taken := next(filter(_TAKEN.fullmatch, spec.kernels), None):
            raise InputError(f"the kernel's name {taken} is one that the library keeps for itself")
        prefix = check_prefix(spec.name if prefix is None else prefix)
        if profile:
            profile.check(spec)
        return Variant(spec, names, dict(sorted(requested.items())), prefix, profile, bool(named))

    def on(self, target: str) -> Variant:
        """The variant for one target: its profile's choices, overridden by those given."""
        site, declared = Site(self.spec, TARGETS[target]), choices_of(self.spec)
        tuned = self.profile.choices(target) if self.profile and not _small(self.choices) else {}
        given = {n: o for n, o in self.choices.items() if o in declared[n].options_at(site)}
        return Variant(self.spec, (target,), dict(sorted((tuned | given).items())), self.prefix)

    @property
    def targets(self) -> tuple[Target, ...]:
        return tuple(TARGETS[name] for name in self.target_names)

    @property
    def spare_targets(self) -> dict[str, str]:
        """Maps each later plain-C target to the first, which makes it needless if it compiles."""
        plain = [target.name for target in self.targets if not target.machine]
        return dict.fromkeys(plain[1:], plain[0]) if plain else {}

    @property
    def settings(self) -> dict[str, str]:
        """All that `--set` gave: the choices, and the representation and layout of the spec."""
        spec, basis = self.spec, ""
        usual = None if spec.curve or spec.field.characteristic > 2 else spec.binary.normal
        if spec.field.characteristic == 2 and spec.field.tower and spec == in_usual_basis(spec):
            basis = ""
        elif spec.by_steps:
            basis = TOWER
        elif spec.representation:
            basis = gf2.to_text(spec.representation).replace(" ", "")
        elif spec.normal != usual:
            basis = f"normal-type-{spec.normal.type}" if spec.normal else "polynomial"
        own = {REPRESENTATION: basis, LAYOUT: spec.layout}
        return self.choices | {name: option for name, option in own.items() if option}

    @property
    def label(self) -> str:
        settings = (f"{name}={option}" for name, option in self.settings.items())
        tuned = [f"with {self.profile.name}"] if self.profile else []
        return " ".join([self.prefix, "+".join(self.target_names), *settings, *tuned])


def options_for(spec: Spec, targets: Iterable[str] = ()) -> dict[str, ChoiceInfo]:
    """The options that apply on at least one of the targets."""
    sites = [Site(spec, TARGETS[name]) for name in _target_names(targets)]
    return {
        choice.name: ChoiceInfo(options, choice.summary)
        for choice in choices_of(spec).values()
        if (options := [o for o, applies in choice.options.items() if any(map(applies, sites))])
    }


def all_variants(variant: Variant) -> list[Variant]:
    """For each target, the variant itself and each that differs from it in one choice."""
    found: dict[str, Variant] = {}
    for target in variant.targets:
        site, alone = Site(variant.spec, target), variant.on(target.name)
        found[alone.label] = alone
        for name, choice in choices_of(variant.spec).items():
            for option in choice.options_at(site):
                if choice.needs or option != alone.choices.get(name, choice.default(site)):
                    changed = alone.choices | dict(choice.needs) | {name: option}
                    spec = _compact(alone.spec) if _small(changed) else alone.spec
                    other = replace(alone, spec=spec, choices=dict(sorted(changed.items())))
                    found[other.label] = other
    return [other for other in found.values() if not _idle(other.choices)]


def _compact(spec: Spec) -> Spec:
    """The spec for `optimise=size`, which has no kernels for a tower's own basis."""
    return represented(spec, "polynomial") if spec.by_steps else spec


def _small(choices: Mapping[str, str]) -> bool:
    return choices.get(OPTIMISE.name) == "size"


def _idle(choices: Mapping[str, str]) -> list[str]:
    """The choices that `optimise=size` would leave without effect."""
    return [name for name in choices if name not in SMALL_CHOICES] if _small(choices) else []


def _target_names(requested: Iterable[str]) -> tuple[str, ...]:
    names = [name.lower() for name in requested]
    for name in names:
        if name not in TARGETS:
            raise unknown("target", name, TARGETS)
    return tuple(name for name in TARGETS if name in (names or DEFAULT_TARGETS))
