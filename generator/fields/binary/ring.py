"""Kernels for GF(2^m) in a redundant representation: a ring whose modulus is quick to reduce by.

`algebra/rings.py` has the mathematics.
"""

from dataclasses import replace
from functools import cached_property
from typing import Any

from ...algebra import gf2, linear
from ...algebra.rings import Embedding, embedding, ring_for
from ...choices import AUTO, Choice, Site, on_curves, on_gls
from ...ir.builder import Builder
from ...ir.elements import Element
from ...passes.routine import routine
from ..layout import Layout
from .field import BinaryField


def is_quick_to_map(degree: int) -> bool:
    """Whether the maps of a ring take seconds to find, and not minutes."""
    return degree % 8 > 0 or degree <= 400


def has_ring(site: Site) -> bool:
    if site.spec.by_steps or on_gls(site):
        return False
    return on_curves(site) and site.target.lanes > 1 and bool(ring_for(site.spec.field.degree))


RING = Choice(
    "ring",
    "whether the loops on lanes compute modulo a sparse multiple of an irreducible polynomial",
    {AUTO: has_ring, "on": has_ring, "off": on_curves},
    lambda site: AUTO if is_quick_to_map(site.spec.field.degree) and has_ring(site) else "off",
)


class RingField(BinaryField):
    """Its kernels are right on the whole ring. Constants are given as the plain field has them."""

    prefix, form = "gr", "ring"
    plain: BinaryField

    def __init__(self, plain: BinaryField, layout: Layout) -> None:
        """`plain` is the wide field that elements come from."""
        site, ring = plain.decisions.site, ring_for(plain.degree)
        assert ring
        own = replace(site, spec=replace(site.spec, representation=ring.modulus))
        super().__init__(plain.decisions.at(own), layout, plain.layout)
        self.plain, self.ring, self.text = plain, ring, gf2.to_text(ring.modulus)

    @cached_property
    def embedding(self) -> Embedding:
        return embedding(self.ring, self.plain.residues.modulus)

    def held(self, value: int) -> int:
        return linear.apply(self._inward, value)

    def combine(self, operator: str, x: int, y: int) -> int:
        return self.plain.combine(operator, x, y)

    def scale(self, factor: int) -> None:
        return None

    @routine
    def inward(self, b: Builder) -> None:
        """r = a, taken into the ring modulo {self.text}."""
        b.claim("inward")
        r, a = self.element.output(b), self.plain.element.inputs(b, "a", 1)
        matrix = self._inward + (0,) * (self.degree - self.period)
        self.maps.apply(r, a, "ring_inward", matrix, "From the field into the ring")

    @routine
    def outward(self, b: Builder) -> None:
        """r = a, taken out of the ring modulo {self.text}."""
        b.claim("outward")
        r, a = self.plain.element.output(b), self.element.inputs(b, "a", 1)
        matrix = linear.substitution(self.plain.residues.modulus, self.embedding.root, self.degree)
        about = "ring_outward", matrix, "From the ring back to the field"
        # Pieces are weighted by the field's products, but a whole matrix has the ring's size.
        if self.plain.maps.by_pieces:
            self.plain.maps.apply(r, a, *about)
        else:
            self.matrices.constant_time(r, a, self.matrices.encode(*about))

    def _inverse_of_first(self, a: Element) -> Any:
        return self.inward(self.plain._inverse_of_first(self.outward(a)))

    @cached_property
    def _inward(self) -> linear.Matrix:
        modulus, one, z, _ = self.embedding
        return (one, *linear.substitution(modulus, z, self.plain.degree)[1:])
