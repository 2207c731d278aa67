"""Parses a polynomial over GF(2), given as bits, a list of exponents or a sum of terms."""

import re

from ..algebra import gf2
from ..errors import InputError, may_be_key
from .draft import unsupported
from .expression import GREEK, LABEL, binary_exponents, decimal, is_bracketed, without_markup
from .literals import refuse_literals
from .modulus import MAX_DEGREE, check_degree, is_field, modulus_of, shown
from .primes import MAX_PRIME_BITS, is_prime
from .text import plain, quoted

_MAX_LENGTH = 1 << 16  # holds every term of the highest degree, in the longest notation
_LONGEST_IN_TABLES = 16  # digits; past that, a reading counts only if it gives a field
_REWRITES = [
    (LABEL, ""),
    (r"[.;,]$|,? (over|in) (gf\(2\)|f_?2)(\[[a-z]\])?[.,]?$", ""),
    (r"^ *poly\((.*), ?gf\(2\)\) *$", r"\1"),
    (r"\^ ?\( ?([0-9]+) ?\)", r"^\1"),
    (r" ?= ?0$| ?\(?\\?p?mod ?\(?2\)?\)?$", ""),
    (r"⊕|\\oplus", "+"),  # which is the sum in characteristic 2 alone
]
_DEGREE = re.compile(r"[,;]? ?\b(?:(?:of |with )?degree ?=?|m ?=) ?([0-9]+)$")
_FORM = re.compile(r",? (koopman|reflected)\b")


def parse_polynomial(given: str, degree: int | None = None) -> int:
    """The polynomial as an integer. Its degree is checked, but not its irreducibility.

    If the degree is given, here or in the text, hex and exponents may leave out the top term.
    """
    if len(given) > _MAX_LENGTH:
        raise InputError(f"the polynomial is longer than the limit of {_MAX_LENGTH} characters")
    try:
        return _parse(given, degree)
    except InputError:
        # A message may quote any part of it, or its value in another form.
        if may_be_key(re.sub(r"\^[0-9]+", "^", given)):
            raise InputError(
                "this is not an irreducible polynomial in any one notation, and is not shown, as "
                "it may be a private key. For the curve of a key, give its PEM or DER file"
            ) from None
        raise


def _parse(given: str, degree: int | None) -> int:
    refuse_literals(given)
    text = plain(given)
    if alone := re.fullmatch(r"(?:m ?=|degree|(?:g?f_?)?2(?:\^|\*\*)) ?([0-9]{1,9})", text):
        raise InputError(f"for a degree alone, write 'GF(2^{alone[1]})'")
    text = without_markup(GREEK.sub("α", text))
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text).strip()
    if "normal" in text:
        raise InputError(
            f"{quoted(given)} is not a polynomial. A normal basis is written as in "
            '"GF(2^163) normal" or "K-163 normal type 4", or as basis = "normal" in a file'
        )
    if text.startswith("gf("):
        raise unsupported(f"{quoted(given)} is not GF(2^m), GF(p), GF(p)[x]/(f) or a polynomial")
    text, forms = _FORM.sub("", _unbracketed(text)), set(_FORM.findall(text))
    if stated := _DEGREE.search(text):
        if degree not in (None, m := decimal(stated[1])):
            raise InputError(f"the degree is given twice: {degree} and {quoted(m)}")
        text, degree = text[: stated.start()], check_degree(m)
    modulus = _modulus(_unbracketed(text), forms, degree)
    if degree not in (None, check_degree(gf2.degree(modulus))):
        raise InputError(f"the degree is {degree}, but the polynomial's is {gf2.degree(modulus)}")
    return modulus


def prime_reading(number: int) -> str:
    """A hint on how to ask for GF(number), or nothing if that is no usable field."""
    usable = 2 < number < 1 << MAX_PRIME_BITS and is_prime(number)
    return f"; for the prime field write 'GF({number})'" if usable else ""


def _unbracketed(text: str) -> str:
    return text[1:-1].strip() if is_bracketed(text) or text[:1] + text[-1:] == "[]" else text


def _modulus(text: str, forms: set[str], degree: int | None) -> int:
    top = 1 << degree if degree else 0
    if re.fullmatch("0|[1-9][0-9]*", text):
        if degree and decimal(text) >= degree:
            return _low_terms(text, top)
        raise _ambiguous(decimal(text), degree)
    words = re.split(" ?[,;] ?| ", text.rstrip(","))
    if words[2:] == ["0", "0"]:  # Bouncy Castle pads a trinomial to a pentanomial's length
        del words[3]
    is_list = all(re.fullmatch("-1|0|[1-9][0-9]*", word) for word in words)
    if not is_list and (bits := _bits(text)) is not None:
        _check_base(text, top)
        return _from_bits(bits, forms, top)
    if forms:
        raise InputError(f"{min(forms)!r} follows a polynomial in hex, as in '0x8d koopman'")
    if not is_list:
        return modulus_of(binary_exponents(text))
    if len(words) > 2 and set(words) == {"0", "1"}:
        digits = "".join(words)
        raise InputError(
            f"a list gives exponents, not coefficients; write {quoted('0b' + digits)} if the "
            f"constant term is last, or {quoted('0b' + digits[::-1])} if it is first"
        )
    exponents = [decimal(word) for word in words[: -1 if words[-1] == "-1" else None]]
    implied = [degree] if degree and max(exponents, default=0) < degree else []
    # Tables leave out the constant term, which every irreducible polynomial has.
    return modulus_of(exponents + implied) | 1


