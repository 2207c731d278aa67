"""Gathers the candidate polynomials of one degree, with a row of costs for each.

Every candidate gets a count of gates. Slower figures go only to a shortlist, and the slowest only
to the leaders.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any

from ..algebra import gf2
from ..hardware.circuits import AREA, DEPTH, MAPS, root_of_z, shared_costs, unshared_costs
from ..spec.catalogue import find_named, named_specs
from ..spec.model import is_koblitz
from .search import Each, Found, in_turn, search
from .software import WHOLE, Kernels
from .whole import whole_kp

Row = dict[str, Any]
LEADERS = 10  # candidates that get every cost, unless `top` gives another number
MOST_LEADERS = 100
SHORTLIST = 3  # candidates priced for each leader
RIVALS = 2  # leaders of another workload whose kP is set against the standard curve's
SEARCHED = 12  # candidates sought for each leader; square-root-friendly ones are too rare for that
HARDWARE = AREA, DEPTH  # workloads that rank by gates, where the others rank by cycles
GATES = {"tau": "square_xors", "tau-inverse": "sqrt_xors", "halving": "sqrt_xors"}


@dataclass(frozen=True)
class Question:
    """What the user asks of `explore`."""

    degree: int
    targets: tuple[str, ...]  # the first one ranks
    workload: str = "mul"
    friendly: bool = False
    top: int = LEADERS
    given: tuple[int, ...] = ()
    pinned: tuple[str, ...] = ("given",)  # tags whose rows are listed whatever their rank
    sharing: str = DEPTH

    @property
    def leaders(self) -> int:
        return min(self.top or LEADERS, MOST_LEADERS)

    @property
    def curve(self) -> str | None:
        """The name of this degree's standard Koblitz curve, whose kP the model prices."""
        here = (d for d in named_specs() if gf2.degree(d.modulus) == self.degree)
        koblitz = (d for d in here if d.curve and is_koblitz(d.curve.a, d.curve.b))
        return next((d.aliases[0] for d in koblitz), None)


def survey(q: Question, each: Each = in_turn) -> tuple[Found, list[Row]]:
    """The search's result, and the rows: priced ones by their cost, then the rest by gates."""
    found = _found(q, each)
    family, standard = found.trinomials + found.pentanomials, _standard(q)
    tags = {"standard": [standard], "lowest": found.pentanomials[:1], "given": q.given}
    tagged, members, curve = [*chain(*tags.values())], set(family), q.curve
    rows: dict[int, Row] = {
        f: {
            "exponents": gf2.exponents(f),
            "spec": gf2.to_text(f),
            "curve_spec": curve + _setting(f) if curve and f != standard else curve,
            "tags": [tag for tag in tags if f in tags[tag]],
            "found": f in members,
        }
        for f in family + tagged
    }

    def extend(what: str, work: Callable[[int], Row], some: Iterable[int]) -> None:
        distinct = list(dict.fromkeys(some))
        for f, costs in zip(distinct, each(what, work, distinct), strict=True):
            if "software" in rows[f] and "software" in costs:
                costs["software"] = rows[f]["software"] | costs["software"]
            rows[f] |= costs

    def gates(f: int) -> tuple[int, ...]:
        if q.workload in HARDWARE:
            return *hardware_cost(rows[f], q.workload), f
        return rows[f][GATES.get(q.workload, "reduce_xors")], f

    def price(f: int) -> tuple[float, ...]:
        if q.workload in HARDWARE:
            return gates(f)
        kernels = rows[f]["software"][q.targets[0]].values()
        return rows[f]["cycles"], round(sum(kernel["cycles"] for kernel in kernels), 1)

    extend("counting gates", unshared_costs, rows)
    # No cheap figure predicts the price well, so three of them take turns to nominate.
    nominees = zip(family, sorted(family, key=gates), sorted(family, key=_shifts), strict=True)
    builds = q.workload == WHOLE and curve  # a whole curve for each, so fewer are priced
    length = max(SHORTLIST, q.leaders) if builds else SHORTLIST * q.leaders
    shortlist = list(dict.fromkeys(chain(*nominees)))[:length]
    extend("pricing", partial(_priced, q), shortlist + tagged)
    ranked = sorted((f for f in rows if "cycles" in rows[f]), key=price)
    ranked += sorted((f for f in rows if "cycles" not in rows[f]), key=gates)
    leaders = [f for f in ranked if f in members][: q.leaders]
    extend("sharing gates", partial(_detailed, q), leaders + tagged)
    if q.workload in HARDWARE:
        for row in rows.values():
            row[AREA], row[DEPTH] = hardware_cost(row)
    elif curve and not builds:
        rivals = [f for f in leaders if f != standard][:RIVALS]
        extend("pricing kP", partial(_kp, curve, q.targets[0]), [standard, *rivals, *q.given])
    return found, [rows[f] for f in ranked]


def hardware_cost(row: Row, first: str = AREA) -> tuple[int, int]:
    """The XORs of a square, a root and a reduction, and their depths, each added up."""
    keys = [f"{name}_shared" if f"{name}_shared_xors" in row else name for name in MAPS]
    area, depth = (sum(row[f"{key}_{cost}"] for key in keys) for cost in ("xors", "depth"))
    return (area, depth) if first == AREA else (depth, area)


def _found(q: Question, each: Each) -> Found:
    wanted = q.leaders * (SHORTLIST if q.friendly else SEARCHED)
    found = search(q.degree, q.friendly, q.top and max(q.top, wanted), each)
    needs_roots = GATES.get(q.workload) == "sqrt_xors" or q.workload in HARDWARE
    if q.friendly or not (found.bound and needs_roots):
        return found
    # The cheapest roots may lie far beyond the bound.
    friendly = search(q.degree, True, q.leaders)
    if not (beyond := sorted({*friendly.pentanomials} - {*found.pentanomials})):
        return found
    both = found.pentanomials + beyond
    return replace(found, pentanomials=both, friendly_bound=friendly.bound or q.degree - 2)


def _standard(q: Question) -> int:
    """The named curve's polynomial, or else the lowest of the sparsest, as tables list it."""
    if q.curve and (named := find_named(q.curve)):
        return named.modulus
    found = search(q.degree, enough=1)
    return (found.trinomials + found.pentanomials)[0]


def _setting(f: int) -> str:
    return f" --set representation={','.join(map(str, gf2.exponents(f)))}"


def _shifts(f: int) -> tuple[int, int]:
    """Terms that are whole words apart share their shifts."""
    return len({e % 64 for e in gf2.exponents(f)}), f


def _priced(q: Question, f: int) -> Row:
    kernels = Kernels(f, q.targets[0])
    if q.workload == WHOLE and (curve := q.curve):
        workload = whole_kp(curve, q.targets[0], f)
        workload["kp_cycles"] = workload["cycles"]
    elif q.workload in HARDWARE:
        workload = kernels.workload("mul") | shared_costs(f, q.sharing)
    else:
        workload = kernels.workload(q.workload)
    return workload | {"software": {q.targets[0]: kernels.costs()}}


def _kp(curve: str, target: str, f: int) -> Row:
    return {"kp_cycles": whole_kp(curve, target, f)["cycles"]}


def _detailed(q: Question, f: int) -> Row:
    software = {target: Kernels(f, target).costs() for target in q.targets[1:]}
    shared = {} if q.workload in HARDWARE else shared_costs(f, q.sharing)  # else in `_priced`
    return shared | {"sqrt_z": gf2.exponents(root_of_z(f)), "software": software}
