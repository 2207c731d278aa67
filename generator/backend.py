"""Everything that one target contributes: the public operations, and the claims to check."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from .assembly.inline import AssemblyEmitter
from .choices import Decisions, Site
from .families import family_of
from .fields.binary.matrices import WINDOW as TABLE_WINDOW
from .fields.normal.field import NormalField
from .formulas import Formula
from .ir import linearity
from .ir.nodes import Buffer, Function, reachable
from .protocols.keys import Keys
from .targets.emit import Emitter

# What a field routine of each name computes.
MEANINGS = {
    **{name: name for name in ("mul", "mul2", "sqr", "sqrt", "solve")},
    **dict.fromkeys(("squares", "rotate", "frobenius_matrix", "frobenius_vartime"), "frobenius"),
    **{"solve_vartime": "solve", "times": "scale", "direct": "mul"},
}
PRODUCTS: dict[str, list[tuple[int, ...]]] = {"mul": [(0, 1)], "mul2": [(0, 1), (2, 3)]}


@dataclass(frozen=True)
class Claim:
    """A compiled kernel and what it should compute, for the harness to check on a basis."""

    function: Function
    symbol: str
    meaning: str
    lanes: int
    words: int
    power: int = 0  # of a Frobenius map; for "scale", the factor
    normal: bool = False  # whether its words are in the spec's normal basis

    @property
    def window(self) -> int:
        """The bits that index a table at once, where the kernel is no linear circuit."""
        return TABLE_WINDOW * self.function.vartime

    def prove(self) -> None:
        linearity.prove(self.function, self.words, self.lanes, PRODUCTS.get(self.meaning, [(0,)]))


@dataclass(frozen=True)
class Part:
    """A constant-time piece to time on its own. It takes buffers alone, of these sizes in bytes."""

    name: str
    symbol: str
    buffers: tuple[int, ...]
    clmuls: int  # instructions, where it is straight-line code


class Backend:
    def __init__(self, site: Site, choices: Mapping[str, str], prefix: str) -> None:
        self.target, self.emitter = site.target, Emitter(site.target, prefix)
        self._decisions = Decisions(site, choices)
        self._kernels = kernels = family_of(site.spec).assemble(self._decisions)
        elements, batches, self._points = kernels.elements, kernels.batches, kernels.points
        narrow, wide, self._fields = batches.narrow, batches.wide, kernels.linear
        self.lanes, self.words = wide.lanes, narrow.words
        self.point_words = self._points.narrow.words if self._points else 0
        self.entries = {
            "fe_from_bytes": elements.from_bytes,
            "fe_to_bytes": elements.to_bytes,
            "fe_add": narrow.add,
            "fe_mul": narrow.mul,
            "fe_mul_add": narrow.mul_add,
            "fe_sqr": narrow.sqr,
            "fe_inv": narrow.inverse(),
            "fe_inv_vartime": narrow.inverse(public=True),
            **elements.entries(),
            "fe_mul_batch": batches.mul,
            "fe_inv_batch": batches.inv,
        }
        self._parts = {"product": narrow.mul, "inversion": narrow.inverse()}
        if wide is not narrow:
            self._parts[f"product of {wide.lanes}"] = wide.mul
        if self._points:
            self.entries |= self._points.entries()
            x_of = self._points.encoding.x_to_bytes
            self.entries |= Keys(self._points.context, dict(self.entries), x_of).entries()
            self._parts |= self._points.parts()
        self.functions = reachable(list(self.entries.values()))
        if site.target.assembly:
            self.emitter = AssemblyEmitter(site.target, prefix, self._fields)

    @property
    def decisions(self) -> dict[str, str]:
        return dict(sorted(self._decisions.made.items()))

    @property
    def formulas(self) -> list[Formula]:
        groups = (self._points.narrow, self._points.wide) if self._points else ()
        laws = (law for group in groups for law in group.formulas)
        return list(dict.fromkeys([*self._kernels.formulas(), *laws]))

    @cached_property
    def exported(self) -> list[Function]:
        """What the dispatcher or the harness calls; the rest is static."""
        claimed = (claim.function for claim in self.claims)
        return list(dict.fromkeys([*self.entries.values(), *self._parts.values(), *claimed]))

    @property
    def parts(self) -> list[Part]:
        return [
            Part(
                name,
                self.emitter.symbol(function),
                tuple(p.size * p.bits // 8 for p in function.params if isinstance(p, Buffer)),
                sum(node.op == "clmul" for node in function.body),
            )
            for name, function in self._parts.items()
        ]

    @cached_property
    def claims(self) -> list[Claim]:
        found = []
        for field in self._fields:
            for (name, *keys), function in field.built.items():
                if name in MEANINGS and function in self.functions:
                    about = self.emitter.symbol(function), MEANINGS[name], field.lanes, field.words
                    power, normal = keys[0] if keys else 0, isinstance(field, NormalField)
                    found.append(Claim(function, *about, power, normal))
        return found
