"""Proves formulas with SymPy, and counts their cost.

A group formula is proved as an identity of rational functions on the curve, with a and b unknown,
so it holds on every curve of its kind wherever its output is a point at all. One that uses tau is
proved for the two Koblitz curves. Which inputs are exceptions is not settled here.
"""

from __future__ import annotations

import ast
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, reduce
from math import prod
from operator import add, mul, sub, truediv
from typing import Any

from sympy import GF, QQ, ZZ
from sympy.polys.rings import ring

from .formula import Coordinates, Expression, Formula, Steps, coordinates


class FormulaError(Exception):
    """The formula does not do what it says."""


@cache
def prove(formula: Formula) -> None:
    """Raises FormulaError unless the formula computes what it says, at the cost it says."""
    try:
        if formula.computes == "product":
            _prove_product(formula)
        else:
            for a in (0, 1) if re.search("tau|mu", formula.computes) else (None,):
                _prove_group_law(formula, a)
    except FormulaError as error:
        raise FormulaError(f"{formula.name}: {error}") from None


def _prove_product(formula: Formula) -> None:
    ways = range(formula.ways)
    inputs = [f"{side}{i}" for side in "ab" for i in ways]
    outputs = [f"c{k}" for k in range(2 * formula.ways - 1)]
    polynomials, *symbols = ring(inputs, ZZ if formula.odd else GF(2))
    values = _run(formula.steps, dict(zip(inputs, symbols, strict=True)), polynomials)
    for k, name in enumerate(outputs):
        expected = sum(values[f"a{i}"] * values[f"b{k - i}"] for i in ways if k - i in ways)
        if _lookup(values, name) != expected:
            raise FormulaError(f"{name} is wrong")
    _check_cost(formula, formula.cost[0], inputs, outputs, {})


def _prove_group_law(formula: Formula, koblitz_a: int | None) -> None:
    curve = _OddCurve() if formula.odd else _Curve(koblitz_a)
    where = "" if koblitz_a is None else f" for a = {koblitz_a}"
    held = zip(formula.inputs, formula.points or ("P1", "P2"), "120", curve.scales, strict=False)
    inputs = {
        name + suffix: value
        for system, point, suffix, scale in held
        for name, value in curve.hold(coordinates(system), curve.parse(point), scale).items()
    }
    supplied = _run(formula.given, inputs | curve.coefficients, curve.constant)
    values = _run(formula.steps, supplied, curve.constant)

    system = coordinates(formula.output)
    output = {name: _lookup(values, f"{name}3") for name in system.names}
    point = curve.parse(formula.computes)
    scale = curve.scale_of(system, point, output)
    if not scale:
        raise FormulaError(f"the output is degenerate{where}")
    for name, expected in curve.hold(system, point, scale).items():
        if output[name] - expected:
            raise FormulaError(f"{name}3 is wrong{where}")
    for a in (1,) if formula.odd else (0, 1):
        constants = {"a": _Work(constant=a), "b": _Work(constant=1), "c": _Work(constant=1)}
        _check_cost(formula, formula.cost[-a], supplied, [f"{n}3" for n in output], constants)


def _run(steps: Steps, inputs: Mapping[str, Any], constant: Callable[[int], Any]) -> dict[str, Any]:
    """The value of every name, in whatever algebra the inputs belong to."""
    values = dict(inputs)

    def value(expression: Expression) -> Any:
        match expression:
            case str():
                return _lookup(values, expression)
            case int():
                return constant(expression)
            case "^", base, int(exponent) if exponent > 0:
                return value(base) ** exponent
            case "+" | "-" | "*" | "/" as operator, left, right:
                return {"+": add, "-": sub, "*": mul, "/": truediv}[operator](
                    value(left), value(right)
                )
        raise FormulaError(f"cannot evaluate {expression}")

    for name, expression in steps:
        if name in values:
            raise FormulaError(f"{name} is assigned twice")
        values[name] = value(expression)
    return values


def _lookup(values: Mapping[str, Any], name: str) -> Any:
    if name not in values:
        raise FormulaError(f"{name} has no value")
    return values[name]


