"""Choices between methods, as `--set` gives them, and how each is settled for one target."""

from collections.abc import Callable, Hashable, Mapping
from copy import copy
from dataclasses import dataclass
from functools import cache
from operator import call
from typing import TypeVar

from .algebra.gls import is_gls
from .ir.nodes import Shape
from .spec.model import BinaryField, Spec
from .targets.target import Target

AUTO = "auto"
T = TypeVar("T")


@dataclass(frozen=True)
class Site:
    """A spec on a target: all that decides whether an option applies."""

    spec: Spec
    target: Target

    def has(self, op: str) -> bool:
        return self.target.has(op, Shape(self.target.lanes))


Condition = Callable[[Site], bool]


def always(site: Site) -> bool:
    return True


def on_curves(site: Site) -> bool:
    return site.spec.curve is not None


def on_koblitz(site: Site) -> bool:
    return site.spec.curve is not None and site.spec.curve.is_koblitz


def on_general(site: Site) -> bool:
    return on_curves(site) and not on_koblitz(site)


def on_gls(site: Site) -> bool:
    field, curve = site.spec.field, site.spec.curve
    if not (on_general(site) and curve and isinstance(field, BinaryField)):
        return False
    return is_gls(field.modulus, curve.a, curve.b)


@dataclass(frozen=True, eq=False)
class Choice:
    """A named decision. Each option has a condition that says where it applies."""

    name: str
    summary: str
    options: Mapping[str, Condition]
    default: Callable[[Site], str] = lambda site: AUTO
    needs: tuple[tuple[str, str], ...] = ()  # settings under which this choice has an effect
    tunable: bool = True  # False if it affects more than speed

    def options_at(self, site: Site) -> list[str]:
        return [option for option, applies in self.options.items() if applies(site)]


OPTIMISE = Choice(
    "optimise",
    "`size` gives loops, one ladder for every scalar, and no large table",
    {"speed": always, "size": always},
    lambda site: "speed",
    tunable=False,
)


class Once:
    """Memoises calls, so that the targets of one library share their results."""

    def __init__(self) -> None:
        self._call = cache(call)

    def __call__(self, make: Callable[..., T], *args: Hashable) -> T:
        made: T = self._call(make, *args)
        return made


class Decisions:
    """Settles choices for one target. A request that does not apply there gets the default."""

    def __init__(self, site: Site, requested: Mapping[str, str], once: Once | None = None) -> None:
        self.site, self.requested, self.once = site, requested, once or Once()
        self.made: dict[str, str] = {}

    def at(self, site: Site) -> "Decisions":
        """A view for another site, which records its decisions in the same `made`."""
        other = copy(self)
        other.site = site
        return other

    def __getitem__(self, choice: Choice) -> str:
        option = self.requested.get(choice.name)
        if option is None or option not in choice.options_at(self.site):
            option = choice.default(self.site)
        if option != AUTO:
            self.made[choice.name] = option
        return option

    def cheapest(self, choice: Choice, use: str, cost: Callable[[str], float]) -> str:
        """The option in force for one use; `auto` becomes the option of least cost."""
        option = self[choice]
        if option == AUTO:
            option = min((o for o in choice.options_at(self.site) if o != AUTO), key=cost)
            self.made[f"{choice.name} ({use})"] = option
        return option
