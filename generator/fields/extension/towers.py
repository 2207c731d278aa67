"""Products in odd fields whose modulus is not a binomial, reducing each coefficient once."""

from collections.abc import Sequence
from functools import cache
from itertools import product

from ...algebra.extension import signed
from ...algebra.towers import Tower
from .numbers import Number
from .prime import DIGIT_BITS, SMALL_FACTOR, Prime
from .products import METHODS, Coefficients

MATRIX = "matrix"
Form = tuple[int, ...]  # the factors of a sum of multiples of some coefficients
Terms = Sequence[tuple[Coefficients, Coefficients]]


def tower_products(prime: Prime, tower: Tower, terms: Terms, method: str) -> list[Number]:
    """The coefficients of a sum of products, unreduced."""
    if method == MATRIX and not any(x is y for x, y in terms):
        rows = [terms[0][0][0].constant(0)] * tower.degree
        for x, y in terms:
            entries = [linear_form(prime, y, form) for form in entry_forms(tower)]
            rows = list(map(Number.__add__, rows, by_matrix(tower, x, entries)))
        return rows
    spaced = [(own := _spaced(tower, x), own if x is y else _spaced(tower, y)) for x, y in terms]
    column = METHODS["schoolbook" if method == MATRIX else method](prime, spaced)
    return _folded(prime, tower, list(map(column, range(2 * len(spaced[0][0]) - 1))))


def by_matrix(tower: Tower, x: Coefficients, entries: Coefficients) -> list[Number]:
    """x times the element whose matrix has these entries, in the order of `entry_forms`."""
    rows, entry = (
        [x[0].constant(0)] * tower.degree,
        dict(zip(entry_forms(tower), entries, strict=True)),
    )
    for (k, j), form in _matrix(tower).items():
        rows[k] = rows[k].plus_product(x[j], entry[form])
    return rows


def entry_forms(tower: Tower) -> list[Form]:
    return list(dict.fromkeys(_matrix(tower).values()))


def linear_form(prime: Prime, xs: Coefficients, form: Form) -> Number:
    """The sum of form[i] * xs[i] modulo p. Its bound is at most that of the xs, or p."""
    terms = [(x, signed(c, prime.p)) for x, c in zip(xs, form, strict=True) if c and x.most]
    if sum(abs(c) for _, c in terms) > SMALL_FACTOR:
        total = sum((x * prime.held(c) for x, c in terms), xs[0].constant(0))
        return prime.canonical(prime.divided(total))
    if terms and terms[0][1] < 0:  # so that a form and its negative share their work
        return linear_form(prime, xs, tuple(-c for c in form)).negated(prime.p)
    first, *rest = [
        x if c > 0 else x.negated(prime.p) for x, c in terms for _ in range(abs(c))
    ] or [xs[0].constant(0)]
    for x in rest:
        first = prime.lowered(first + x)
    return first


@cache
def _matrix(tower: Tower) -> dict[tuple[int, int], Form]:
    """How row k and column j of an element's matrix follow from its coefficients."""
    places, p = range(tower.degree), tower.p
    table = [[tower.digits(tower.multiply(p**i, p**j)) for i in places] for j in places]
    return {(k, j): tuple(row[k] for row in table[j]) for k, j in product(places, places)}


def _spaced(tower: Tower, x: Coefficients) -> list[Number]:
    """Kronecker's substitution: one variable, with gaps that a product will fill."""
    if not tower.steps:
        return list(x)
    size, spaced = tower.below.degree, list[Number]()
    for at in range(0, len(x), size):
        block = _spaced(tower.below, x[at : at + size])
        spaced += [x[0].constant(0)] * (len(block) - 1 if at else 0) + block
    return spaced


def _folded(prime: Prime, tower: Tower, columns: list[Number]) -> list[Number]:
    """Reduces a product's columns by each step's polynomial, from the first step up."""
    if not tower.steps:
        return columns
    d, size = tower.steps[-1].degree, tower.below.degree
    span = len(columns) // (2 * d - 1)
    blocks = (_folded(prime, tower.below, columns[j * span :][:span]) for j in range(2 * d - 1))
    numbers = [x for block in blocks for x in block]
    rows = numbers[: tower.degree]
    for place, x in list(enumerate(numbers))[tower.degree :]:
        image = _overflow(tower, *divmod(place, size))
        is_long = sum(abs(c) >> DIGIT_BITS > 0 for c in image.values()) > 1
        short = prime.canonical(prime.divided(x)) if is_long else x
        for k, c in image.items():
            rows[k] += short * prime.held(c) if is_long else prime.scaled(x, c)
    return rows


@cache
def _overflow(tower: Tower, power: int, place: int) -> dict[int, int]:
    """The coordinates of a power of the last root, times an element of the basis below."""
    index = tower.multiply(tower.power(tower.roots[-1], power), tower.p**place)
    return {k: signed(c, tower.p) for k, c in enumerate(tower.digits(index)) if c}
