"""The reference model: textbook arithmetic in Python, sharing none with the generator."""

from functools import lru_cache

from fieldsmith.generator.spec.model import Curve, ExtensionField, Spec
from fieldsmith.harness.oracle.binary import BinaryField, BinaryGroup, field_of
from fieldsmith.harness.oracle.common import Field, Group, Point
from fieldsmith.harness.oracle.normal import normal_field_of
from fieldsmith.harness.oracle.odd import OddField, OddGroup
from fieldsmith.harness.oracle.towers import BinaryTower, OddTower

__all__ = ["BinaryField", "Field", "Group", "OddField", "Point", "field_of", "group_of", "model_of"]

# Every variant and target of a spec shares one model, whose tables take seconds on a large curve.
MODELS_KEPT = 16
_odd_field_of = lru_cache(MODELS_KEPT)(OddField)
_odd_tower_of = lru_cache(MODELS_KEPT)(OddTower)
_binary_tower_of = lru_cache(MODELS_KEPT)(BinaryTower)


def model_of(spec: Spec) -> BinaryField | OddField:
    if tower := (field := spec.field).tower:
        tails = tuple(step.tail for step in tower.steps)
        if isinstance(field, ExtensionField):
            return _odd_tower_of(tower.p, tails)
        roots = tuple(map(field.of_index, tower.roots))
        return _binary_tower_of(field.modulus, tails, roots, tower.is_dense)
    if isinstance(field, ExtensionField):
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
