"""Tests primality, and factors integers with bounded effort."""

from collections.abc import Iterable
from itertools import accumulate
from math import gcd
from random import Random

MAX_PRIME_BITS = 64  # of a characteristic
SIEVED_BITS = 210  # up to which the quadratic sieve takes seconds


def is_prime(n: int) -> bool:
    """The Miller-Rabin test. SymPy has one, but importing it is slower than checking a spec."""
    if n < 5 or n % 2 == 0:
        return n in (2, 3)
    twos = ((n - 1) & (1 - n)).bit_length() - 1
    bases = Random(n)

    def passes(base: int) -> bool:
        x = pow(base, n >> twos, n)
        return x == 1 or n - 1 in accumulate(range(twos - 1), lambda y, _: y * y % n, initial=x)

    return all(passes(bases.randrange(2, n - 1)) for _ in range(32))


def largest_prime_factor(n: int, hints: Iterable[int]) -> int | None:
    """Returns None if n is too hard to factor. Each hint may share a factor with n."""
    parts = [n]
    for hint in hints:
        parts = [f for part in parts for f in (gcd(part, hint), part // gcd(part, hint)) if f > 1]
    while not is_prime(largest := max(parts)):
        if not (factors := _split(largest)):
            return None
        parts.remove(largest)
        parts += factors
    return largest


def _split(composite: int) -> list[int]:
    """Smaller numbers that together have the same prime factors, or [] if none are found."""
    if small := next((p for p in range(2, 1 << 16) if composite % p == 0), None):
        return [small, composite // small]
    import flint  # slow to import

    number, bits = flint.fmpz(composite), composite.bit_length()
    # Lenstra's method looks for factors of so many bits, at a cost that grows with the length.
    reach = 66 if bits <= 300 else 56 if bits <= 600 else 40
    found = number.factor() if bits <= SIEVED_BITS else number.factor_smooth(reach)
    return [int(p) for p, _ in found if p != composite]
