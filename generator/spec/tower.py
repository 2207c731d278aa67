"""Reads and checks towers of field extensions, such as GF(7)[i]/(i^2 + 1)[u]/(u^2 - 2 - i)."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, reduce
from itertools import count, product

from ..algebra import gf2
from ..algebra.towers import Step, Tower
from ..errors import InputError
from .expression import EXPONENT_BITS, Terms, parse_in_variables
from .polynomial import parse_polynomial
from .text import quoted

MAX_STEP, MAX_ODD_DEGREE, MAX_BINARY_DEGREE = 32, 32, 1024
DENSE = " dense"
_NAME = re.compile(r"[a-zα-ω][a-z0-9_]{0,15}")
Texts = Sequence[tuple[str, str]]  # each step's variable and polynomial


def split_steps(text: str) -> Texts:
    """Splits [x]/(f)[y]/(g) into a variable and a polynomial for each step."""
    _, *parts = re.split(r"\[([^]]*)\]", text)
    steps = list(zip(parts[::2], parts[1::2], strict=True))
    for variable, rest in steps:
        if not re.match("/.", rest):
            raise InputError(f"a polynomial must follow [{variable}], as in GF(7)[x]/(x^2 + 1)")
    return [(variable, rest[1:]) for variable, rest in steps]


def tower_of(tower: Tower, steps: Texts) -> Tower:
    """Adds the steps. Each is checked when the next needs its arithmetic, or by `check_tower`."""
    for variable, text in steps:
        if not _NAME.fullmatch(variable):
            raise InputError(f"{quoted(variable)} is no variable; write one such as [u] or [x1]")
        if variable in _variables(tower):
            raise InputError(f"the variable {variable} is adjoined twice")
        tower = extended(tower, _step(tower, variable, text))
    return tower


def extended(tower: Tower, step: Step) -> Tower:
    tower = Tower(tower.p, (*tower.steps, step), tower.is_dense)
    limit = MAX_BINARY_DEGREE if tower.p == 2 else MAX_ODD_DEGREE
    if tower.degree > limit:
        raise InputError(
            f"the degree {tower.degree} is above the limit of {limit} for "
            + ("a binary tower" if tower.p == 2 else "an odd characteristic")
        )
    return tower


def binary_step(modulus: int, variable: str) -> Step:
    return Step(tuple(modulus >> i & 1 for i in range(gf2.degree(modulus))), variable)


@cache
def check_tower(tower: Tower) -> None:
    for level in tower.levels:
        if factor := level.factor():
            step = level.steps[-1]
            raise InputError(
                f"the polynomial {quoted(level.polynomial_text([*step.tail, 1]))} is reducible "
                f"over the field before it: {quoted(level.polynomial_text(factor))} divides it"
            )


def least_trinomial(p: int, m: int) -> Tower:
    """An irreducible x^m + a x^k + b with the smallest a and b, or else any irreducible."""
    for height in count(1):
        small = sorted(range(-height, height + 1), key=lambda c: (abs(c), -c))
        tails: Iterable[Sequence[int]] = (
            [b, *[0] * (k - 1), a, *[0] * (m - k - 1)]
            for a, b, k in product(small[1:], small[1:], range(1, m))
        )
        for tail in tails if height <= p else product(range(p), repeat=m):
            if not (tower := Tower(p, (Step(tuple(c % p for c in tail), "x"),))).factor():
                return tower
    raise AssertionError


def steps_text(tower: Tower) -> str:
    """The tower's polynomials, for a person to read."""
    texts = (level.polynomial_text([*level.steps[-1].tail, 1]) for level in tower.levels)
    return ", ".join(re.sub("[+-]", r" \g<0> ", text) for text in texts)


def element_of(tower: Tower, text: str, what: str) -> int:
    """Parses an element, written in the tower's variables, and returns its index."""
    return _index(tower, _terms(tower, text, what, _variables(tower)))


def index_of_number(tower: Tower, number: int, what: str) -> int:
    """The index of a binary tower's element, from its encoding as an integer."""
    if number & ~sum(1 << place for place in tower.places):
        raise InputError(f"{what} is not in the field: it has a bit that no element's bytes have")
    return sum((number >> place & 1) << i for i, place in enumerate(tower.places))


def _variables(tower: Tower) -> list[str]:
    return [step.variable for step in tower.steps]


def _step(below: Tower, variable: str, text: str) -> Step:
    if below.p == 2 and not below.steps:
        modulus = parse_polynomial(re.sub(rf"\b{variable}\b", "z", text))
        return binary_step(modulus, variable)
    what, shift = f"the polynomial in {variable}", EXPONENT_BITS * len(below.steps)
    terms = _terms(below, text, what, [*_variables(below), variable])
    if (degree := max(terms, default=0) >> shift) > MAX_STEP:
        raise InputError(f"the degree {degree} of {what} is above the limit of {MAX_STEP}")
    *tail, lead = (
        _index(below, {e ^ j << shift: c for e, c in terms.items() if e >> shift == j})
        for j in range(degree + 1)
    )
    if degree < 2:
        raise InputError(f"{what} has degree {degree}, but a step needs at least 2")
    if lead != 1:
        raise InputError(f"{what} is not monic: the coefficient of {variable}^{degree} must be 1")
    return Step(tuple(tail), variable)


def _terms(tower: Tower, text: str, what: str, variables: Sequence[str]) -> Terms:
    def literal(token: str) -> Terms:
        """In characteristic 2, hex is an element as its bytes spell it."""
        number = int(token, 0)
        if tower.p > 2 or number < 2:
            return {0: number}
        if not token.startswith("0x"):
            raise InputError(
                f"{token} could be {number % 2}, or the element {number:#x}; say which"
            )
        places = gf2.exponents(index_of_number(tower, number, token))
        return {_exponents(tower, place): 1 for place in places}

    terms = parse_in_variables(text, what, variables, literal)
    return {e: c % tower.p for e, c in terms.items() if c % tower.p}


def _exponents(tower: Tower, place: int) -> int:
    """The exponents of the basis element at `place`, packed as the parser packs them."""
    pairs = enumerate(zip(tower.levels, tower.steps, strict=True))
    return sum(place // t.below.degree % s.degree << EXPONENT_BITS * i for i, (t, s) in pairs)


def _index(tower: Tower, terms: Terms) -> int:
    """The index of the element with these terms, reducing any power that is too high."""
    total, places = [0] * tower.degree, {_exponents(tower, i): i for i in range(tower.degree)}
    for packed, c in terms.items():
        if packed in places:
            total[places[packed]] += c
            continue
        check_tower(tower)
        exponents = (packed >> EXPONENT_BITS * i & (1 << EXPONENT_BITS) - 1 for i in count())
        powers = map(tower.power, tower.roots, exponents)
        digits = tower.digits(reduce(tower.multiply, powers))
        total = [x + c * y for x, y in zip(total, digits, strict=True)]
    return tower.index(total)