def _low_terms(digits: str, top: int) -> int:
    """Reads the lower terms in decimal, as CRC tables do, unless another base gives a field."""
    bases = {"hex": 16, "octal": 8, "binary": 2}
    others = {name: int(digits, base) for name, base in bases.items() if int(max(digits)) < base}
    fields = {n: bits for n, bits in others.items() if bits < 2 * top and is_field(bits | top)}
    if (own := int(digits)) < 2 * top and set(fields.values()) <= {own}:
        return own | top
    degree, readings = gf2.degree(top), {"decimal": own, **fields}
    advice = (f"if it is {n}, write '{bits:#x} degree {degree}'" for n, bits in readings.items())
    raise InputError(f"the base of {quoted(digits)} is in doubt: {'; '.join(advice)}")


def _bits(text: str) -> int | None:
    if re.fullmatch("0b_*[01][01_ ]*", text):
        return int(re.sub("[ _]", "", text[2:]), 2)
    if re.fullmatch("0o_*[0-7][0-7_ ]*", text):
        return int(re.sub("[ _]", "", text[2:]), 8)
    if match := re.fullmatch("(?:0x)?([0-9a-f][0-9a-f :_]*)(?:ul{0,2}|ll?)?", text):
        return int(re.sub("[ :_]", "", match[1]), 16)
    return None


def _check_base(text: str, top: int) -> None:
    """Refuses digits without 0x that may have been meant in another base than hex."""
    digits = re.sub("[ _]|[ul]+$", "", text)
    if not re.fullmatch("(0d)?[0-9]+|b[01]+|[01]+b", digits) or len(digits) > MAX_DEGREE + 2:
        return
    bare, words = re.sub("^0d|b", "", digits), text.split()
    readings = {}
    if is_bytes := len(words) > 1 and all(re.fullmatch("[0-9]{2,4}", word) for word in words):
        is_bytes = {len(word) for word in words} == {2}
        exponents = [int(word) for word in words]
        if sorted(set(exponents)) in (exponents, exponents[::-1]):
            readings[",".join(map(str, exponents))] = gf2.from_exponents(exponents) | 1
    if not is_bytes and set(bare) <= set("01") and "d" not in digits:
        readings[f"0b{bare}"] = int(bare, 2)
    if not is_bytes and digits.isdigit() and max(digits) < "8":
        readings[f"0o{int(digits, 8):o}"] = int(digits, 8)
    if not is_bytes and re.match("0d|[1-9][0-9]*$", digits):
        readings[hex(int(bare))] = int(bare)
    is_short = digits.isdigit() and not is_bytes and len(digits) <= _LONGEST_IN_TABLES
    if readings and (is_short or any(is_field(bits | top) for bits in readings.values())):
        readings[hex(int(digits, 16))] = int(digits, 16)
        advice = (f"for {shown(bits | top)} write {quoted(way)}" for way, bits in readings.items())
        raise InputError(f"the base of {quoted(text)} is ambiguous: {'; '.join(advice)}")


def _from_bits(bits: int, forms: set[str], top: int) -> int:
    """CRC tables drop the constant term (Koopman's form), or the top one and then reverse."""
    readings = {"koopman": bits << 1 | 1, "reflected": int(f"{bits:b}1"[::-1], 2)}
    if len(forms) > 1:
        raise InputError("give 'koopman' or 'reflected', not both")
    if forms:
        return readings[min(forms)]
    if top or bits.bit_count() % 2 or not 4 <= bits < 1 << MAX_DEGREE:
        return bits | top if bits < top else bits
    raise InputError(
        f"the polynomial {quoted(gf2.to_text(bits))} is reducible: it has an even number of terms. "
        f"Did you leave out a term? If it is the top one, write {quoted(f'{bits:#x} degree M')}"
        + "".join(
            f"; for {quoted(gf2.to_text(modulus))} write {quoted(f'{bits:#x} {form}')}"
            for form, modulus in readings.items()
        )
        + prime_reading(bits)
    )


def _ambiguous(number: int, degree: int | None) -> InputError:
    if degree and 0 < number < degree:
        return InputError(
            f"the bare number {number} is ambiguous: for a trinomial write '{degree},{number},0', "
            f"and for the bits of the lower terms write '{number:#x} degree {degree}'"
        )
    if number < 2:
        check_degree(0)
    digits = str(number)
    is_binary = set(digits) <= {"0", "1"}
    return InputError(
        f"the bare number {quoted(number)} is ambiguous: "
        + (f"for a degree write 'GF(2^{number})', and " if number <= MAX_DEGREE else "")
        + f"for the polynomial {quoted(gf2.to_text(number))} write {quoted(hex(number))}"
        + (f"; for binary digits write {quoted('0b' + digits)}" if is_binary else "")
        + f"; for hex digits write {quoted('0x' + digits)}"
        + prime_reading(number)
    )
