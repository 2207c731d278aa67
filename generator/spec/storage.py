"""The layout of a field element in the caller's memory, which is the same on every target."""

from dataclasses import dataclass, replace

from ..algebra.extension import folds_quickly, montgomery_shift
from ..errors import InputError, unknown
from .model import Spec

LAYOUT = "layout"
LAYOUTS = WORDS, PACKED, MONTGOMERY, REFLECTED = "words", "packed", "montgomery", "reflected"
SUMMARY = "what an element is in memory, so that another library's arrays serve as they lie"


@dataclass(frozen=True)
class Storage:
    """An element is `size` integers of `bits` bits. A coefficient of GF(p) takes `base_bits`."""

    layout: str
    bits: int
    size: int
    base_bits: int = 8
    shift: int = 0  # it is held times 2^shift, or times z^shift

    @property
    def bytes(self) -> int:
        return self.size * self.bits // 8

    @property
    def is_integer(self) -> bool:
        """Whether the C type is a plain integer, rather than a struct around an array."""
        return self.layout == PACKED and self.size == 1


def storage_of(spec: Spec) -> Storage:
    p, m, layout = spec.field.characteristic, spec.field.degree, spec.layout or WORDS
    if p == 2:
        if spec.field.tower and spec.layout:
            m = 8 * spec.field.byte_length
        elif spec.by_steps:
            m = m // spec.inner.field.degree * (spec.inner.working_modulus.bit_length() - 1)
        if layout == REFLECTED:
            return Storage(layout, 8, -(-m // 8))
        if layout == PACKED and m <= 32:
            return Storage(layout, _holding(m), 1)
        words = -(-m // 64)
        if layout == MONTGOMERY:
            return Storage(layout, 64, words, shift=64 * words)
        return Storage(WORDS, 64, words)
    bits = max(_holding(p.bit_length()), 8 if layout == PACKED else 32)
    if layout == WORDS:
        shift = 0 if folds_quickly(p) else montgomery_shift(p)
        return Storage(layout, 64, -(-m * bits // 64), bits, shift)
    return Storage(layout, bits, m, bits, bits if layout == MONTGOMERY else 0)


def layouts_of(spec: Spec) -> list[str]:
    if spec.field.characteristic > 2:
        return [WORDS, PACKED, MONTGOMERY]
    if spec.field.tower:
        return [WORDS, PACKED]
    return [WORDS] if spec.leaves_its_polynomial or spec.binary.normal else list(LAYOUTS)


def laid_out(spec: Spec, layout: str) -> Spec:
    if layout not in LAYOUTS:
        raise unknown(f"option of {LAYOUT}", layout, LAYOUTS)
    if layout not in (usable := layouts_of(spec)):
        odd = spec.field.characteristic > 2
        why = "its characteristic is odd" if odd else "it is not held in its polynomial's basis"
        raise InputError(
            f"{LAYOUT}={layout} does not apply to {spec.name}, as {why}; "
            f"these do: {', '.join(usable)}"
        )
    return replace(spec, layout=layout)


def _holding(bits: int) -> int:
    return max(8, 1 << (bits - 1).bit_length())
