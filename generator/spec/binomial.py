"""Checks and chooses the prime p and the modulus, usually x^m - omega, of a field GF(p^m)."""

from collections.abc import Iterator
from functools import cache

from ..algebra.extension import nearest_power, signed
from ..algebra.towers import Step, Tower
from ..errors import InputError
from .draft import unsupported
from .expression import Terms
from .model import ExtensionField
from .primes import MAX_PRIME_BITS, is_prime
from .text import quoted
from .tower import MAX_ODD_DEGREE, check_tower, least_trinomial, steps_text

MAX_DEGREE = MAX_ODD_DEGREE


def check_prime(p: int) -> int:
    if p.bit_length() > MAX_PRIME_BITS:
        raise unsupported(
            f"the characteristic has {p.bit_length()} bits, above the limit of {MAX_PRIME_BITS}"
        )
    if not is_prime(p):
        factor = next((f for f in range(2, min(p, 1 << 16)) if p % f == 0), None)
        reason = f": {factor} divides it" if factor else ""
        if power := prime_power(p):
            reason = ", but a power of one: GF({}^{})".format(*power)
        raise InputError(f"the characteristic {p} is not prime{reason}")
    return p


def prime_power(q: int) -> tuple[int, int] | None:
    """Writes q as p^m with p prime and m > 1, if it can. Only for q of up to 64 bits."""
    roots = ((round(q ** (1 / m)), m) for m in range(2, MAX_PRIME_BITS) if 0 < q < 1 << 64)
    return next(((root, m) for root, m in roots if root**m == q and is_prime(root)), None)


def check_extension_degree(m: int) -> int:
    if m < 1:
        raise InputError("the degree is too small: it must be at least 1")
    if m > MAX_DEGREE:
        raise InputError(
            f"the degree {quoted(m)} is above the limit of {MAX_DEGREE} for an odd characteristic"
        )
    return m


def extension_of(p: int, polynomial: Terms, variable: str = "x") -> ExtensionField:
    """The field GF(p)[x]/(polynomial). Neither p nor irreducibility is checked here."""
    terms = {e: c % p for e, c in polynomial.items() if c % p}
    m = check_extension_degree(max(terms, default=0))
    if terms[m] != 1:
        raise InputError(f"the polynomial's leading coefficient is {signed(terms[m], p)}, not 1")
    if terms.keys() - {0, m}:
        return field_of(Tower(p, (Step(tuple(terms.get(e, 0) for e in range(m)), variable),)))
    return ExtensionField(p, m, -terms.get(0, 0) % p if m > 1 else 1)


def field_of(tower: Tower) -> ExtensionField:
    return ExtensionField(tower.p, tower.degree, 0, tower)


def checked_extension(field: ExtensionField) -> ExtensionField:
    p, m, omega = field.characteristic, field.degree, field.omega
    if field.tower:
        check_tower(field.tower)
        return field
    if flaw := degree_flaw(p, m):
        hint = f", so no binomial of degree {m} is irreducible"
    elif flaw := _constant_flaw(p, m, omega):
        hint = f"; {binomial_text(next(binomials(p, m)))} is irreducible"
    else:
        return field
    raise InputError(f"the polynomial {binomial_text(field)} is reducible modulo {p}: {flaw}{hint}")


def binomials(p: int, m: int) -> Iterator[ExtensionField]:
    """The fields of the irreducible binomials of degree m, for omega = 1, -1, 2, -2 and so on."""
    for size in () if degree_flaw(p, m) else range(1, p // 2 + 1 if m > 1 else 2):
        for omega in (size, p - size)[:m]:
            if not _constant_flaw(p, m, omega):
                yield ExtensionField(p, m, omega)


def sparsest_extension(p: int, m: int) -> ExtensionField:
    found = next(binomials(p, check_extension_degree(m)), None)
    return found or field_of(least_trinomial(p, m))


def binomial_text(field: ExtensionField) -> str:
    if field.tower:
        return steps_text(field.tower)
    omega = signed(field.omega, field.characteristic)
    power = "x" if field.degree == 1 else f"x^{field.degree}"
    return f"{power} {'-' if omega > 0 else '+'} {abs(omega)}" if omega else power


def parameters(field: ExtensionField) -> dict[str, int | str]:
    """The field's parameters for JSON output, with p written as 2^n - c."""
    n, c = nearest_power(p := field.characteristic)
    return {
        "spec": field.text,
        "characteristic": hex(p),
        "n": n,
        "c": hex(c),
        "degree": field.degree,
        **({} if field.tower else {"omega": hex(signed(field.omega, p))}),
        "bits": field.ring.size.bit_length(),
    }


def degree_flaw(p: int, m: int) -> str:
    """Why every binomial of this degree is reducible, or nothing."""
    for prime in _prime_divisors(m):
        if (p - 1) % prime:
            return f"{prime} divides the degree but not p - 1"
    return "4 divides the degree but not p - 1" if m % 4 == 0 and p % 4 == 3 else ""


def _constant_flaw(p: int, m: int, omega: int) -> str:
    for prime in _prime_divisors(m):
        if pow(omega, (p - 1) // prime, p) < 2:
            power = {2: "a square", 3: "a cube"}.get(prime, f"some element to the power {prime}")
            return f"{prime} divides the degree, and {signed(omega, p)} is {power}"
    return ""


@cache
def _prime_divisors(m: int) -> list[int]:
    return [d for d in range(2, m + 1) if m % d == 0 and all(d % e for e in range(2, d))]
