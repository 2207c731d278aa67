"""One target's part of a library: its functions, and the claims for the harness to check."""

from dataclasses import dataclass
from functools import cached_property

from ..choices import Decisions
from ..families import choices_of, family_of
from ..formulas import Formula
from ..ir.nodes import Buffer, Function, reachable
from ..passes import fit
from ..printers.assembly.inline import AssemblyEmitter
from ..printers.c import Emitter, Listing
from ..protocols.keys import Keys
from .claims import Claim, claims_of


@dataclass(frozen=True)
class Part:
    """A constant-time function to time alone. Its parameters are buffers of these byte sizes."""

    name: str
    symbol: str
    buffers: tuple[int, ...]
    clmuls: int  # instructions, where it is straight-line code


class Backend:
    def __init__(self, decisions: Decisions, prefix: str) -> None:
        self.target = target = decisions.site.target
        self.emitter, self._decisions = Emitter(target, prefix), decisions
        self._kernels = kernels = family_of(decisions.site.spec).assemble(decisions)
        elements, arrays, self._points = kernels.elements, kernels.arrays, kernels.points
        narrow, wide, self._fields = arrays.narrow, arrays.wide, kernels.linear
        self.lanes, self.words = wide.lanes, narrow.words
        self.point_words = self._points.narrow.words if self._points else 0
        singles = {
            "fe_from_bytes": elements.from_bytes,
            "fe_to_bytes": elements.to_bytes,
            "fe_add": narrow.add,
            "fe_mul": narrow.mul,
            "fe_mul_add": narrow.mul_add,
            "fe_sqr": narrow.sqr,
            "fe_inv": narrow.inverse(),
            "fe_inv_vartime": narrow.inverse(public=True),
            **elements.entries(),
        }
        self.entries = arrays.entries(singles)
        self._parts = {"product": narrow.mul, "inversion": narrow.inverse()}
        self._watched: list[Function] = []  # by the constant-time check
        if self._points:
            self.entries |= self._points.entries()
            x_of = self._points.encoding.x_to_bytes
            keys = Keys(self._points.context, self.entries | singles, x_of)
            self.entries |= keys.entries()
            self._watched = [keys.disclose]
            self._parts |= self._points.parts()
        called = reachable([*self.entries.values(), narrow.mul])
        if wide is not narrow and (in_lanes := wide.built.get(("mul",))) in called:
            self._parts[f"product of {wide.lanes}"] = in_lanes
        self.functions = [decisions.once(fit, f, target.serving(f)) for f in called]
        self.extras = target.extras_for(self.functions)
        if target.assembly:
            self.emitter = AssemblyEmitter(target, prefix, self._fields)

    @property
    def decisions(self) -> dict[str, str]:
        """The choices made, less those that shared code asked for and this family lacks."""
        offered, made = choices_of(self._decisions.site.spec), sorted(self._decisions.made.items())
        return {use: option for use, option in made if use.split()[0] in offered}

    @property
    def formulas(self) -> list[Formula]:
        groups = (self._points.narrow, self._points.wide) if self._points else ()
        laws = (law for group in groups for law in group.formulas)
        return list(dict.fromkeys([*self._kernels.formulas(), *laws]))

    @cached_property
    def exported(self) -> list[Function]:
        """The functions that the dispatcher or the harness calls; the rest are static."""
        claimed = (claim.function for claim in self.claims)
        called = *self.entries.values(), *self._parts.values(), *self._watched, *claimed
        return list(dict.fromkeys(called))

    @cached_property
    def listing(self) -> Listing:
        return self.emitter.listing(self.functions, self.exported)

    @property
    def parts(self) -> list[Part]:
        return [
            Part(
                name,
                self.emitter.symbol(function),
                tuple(p.byte_length for p in function.params if isinstance(p, Buffer)),
                sum(node.op == "clmul" for node in function.body),
            )
            for name, function in self._parts.items()
        ]

    @cached_property
    def claims(self) -> list[Claim]:
        return list(claims_of(self._fields, self.functions, self.emitter.symbol))