@dataclass(frozen=True, eq=False)
class _Function:
    """A rational function of points on the curve, with its top reduced by the equations.

    The bottom is kept as factors, so that trial division can stand in for SymPy's slow gcd.
    """

    top: Any
    bottom: Counter[Any]
    equations: list[Any]

    def __bool__(self) -> bool:
        return bool(self.top)

    def __add__(self, other: _Function) -> _Function:
        bottom = self.bottom | other.bottom
        tops = (f.top * f._product(bottom - f.bottom) for f in (self, other))
        return self._new(sum(tops), bottom)

    def __sub__(self, other: _Function) -> _Function:
        return self + _Function(-other.top, other.bottom, other.equations)

    def __mul__(self, other: _Function) -> _Function:
        return self._new(self.top * other.top, self.bottom + other.bottom)

    def __truediv__(self, other: _Function) -> _Function:
        if not other:
            raise FormulaError("a divisor is always zero")
        rest, factors = other.top, Counter[Any]()
        for factor in (*rest.ring.gens, *self.bottom, *other.bottom):
            while (quotient := _exact_quotient(rest, factor)) is not None:
                rest, factors[factor] = quotient, factors[factor] + 1
        bottom = self.bottom + factors + Counter([rest] if rest != 1 else [])
        return self._new(self.top * self._product(other.bottom - bottom), bottom - other.bottom)

    def __pow__(self, exponent: int) -> _Function:
        return reduce(mul, [self] * exponent)

    def _product(self, factors: Counter[Any]) -> Any:
        return prod(factors.elements(), start=self.top.ring.one)

    def _new(self, top: Any, bottom: Counter[Any]) -> _Function:
        top = top.rem(self.equations)
        for factor in bottom:
            while bottom[factor] and (quotient := _exact_quotient(top, factor)) is not None:
                top, bottom[factor] = quotient, bottom[factor] - 1
        return _Function(top, +bottom, self.equations)


def _exact_quotient(top: Any, factor: Any) -> Any:
    quotient, remainder = top.div(factor)
    return None if remainder else quotient


_Point = tuple[_Function, _Function]


class _Curve:
    """The affine law on y^2 + xy = x^3 + ax^2 + c^4, for two independent symbolic points."""

    def __init__(self, koblitz_a: int | None) -> None:
        # With each y first, the equations lead with y^2 and so form a Groebner basis.
        self.ring, y1, y2, x1, x2, a, c, *scales = ring("y1,y2,x1,x2,a,c,z1,z2,z0", GF(2))
        if koblitz_a is not None:
            a, c = koblitz_a, 1
        pairs = {"P1": (x1, y1), "P2": (x2, y2)}
        self.equations = [y**2 + x * y + x**3 + a * x**2 + c**4 for x, y in pairs.values()]
        self.mu = 1 if koblitz_a else -1
        self._name(pairs, scales, a=a, b=c**4, c=c)

    def _name(self, pairs: Mapping[str, tuple[Any, Any]], scales: list[Any], **named: Any) -> None:
        self.points = {name: (self.constant(x), self.constant(y)) for name, (x, y) in pairs.items()}
        self.scales = [self.constant(z) for z in scales]
        self.coefficients = {name: self.constant(value) for name, value in named.items()}

    def constant(self, value: Any) -> _Function:
        return _Function(self.ring(value), Counter(), self.equations)

    def hold(self, system: Coordinates, point: _Point, scale: _Function) -> dict[str, _Function]:
        inputs = {"x": point[0], "y": point[1], "z": scale} | self.coefficients
        values = _run(system.of, inputs, self.constant)
        return {name: values[name] for name in system.names}

    def scale_of(
        self, system: Coordinates, point: _Point, held: Mapping[str, _Function]
    ) -> _Function:
        """The only scale at which `held` can stand for `point`, from a coordinate linear in it."""
        one, z = self.constant(1), self.scales[0]
        plain, scaled = (self.hold(system, self.points["P1"], scale) for scale in (one, z))
        for name in system.names:
            if not scaled[name] - z * plain[name]:
                return held[name] / self.hold(system, point, one)[name]
        return one

    def parse(self, text: str) -> _Point:
        return self.compute(ast.parse(text, mode="eval").body)

    def compute(self, expression: ast.expr) -> _Point:
        match expression:
            case ast.Name(id=name) if name in self.points:
                return self.points[name]
            case ast.Call(func=ast.Name(id="tau"), args=[operand]):
                x, y = self.compute(operand)
                return x**2, y**2
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return self.times(-1, self.compute(operand))
            case ast.BinOp(left=ast.Name(id="mu"), op=ast.Mult(), right=right):
                return self.times(self.mu, self.compute(right))
            case ast.BinOp(left=ast.Constant(value=int(k)), op=ast.Mult(), right=right) if k:
                return self.times(k, self.compute(right))
            case ast.BinOp(left=left, op=ast.Add() | ast.Sub() as op, right=right):
                sign = 1 if isinstance(op, ast.Add) else -1
                return self.add(self.compute(left), self.times(sign, self.compute(right)))
        raise FormulaError(f"cannot compute {ast.unparse(expression)}")

    def times(self, k: int, p: _Point) -> _Point:
        return reduce(self.add, [p if k > 0 else self.negate(p)] * abs(k))

    def negate(self, p: _Point) -> _Point:
        return p[0], p[0] + p[1]

    def add(self, p: _Point, q: _Point) -> _Point:
        (x1, y1), (x2, y2) = p, q
        slope = (y1 + y2) / (x1 + x2) if x1 + x2 or y1 + y2 else x1 + y1 / x1
        x3 = slope**2 + slope + (x1 + x2 + self.coefficients["a"])
        return x3, slope * (x1 + x3) + x3 + y1


