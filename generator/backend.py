"""Everything that one target contributes: the public operations, and the claims to check."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from .choices import Choice, Decisions, Site, on_curves
from .curves.context import Context
from .curves.encoding import Encoding
from .curves.group import LAZY
from .curves.multiples import Multiples
from .curves.naf import NAF_WINDOW, Naf
from .curves.regular import BASE_TABLE, WINDOW, Regular
from .fields.batch import Batches
from .fields.binary.elements import Elements
from .fields.binary.field import MULTISQUARE, BinaryField
from .fields.binary.matrices import WINDOW as TABLE_WINDOW
from .fields.binary.multiply import MULTIPLY, formulas_of
from .fields.binary.reduce import REDUCE
from .fields.binary.square import SQUARE
from .fields.layout import Layout
from .formulas import Formula
from .ir import linearity
from .ir.nodes import Function, reachable
from .targets.emit import Emitter

VARTIME = Choice(
    "vartime",
    "the loop for public scalars",
    {"regular": on_curves, "naf": on_curves},
    lambda site: "regular" if site.target.lanes > 1 else "naf",
)

CHOICES = {
    choice.name: choice
    for choice in (
        *(MULTIPLY, REDUCE, SQUARE, MULTISQUARE),
        *(LAZY, WINDOW, BASE_TABLE, VARTIME, NAF_WINDOW),
    )
}

# What a field routine of each name computes.
MEANINGS = {name: name for name in ("mul", "mul2", "sqr", "sqrt", "solve")} | dict.fromkeys(
    ("squares", "frobenius_matrix", "frobenius_vartime"), "frobenius"
)
PRODUCTS: dict[str, list[tuple[int, ...]]] = {"mul": [(0, 1)], "mul2": [(0, 1), (2, 3)]}


@dataclass(frozen=True)
class Claim:
    """A compiled kernel and what it should compute, for the harness to check on a basis."""

    function: Function
    symbol: str
    meaning: str
    lanes: int
    words: int
    power: int = 0

    @property
    def window(self) -> int:
        """The bits that index a table at once, where the kernel is no linear circuit."""
        return TABLE_WINDOW * self.function.vartime

    def prove(self) -> None:
        linearity.prove(self.function, self.words, self.lanes, PRODUCTS.get(self.meaning, [(0,)]))


class Backend:
    def __init__(self, site: Site, choices: Mapping[str, str], prefix: str) -> None:
        self.target, self.emitter = site.target, Emitter(site.target, prefix)
        self._decisions = decisions = Decisions(site, choices)
        lanes = Layout(site.target, wide=True)
        narrow = wide = BinaryField(decisions, lanes, lanes)
        if lanes.lanes > 1:
            narrow = BinaryField(decisions, Layout(site.target, wide=False), lanes)
        self._fields = list(dict.fromkeys((narrow, wide)))
        self._context = Context(decisions, narrow, wide) if site.spec.curve else None
        elements, batches = Elements(narrow), Batches(narrow, wide)
        self.entries = {
            "fe_from_bytes": elements.from_bytes,
            "fe_to_bytes": elements.to_bytes,
            "fe_add": narrow.add,
            "fe_mul": narrow.mul,
            "fe_mul_add": narrow.mul_add,
            "fe_sqr": narrow.sqr,
            "fe_inv": narrow.inverse(),
            "fe_inv_vartime": narrow.inverse(public=True),
            "fe_sqrt": narrow.sqrt,
            "fe_trace": elements.trace,
            "fe_solve_quadratic": elements.solve_quadratic,
            "fe_mul_batch": batches.mul,
            "fe_inv_batch": batches.inv,
        }
        if self._context:
            self.entries |= _point_entries(
                self._context, Encoding(self._context, elements, batches)
            )
        self.functions = reachable(list(self.entries.values()))

    @property
    def decisions(self) -> dict[str, str]:
        return dict(sorted(self._decisions.made.items()))

    @property
    def formulas(self) -> list[Formula]:
        groups = (self._context.narrow, self._context.wide) if self._context else ()
        products = (law for field in self._fields for law in formulas_of(field.multiplier))
        return list(
            dict.fromkeys([*products, *(law for group in groups for law in group.formulas)])
        )

    @cached_property
    def exported(self) -> list[Function]:
        """What the dispatcher or the harness calls; the rest is static."""
        return list(dict.fromkeys([*self.entries.values(), *(c.function for c in self.claims)]))

    @cached_property
    def claims(self) -> list[Claim]:
        return [
            Claim(function, self.emitter.symbol(function), MEANINGS[name], f.lanes, f.words, *keys)
            for f in self._fields
            for (name, *keys), function in f.built.items()
            if name in MEANINGS and function in self.functions
        ]


def _point_entries(context: Context, encoding: Encoding) -> dict[str, Function]:
    regular = Regular(context)
    multiples = regular.multiples if context.wide is context.narrow else Multiples(context.narrow)
    by_naf = context.decisions[VARTIME] == "naf"
    return {
        "point_from_bytes": encoding.from_bytes,
        "point_to_bytes": encoding.to_bytes,
        "point_to_bytes_batch": encoding.to_bytes_batch,
        "point_add": context.narrow.add,
        "point_mul": regular.mul(""),
        "point_mul_vartime": Naf(context, multiples).mul if by_naf else regular.mul(""),
        "point_mul_base": regular.mul_base,
        "point_mul_add_vartime": regular.mul("add"),
        "point_mul_batch": regular.mul_batch,
    }
