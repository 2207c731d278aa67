"""Proves formulas with SymPy, and counts their cost.

A group formula is proved as an identity of rational functions on the curve, so it holds over every
GF(2^m) wherever its output is a point at all. Which inputs are exceptions is not settled here.
"""

from __future__ import annotations

import ast
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, reduce
from operator import add, mul, truediv
from typing import Any

from sympy import GF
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
            for a in (0, 1):
                _prove_group_law(formula, a)
    except FormulaError as error:
        raise FormulaError(f"{formula.name}: {error}") from None


def _prove_product(formula: Formula) -> None:
    ways = range(formula.ways)
    inputs = [f"{side}{i}" for side in "ab" for i in ways]
    outputs = [f"c{k}" for k in range(2 * formula.ways - 1)]
    polynomials, *symbols = ring(inputs, GF(2))
    values = _run(formula.steps, dict(zip(inputs, symbols, strict=True)), polynomials)
    for k, name in enumerate(outputs):
        expected = sum(values[f"a{i}"] * values[f"b{k - i}"] for i in ways if k - i in ways)
        if _lookup(values, name) != expected:
            raise FormulaError(f"{name} is wrong")
    _check_cost(formula, formula.cost[0], inputs, outputs, {})


def _prove_group_law(formula: Formula, a: int) -> None:
    curve = _Curve(a, len(formula.inputs))
    inputs = {
        f"{name}{i + 1}": value
        for i, system in enumerate(formula.inputs)
        for name, value in curve.hold(coordinates(system), curve.points[i], curve.scales[i]).items()
    }
    supplied = _run(formula.given, inputs | {"a": curve.a}, curve.constant)
    values = _run(formula.steps, supplied, curve.constant)

    system = coordinates(formula.output)
    output = {name: _lookup(values, f"{name}3") for name in system.names}
    point = curve.compute(ast.parse(formula.computes, mode="eval").body)
    scale = curve.scale_of(system, point, output)
    if not scale:
        raise FormulaError(f"the output is degenerate for a = {a}")
    for name, expected in curve.hold(system, point, scale).items():
        if output[name] + expected:
            raise FormulaError(f"{name}3 is wrong for a = {a}")
    outputs = [f"{name}3" for name in system.names]
    _check_cost(formula, formula.cost[-a], supplied, outputs, {"a": _Work(constant=a)})


def _run(steps: Steps, inputs: Mapping[str, Any], constant: Callable[[int], Any]) -> dict[str, Any]:
    """The value of every name, in whatever algebra the inputs belong to."""
    values = dict(inputs)

    def value(expression: Expression) -> Any:
        match expression:
            case str():
                return _lookup(values, expression)
            case int():
                return constant(expression % 2)
            case "^", base, int(exponent) if exponent > 0:
                return value(base) ** exponent
            case "+" | "*" | "/" as operator, left, right:
                return {"+": add, "*": mul, "/": truediv}[operator](value(left), value(right))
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
    """A rational function of points on the curve. Both parts are reduced by the equations."""

    top: Any
    bottom: Any
    equations: list[Any]

    def __bool__(self) -> bool:
        return bool(self.top)

    def __add__(self, other: _Function) -> _Function:
        if self.bottom == other.bottom:
            return self._new(self.top + other.top, self.bottom)
        top = self.top * other.bottom + other.top * self.bottom
        return self._new(top, self.bottom * other.bottom)

    def __mul__(self, other: _Function) -> _Function:
        return self._new(self.top * other.top, self.bottom * other.bottom)

    def __truediv__(self, other: _Function) -> _Function:
        if not other:
            raise FormulaError("a divisor is always zero")
        return self._new(self.top * other.bottom, self.bottom * other.top)

    def __pow__(self, exponent: int) -> _Function:
        return reduce(mul, [self] * exponent)

    def _new(self, top: Any, bottom: Any) -> _Function:
        return _Function(top.rem(self.equations), bottom.rem(self.equations), self.equations)


_Point = tuple[_Function, _Function]


class _Curve:
    """The affine law on y^2 + xy = x^3 + ax^2 + 1, for independent symbolic points."""

    def __init__(self, a: int, points: int) -> None:
        # With each y first, the equations lead with y^2 and so form a Groebner basis.
        self.ring, *symbols = ring([f"{v}{i}" for v in "yxz" for i in range(points)], GF(2))
        ys, xs, zs = (symbols[i * points : (i + 1) * points] for i in range(3))
        pairs = list(zip(xs, ys, strict=True))
        self.equations = [y**2 + x * y + x**3 + a * x**2 + 1 for x, y in pairs]
        self.points = [(self.constant(x), self.constant(y)) for x, y in pairs]
        self.scales = [self.constant(z) for z in zs]
        self.a, self.mu = self.constant(a), 1 if a else -1

    def constant(self, value: Any) -> _Function:
        return _Function(self.ring(value), self.ring.one, self.equations)

    def hold(self, system: Coordinates, point: _Point, scale: _Function) -> dict[str, _Function]:
        inputs = {"x": point[0], "y": point[1], "z": scale, "a": self.a}
        values = _run(system.of, inputs, self.constant)
        return {name: values[name] for name in system.names}

    def scale_of(
        self, system: Coordinates, point: _Point, held: Mapping[str, _Function]
    ) -> _Function:
        """The only scale at which `held` can stand for `point`, from a coordinate linear in it."""
        one, z = self.constant(1), self.scales[0]
        plain, scaled = (self.hold(system, self.points[0], scale) for scale in (one, z))
        for name in system.names:
            if not scaled[name] + z * plain[name]:
                return held[name] / self.hold(system, point, one)[name]
        return one

    def compute(self, expression: ast.expr) -> _Point:
        match expression:
            case ast.Name(id="P1" | "P2" as name) if int(name[1]) <= len(self.points):
                return self.points[int(name[1]) - 1]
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
        return reduce(self.add, [p if k > 0 else (p[0], p[0] + p[1])] * abs(k))

    def add(self, p: _Point, q: _Point) -> _Point:
        (x1, y1), (x2, y2) = p, q
        slope = (y1 + y2) / (x1 + x2) if x1 + x2 or y1 + y2 else x1 + y1 / x1
        x3 = slope**2 + slope + (x1 + x2 + self.a)
        return x3, slope * (x1 + x3) + x3 + y1


@dataclass(frozen=True)
class _Work:
    """The operations that a value needs, each a letter and an identity. Constants fold away."""

    operations: frozenset[tuple[str, object]] = frozenset()
    constant: int | None = None

    def __add__(self, other: _Work) -> _Work:
        if self.constant is None or other.constant is None:
            return _Work(self.operations | other.operations)
        return _Work(constant=self.constant ^ other.constant)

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
    values = _run(formula.steps, free, lambda value: _Work(constant=value))
    total = sum((values[name] for name in outputs), _Work())
    counted = Counter(letter for letter, _ in total.operations)
    if counted != Counter({unit: int(n) for n, unit in re.findall(r"(\d+)([A-Z])", stated)}):
        found = " + ".join(f"{n}{unit}" for unit, n in sorted(counted.items())) or "0M"
        raise FormulaError(f"it costs {found}, not {stated}")