class _OddCurve(_Curve):
    """The affine law on y^2 = x^3 + ax + b. Only powers of 2 divide, so it holds for any odd p."""

    def __init__(self) -> None:
        self.ring, y1, y2, x1, x2, a, b, *scales = ring("y1,y2,x1,x2,a,b,z1,z2,z0", QQ)
        pairs = {"P1": (x1, y1), "P2": (x2, y2)}
        self.equations = [y**2 - x**3 - a * x - b for x, y in pairs.values()]
        self._name(pairs, scales, a=a, b=b)

    def negate(self, p: _Point) -> _Point:
        return p[0], self.constant(0) - p[1]

    def add(self, p: _Point, q: _Point) -> _Point:
        (x1, y1), (x2, y2) = p, q
        tangent = self.constant(3) * x1**2 + self.coefficients["a"], y1 + y1
        slope = truediv(*((y1 - y2, x1 - x2) if x1 - x2 else tangent))
        x3 = slope**2 - x1 - x2
        return x3, slope * (x1 - x3) - y1


@dataclass(frozen=True)
class _Work:
    """The operations that a value needs, each a letter and an identity. Constants fold away."""

    operations: frozenset[tuple[str, object]] = frozenset()
    constant: int | None = None

    def __add__(self, other: _Work) -> _Work:
        if self.constant is None or other.constant is None:
            return _Work(self.operations | other.operations)
        return _Work(constant=self.constant ^ other.constant)

    __sub__ = __add__

    def __mul__(self, other: _Work) -> _Work:
        for factor, rest in ((self, other), (other, self)):
            if factor.constant is not None:
                return rest if factor.constant else factor
        return (self + other)._then("M")

    def __truediv__(self, other: _Work) -> _Work:
        return self * other._then("I")

    def __pow__(self, exponent: int) -> _Work:
        return self._then("S" * (exponent.bit_length() - 1) + "M" * (exponent.bit_count() - 1))

    def _then(self, letters: str) -> _Work:
        more = {(letter, object()) for letter in letters}
        return _Work(self.operations | more) if self.constant is None else self


def _check_cost(
    formula: Formula,
    stated: str,
    inputs: Iterable[str],
    outputs: Iterable[str],
    constants: dict[str, _Work],
) -> None:
    free = dict.fromkeys(inputs, _Work()) | constants
    values = _run(
        formula.steps,
        free,
        lambda value: _Work(constant=min(value, 1) if formula.odd else value % 2),
    )
    total = sum((values[name] for name in outputs), _Work())
    counted = Counter(letter for letter, _ in total.operations)
    if counted != Counter({unit: int(n) for n, unit in re.findall(r"(\d+)([A-Z])", stated)}):
        found = " + ".join(f"{n}{unit}" for unit, n in sorted(counted.items())) or "0M"
        raise FormulaError(f"it costs {found}, not {stated}")
