"""Builds the public array functions of a back end, choosing a form for each loop."""

from functools import cached_property
from typing import Any

from ..choices import OPTIMISE, Decisions
from ..fields.binary.field import BinaryField
from ..fields.extension.field import ExtensionField
from ..fields.field import Field
from ..fields.layout import Layout
from ..ir.builder import Builder
from ..ir.nodes import Function
from ..passes import finish
from ..spec.statement import Statement, parse_statement
from ..spec.storage import PACKED, REFLECTED, WORDS, Storage, storage_of
from .codec import BinaryCodec, Codec, OddCodec, TowerCodec
from .coefficients import CoefficientForm
from .elements import ElementForm
from .form import Form
from .horner import Horner
from .inversion import Inversion
from .loops import Loop
from .matrix import Matrix
from .plan import planned
from .planes import PlaneForm
from .polynomials import PolyForm
from .registers import RegisterForm
from .sliced import sliced_form

STANDARD = {
    "add_batch": "r[i] = a[i] + b[i]",
    "sub_batch": "r[i] = a[i] - b[i]",
    "mul_batch": "r[i] = a[i] * b[i]",
    "scale_batch": "r[i] = a[i] * c",
    "axpy_batch": "r[i] += a[i] * c",
    "dot": "r = sum(a[i] * b[i])",
}
# The most IR operations to inline, for one product and for a statement. Longer ones use calls.
LONGEST_PRODUCT, LONGEST_STATEMENT = 800, 5000
STACK_WORDS = {True: 2048, False: 1280}  # for batch inversion, by whether it is in registers


class Arrays:
    def __init__(self, decisions: Decisions, narrow: Field, wide: Field) -> None:
        self.spec, self.narrow, self.wide = decisions.site.spec, narrow, wide
        self.is_compact = decisions[OPTIMISE] == "size"
        self.storage = storage_of(self.spec)
        self.codec = self.lenient = self._codec(self.storage)
        if isinstance(narrow, BinaryField) and self.spec.field.tower and self.spec.layout:
            self.codec = self.lenient = TowerCodec(narrow, self.storage)
        if isinstance(self.codec, OddCodec) and self.codec.may_be_unreduced:
            self.lenient = OddCodec(self.codec.field, self.storage, lenient=True)
        # Two lanes save less than moving in and out of them through memory costs.
        self.by_calls = ElementForm(self.lenient, wide if wide.lanes > 2 else narrow)

    def entries(self, singles: dict[str, Function]) -> dict[str, Function]:
        """The public functions by name. `singles`, on one element, are wrapped for the layout."""
        entries = {name: self.codec.wrapped(function) for name, function in singles.items()}
        entries["fe_add"] = self.codec.add
        if alone := self._alone:
            entries |= {f"fe_{op}": _single(alone, op) for op in ("add", "mul", "sqr", "mul_add")}
            self.codec.add, self.codec.mul = entries["fe_add"], entries["fe_mul"]
        for name, text in STANDARD.items():
            is_add = name == "sub_batch" and self.spec.field.characteristic == 2
            entries[f"fe_{name}"] = (
                entries["fe_add_batch"]
                if is_add
                else self._loop(f"fe_{name}", parse_statement(text))
            )
        form = self._form(1)
        shared = form is self.by_calls and self.lenient.is_plain
        inversion = self.inversion if shared else self._inversion("stored_{}_batch", form)
        entries["fe_horner"], entries["fe_inv_batch"] = Horner(form).horner, inversion.inv
        entries["fe_matrix_batch"] = Matrix(form).matrix
        return entries | {name: self._loop(name, s) for name, s in self.spec.kernels.items()}

    @cached_property
    def inversion(self) -> Inversion:
        """Batch inversion of elements in the field's own layout, which curves use."""
        own = self._codec(Storage(WORDS, 64, self.narrow.words, self.storage.base_bits))
        own.pattern = "own_{}"
        # Its products wait for one another, so even two lanes gain.
        form = ElementForm(self.lenient if self.lenient.is_plain else own, self.wide)
        return self._inversion("gf_{}_batch", form)

    def _inversion(self, pattern: str, form: Form[Any]) -> Inversion:
        words = 0 if self.is_compact else STACK_WORDS[isinstance(form, RegisterForm)]
        return Inversion(pattern, form, words)

    def _loop(self, name: str, statement: Statement) -> Function:
        loop = Loop(name, statement, self._form(planned(statement.term).product_count))
        return loop.sum if statement.is_sum else loop.map

    def _form(self, products: int) -> Form[Any]:
        form = self._in_registers
        return form if form and products * form.nodes <= LONGEST_STATEMENT else self.by_calls

    def _codec(self, storage: Storage) -> Codec:
        if isinstance(self.narrow, ExtensionField):
            return OddCodec(self.narrow, storage)
        assert isinstance(self.narrow, BinaryField)
        return BinaryCodec(self.narrow, storage, self.narrow.basis)

    @cached_property
    def _in_registers(self) -> RegisterForm | None:
        """The form that keeps elements in registers, if this field and target have one.

        Its code is long and a curve's users seldom need it, so a curve gets it only when the spec
        has a layout or kernels.
        """
        spec, narrow, wide, target = self.spec, self.narrow, self.wide, self.codec.target
        form: RegisterForm | None
        if self.is_compact or target.assembly or (spec.curve and not (spec.layout or spec.kernels)):
            return None
        if isinstance(self.lenient, OddCodec) and isinstance(wide, ExtensionField):
            if wide.degree**2 > LONGEST_PRODUCT:
                return None
            form = CoefficientForm(self.lenient, wide)
        elif spec.normal or not (isinstance(narrow, BinaryField) and isinstance(wide, BinaryField)):
            return None
        elif isinstance(self.codec, TowerCodec):
            return sliced_form(self.codec)
        elif spec.by_steps:
            return None
        elif self.storage.layout == PACKED and self.storage.bits <= 16:
            form = PlaneForm(self.codec, narrow.residues.modulus)
        elif narrow.words > 2 or not self._has_own_products:
            form = self._alone
        elif narrow.words == 1 or target.lanes == 1:
            form = PolyForm(self.codec, wide.layout, wide)
        else:
            form = PolyForm(self.codec, Layout(target, target.lanes // 2, 2), narrow)
        return form if form and form.nodes <= LONGEST_PRODUCT else None

    @property
    def _has_own_products(self) -> bool:
        return self.storage.layout != REFLECTED or self.spec.field.degree in (64, 128)

    @cached_property
    def _alone(self) -> PolyForm | None:
        """A form for single elements, where converting one would cost more than its product."""
        is_changed = self.storage.layout == REFLECTED or self.storage.shift
        if isinstance(self.narrow, BinaryField) and is_changed and self._has_own_products:
            return (
                None if self.is_compact else PolyForm(self.codec, self.narrow.layout, self.narrow)
            )
        return None


def _single(form: PolyForm, op: str) -> Function:
    b = Builder(f"stored_{op}")
    r, names = form.codec.output(b), {"sqr": "a", "mul_add": "abc"}.get(op, "ab")
    x = [form.load(b, form.codec.input(b, name)) for name in names]
    if op == "add":
        result = form.combine([], x)
    else:
        result = form.combine([(x[0], x[0] if op == "sqr" else x[1])], x[2:])
    form.store(b, r, result)
    docs = {"add": "r = a + b.", "mul": "r = a*b.", "sqr": "r = a^2.", "mul_add": "r = a*b + c."}
    return finish(b, docs[op])
