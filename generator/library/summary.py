"""Describes a variant as plain data: its parameters, derived constants and choices."""

import re
from typing import Any

from ..algebra import gf2, linear, tau
from ..algebra.digits import Expansion
from ..algebra.extension import signed
from ..algebra.normal import periods
from ..spec import storage
from ..spec.binomial import binomial_text, parameters
from ..spec.model import BinaryField, Curve, ExtensionField, OddCurve, Spec
from ..spec.tower import steps_text
from .variant import ChoiceInfo, Variant, options_for


def summarise(variant: Variant) -> dict[str, Any]:
    """Numbers that may be large are hex strings, which every JSON reader keeps exact."""
    spec = variant.spec
    offered = options_for(spec, variant.target_names)
    offered[storage.LAYOUT] = ChoiceInfo(storage.layouts_of(spec), storage.SUMMARY)
    return {
        "prefix": variant.prefix,
        "aliases": list(spec.aliases),
        "description": spec.description,
        "targets": list(variant.target_names),
        "field": _field(spec.field) | _working_basis(spec),
        "curve": spec.curve and _curve(spec.field, spec.curve),
        "choices": {name: choice.options for name, choice in offered.items()},
        "choice_summaries": {name: choice.summary for name, choice in offered.items()},
        "set": variant.settings,
        "kernels": {name: statement.text for name, statement in spec.kernels.items()},
        "tuned": {
            target: variant.on(target).choices
            for target in variant.target_names
            if variant.profile and target in variant.profile.targets
        },
        "warnings": list(spec.warnings),
    }


def _field(field: BinaryField | ExtensionField) -> dict[str, Any]:
    if isinstance(field, ExtensionField):
        own = parameters(field) | {"polynomial": binomial_text(field)}
    else:
        own = _binary(field)
    return own | {"bytes": field.byte_length}


def _binary(field: BinaryField) -> dict[str, Any]:
    if field.tower:
        return {"spec": field.text, "polynomial": steps_text(field.tower), "degree": field.degree}
    shared = {
        "polynomial": gf2.to_text(field.modulus),
        "degree": field.degree,
        "exponents": gf2.exponents(field.modulus),
    }
    if not (basis := field.normal):
        return shared | {"trace_one": gf2.exponents(linear.trace_mask(field.modulus))}
    table = periods(field.degree, basis.type)
    normal = {"basis": "normal", "type": basis.type, "p": table.p, "complexity": table.complexity}
    return normal | shared | {"beta": hex(basis.beta)}


def _working_basis(spec: Spec) -> dict[str, str]:
    if spec.normal:
        return {"computes_in": f"the normal basis of type {spec.normal.type}"}
    if spec.by_steps:
        return {"computes_in": "the tower's own basis"}
    if isinstance(spec.field, BinaryField) and (spec.field.normal or spec.field.tower):
        return {"computes_in": f"the basis of {gf2.to_text(spec.working_modulus)}"}
    return {}


def _curve(field: BinaryField | ExtensionField, curve: Curve) -> dict[str, Any]:
    return {
        "a": hex(field.written(curve.a)),
        "b": hex(field.written(curve.b)),
        "order": hex(curve.order),
        "order_bits": curve.order.bit_length(),
        "cofactor": hex(curve.cofactor),
        "gx": hex(field.written(curve.gx)),
        "gy": hex(field.written(curve.gy)),
        "scalar_bytes": curve.scalar_bytes,
        "koblitz": curve.is_koblitz,
        **(_frobenius(field, curve) if curve.is_koblitz else {}),
        **(_equation(field, curve) if isinstance(field, ExtensionField) else {}),
    }


def _equation(field: ExtensionField, curve: Curve) -> dict[str, Any]:
    assert isinstance(curve, OddCurve)
    if curve.trace is None:
        return {"equation": "y^2 = x^3 + ax + b", "trace": None}
    a, b = (signed(c, field.characteristic) for c in (curve.a, curve.b))
    terms = (f" {a:+}x" if a else "") + (f" {b:+}" if b else "")
    return {"equation": "y^2 = x^3" + re.sub("[+-]", r"\g<0> ", terms), "trace": curve.trace}


def _frobenius(field: BinaryField | ExtensionField, curve: Curve) -> dict[str, Any]:
    mu = tau.trace_of(curve.a)
    delta = tau.annihilator(mu, field.degree, curve.order)
    return {
        "mu": mu,
        "delta": [hex(delta.x), hex(delta.y)],
        "t_w": {str(width): Expansion(mu, width, regular=False).root for width in range(2, 9)},
    }
