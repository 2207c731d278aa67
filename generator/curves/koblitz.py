"""Assembles the point operations of a Koblitz curve."""

from ..choices import Choice, on_curves
from ..fields.batch import Batches
from ..fields.binary.elements import Elements
from ..ir.nodes import Function
from .context import Context
from .encoding import Encoding
from .fixed_base import BASE_TABLE, FixedBase
from .fold import Fold
from .group import INTERLEAVE, LAZY
from .horner import WINDOW, Horner
from .multiples import ALPHA, Multiples
from .naf import COORDINATES, NAF_WINDOW, Naf
from .regular import Regular

VARTIME = Choice(
    "vartime",
    "the loop for public scalars: the constant-time one, a NAF, or a NAF on tau and its inverse",
    dict.fromkeys(("regular", "naf", "two-sided"), on_curves),
    lambda site: "regular" if site.target.lanes > 1 else "naf",
)
THREADS = Choice(
    "threads",
    "whether the output has the two-thread kP, which needs pthreads",
    dict.fromkeys(("off", "on"), on_curves),
    lambda site: "off",
    tunable=False,
)
CURVE_CHOICES = (
    *(LAZY, WINDOW, INTERLEAVE, ALPHA, BASE_TABLE),
    *(VARTIME, NAF_WINDOW, COORDINATES, THREADS),
)


class Koblitz:
    def __init__(self, context: Context, elements: Elements, batches: Batches) -> None:
        self.context, self.batches = context, batches
        self.encoding, self.horner = Encoding(context, elements, batches), Horner(context)
        self.multiples = {group: Multiples(group) for group in (context.narrow, context.wide)}
        self.fold = Fold(context)
        self.regular = Regular(context, self.horner, self.multiples[context.wide], self.fold)

    def entries(self) -> dict[str, Function]:
        context, regular, loop = self.context, self.regular, self.context.decisions[VARTIME]
        nafs: dict[tuple[str, int], Naf] = {}

        def naf(system: str, sides: int) -> Naf:
            made = Naf(regular, self.multiples[context.narrow], self.batches, system, sides)
            return nafs.setdefault((system, sides), made)

        sides = {"naf": 1, "two-sided": 2}.get(loop)
        public = naf(context.decisions[COORDINATES], sides) if sides else regular
        entries = {
            "point_from_bytes": self.encoding.from_bytes,
            "point_to_bytes": self.encoding.to_bytes,
            "point_to_bytes_batch": self.encoding.to_bytes_batch,
            "point_add": context.narrow.add,
            "point_mul": regular.mul(""),
            "point_mul_vartime": public.mul(""),
            "point_mul_base": FixedBase(context, self.horner, self.fold).mul_base,
            "point_mul_add_vartime": public.mul("add"),
            "point_mul_batch": regular.mul_batch,
        }
        if context.decisions[THREADS] == "on":
            # Halves cannot start again together, so they keep to formulas that have no exceptions.
            entries["point_mul_half_vartime"] = naf("complete", 2).half
        return entries

    def parts(self) -> dict[str, Function]:
        """The steps of the constant-time kP."""
        regular = self.regular
        return {
            "recoding": self.horner.recoder.digits(regular.steps * regular.lanes),
            "table": regular.tables,
            "loop": regular.segments(""),
            "fold": regular.fold,
        }
