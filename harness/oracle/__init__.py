"""Textbook arithmetic on Python integers. It shares no code with the generator."""

from fieldsmith.generator.spec.model import ExtensionField, Spec
from fieldsmith.harness.oracle.binary import BinaryField, BinaryGroup, field_of
from fieldsmith.harness.oracle.common import Field, Group, Point
from fieldsmith.harness.oracle.normal import normal_field_of
from fieldsmith.harness.oracle.odd import OddField, OddGroup

__all__ = ["BinaryField", "Field", "Group", "OddField", "Point", "field_of", "group_of", "model_of"]


def model_of(spec: Spec) -> BinaryField | OddField:
    if isinstance(field := spec.field, ExtensionField):
        return OddField(field.characteristic, field.degree, field.omega)
    if field.normal or spec.normal:
        return normal_field_of(field.modulus, field.normal, spec.normal)
    return field_of(field.modulus)


def group_of(spec: Spec) -> Group:
    assert spec.curve
    f = model_of(spec)
    return OddGroup(f, spec.curve) if isinstance(f, OddField) else BinaryGroup(f, spec.curve)
