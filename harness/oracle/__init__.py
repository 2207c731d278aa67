"""Textbook arithmetic on Python integers. It shares no code with the generator."""

from functools import lru_cache

from fieldsmith.generator.spec.model import Curve, ExtensionField, Spec
from fieldsmith.harness.oracle.binary import BinaryField, BinaryGroup, field_of
from fieldsmith.harness.oracle.common import Field, Group, Point
from fieldsmith.harness.oracle.normal import normal_field_of
from fieldsmith.harness.oracle.odd import OddField, OddGroup

__all__ = ["BinaryField", "Field", "Group", "OddField", "Point", "field_of", "group_of", "model_of"]

# Every variant and target of a spec shares one model, whose tables take seconds on a large curve.
MODELS_KEPT = 16
_odd_field_of = lru_cache(MODELS_KEPT)(OddField)


def model_of(spec: Spec) -> BinaryField | OddField:
    if isinstance(field := spec.field, ExtensionField):
        return _odd_field_of(field.characteristic, field.degree, field.omega)
    if field.normal or spec.normal:
        return normal_field_of(field.modulus, field.normal, spec.normal)
    return field_of(field.modulus)


def group_of(spec: Spec) -> Group:
    assert spec.curve
    return _group_on(model_of(spec), spec.curve)


@lru_cache(MODELS_KEPT)
def _group_on(f: Field, curve: Curve) -> Group:
    return OddGroup(f, curve) if isinstance(f, OddField) else BinaryGroup(f, curve)
