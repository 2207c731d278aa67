"""A variant as plain data: its parameters, the constants derived from them, and its choices."""

from typing import Any

from .algebra import gf2, linear, tau
from .algebra.digits import Expansion
from .spec.model import BinaryField, Curve
from .variant import Variant, options_for


def summarise(variant: Variant) -> dict[str, Any]:
    """Numbers that may be large are hex strings, which every JSON reader keeps exact."""
    spec = variant.spec
    offered = options_for(spec, variant.target_names)
    return {
        "prefix": variant.prefix,
        "aliases": list(spec.aliases),
        "description": spec.description,
        "targets": list(variant.target_names),
        "field": _field(spec.field),
        "curve": spec.curve and _curve(spec.field, spec.curve),
        "choices": {name: choice.options for name, choice in offered.items()},
        "choice_summaries": {name: choice.summary for name, choice in offered.items()},
        "set": variant.settings,
        "tuned": {
            target: variant.on(target).choices
            for target in variant.target_names
            if variant.profile and target in variant.profile.targets
        },
        "warnings": list(spec.warnings),
    }


def _field(field: BinaryField) -> dict[str, Any]:
    return {
        "polynomial": gf2.to_text(field.modulus),
        "degree": field.degree,
        "exponents": gf2.exponents(field.modulus),
        "bytes": field.byte_length,
        "trace_one": gf2.exponents(linear.trace_mask(field.modulus)),
    }


def _curve(field: BinaryField, curve: Curve) -> dict[str, Any]:
    return {
        "a": hex(curve.a),
        "b": hex(curve.b),
        "order": hex(curve.order),
        "order_bits": curve.order.bit_length(),
        "cofactor": hex(curve.cofactor),
        "gx": hex(curve.gx),
        "gy": hex(curve.gy),
        "scalar_bytes": curve.scalar_bytes,
        "koblitz": curve.is_koblitz,
        **(_frobenius(field, curve) if curve.is_koblitz else {}),
    }


def _frobenius(field: BinaryField, curve: Curve) -> dict[str, Any]:
    mu = tau.trace_of(curve.a)
    delta = tau.annihilator(mu, field.degree, curve.order)
    return {
        "mu": mu,
        "delta": [hex(delta.x), hex(delta.y)],
        "t_w": {str(width): Expansion(mu, width, regular=False).root for width in range(2, 9)},
    }
