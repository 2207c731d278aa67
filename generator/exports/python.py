"""`export python`: a pip-installable project with a cffi package for each spec."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.resources import files

from ..errors import InputError
from ..library.declarations import Type
from ..library.interface import Generated
from ..library.variant import Variant, options_for
from ..spec.model import BinaryField, Spec
from ..spec.pem import explicit_parameters, oids_of
from ..spec.storage import PACKED, laid_out, layouts_of, storage_of
from .project import Kind, Values, project_name

STAND_IN = "fieldsmith_cryptography"  # the package that stands in for pyca/cryptography
RESULTS = {Type.VOID: "None", Type.INT: "int", Type.SIZE: "int", Type.TEXT: "Any"}


def for_numpy(variant: Variant) -> Variant:
    """Unless a layout is named, picks one in which numpy's integer arrays need no conversion."""
    spec, field = variant.spec, variant.spec.field
    # Wider elements gain nothing: `words` is such a layout already, or none is.
    is_narrow = field.byte_length <= 4 if field.characteristic == 2 else field.degree == 1
    if spec.layout or spec.curve or not is_narrow or PACKED not in layouts_of(spec):
        return variant
    packed = laid_out(spec, PACKED)
    for target in variant.target_names:  # a choice, the user's or a profile's, may rule it out
        offered = options_for(packed, [target])
        for name, option in variant.on(target).choices.items():
            if name not in offered or option not in offered[name].options:
                return variant
    return replace(variant, spec=packed)


def native_values(spec: Spec) -> Values:
    """The fields of `python_arrays.native.Native` that are plain data."""
    field, storage = spec.field, storage_of(spec)
    p, is_mapped, bits = field.characteristic, False, 0
    if isinstance(field, BinaryField):
        modulus, bits = 0 if field.normal or field.tower else field.modulus, field.bits
        is_mapped = bool(spec.representation) or spec.normal != field.normal
        is_mapped = not spec.layout if field.tower else is_mapped
    elif field.tower:
        first, *others = field.tower.steps
        modulus = 0 if others else field.tower.index([*first.tail, 1])
    else:
        modulus = p**field.degree + -field.omega % p
    return {
        "name": field.text,
        "identity": " ".join(field.identity.values()),
        "characteristic": p,
        "degree": field.degree,
        "modulus": modulus,
        "bits": bits,
        "byte_length": field.byte_length,
        "size": storage.bytes,
        "item_size": storage.bits // 8,
        "base_size": storage.base_bits // 8,
        "layout": storage.layout,
        "is_scaled": bool(storage.shift),
        "is_mapped": is_mapped,
    }


def statement_values(spec: Spec) -> Values:
    """The statements, as `python_arrays.kernels.Kernels` takes them."""
    return {
        name: (s.text, [tuple(operand) for operand in (s.result, *s.inputs)], s.reads_result)
        for name, s in spec.kernels.items()
    }


def _spec_values(variant: Variant) -> Values:
    spec, package = variant.spec, f"fieldsmith_{variant.prefix}"
    if package.lower() == STAND_IN:
        raise InputError(f"the export has a package named {STAND_IN}; give another --prefix")
    return {
        "package": package,
        "curve_name": next(filter(str.isidentifier, spec.aliases), variant.prefix),
        "results": RESULTS,
        "oids": oids_of(spec),
        "explicit": explicit_parameters(spec).hex(),
        "native": native_values(spec),
        "statements": statement_values(spec),
    }


class _Python(Kind):
    def files(self, libraries: Sequence[Generated]) -> dict[str, str]:
        """Adds `python_arrays`, which is no template because `fieldsmith.load` runs it too."""
        shared = files("fieldsmith.generator.exports.python_arrays")
        texts = super().files(libraries)
        if not any(library.variant.spec.curve for library in libraries):
            texts = {name: text for name, text in texts.items() if f"/{STAND_IN}/" not in name}
        return texts | {
            f"src/fieldsmith_{library.variant.prefix}/_arrays/{file.name}": file.read_text("utf-8")
            for library in libraries
            for file in sorted(shared.iterdir(), key=lambda file: file.name)
            if file.name.endswith(".py")
        }


KIND = _Python(
    name="python",
    vendor="c/{p}",
    usage="In it, run: pip install .",
    values=lambda variants: {"project": project_name(variants).replace("_", "-")},
    spec_values=_spec_values,
    adapted=for_numpy,
)
