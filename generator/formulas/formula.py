"""Reads the TOML files of formulas. Arithmetic is in characteristic 2 unless a file says `odd`."""

from __future__ import annotations

import ast
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, TypeVar

# A name, a small integer, or (operator, left, right) with an operator among + - * / ^.
Expression = str | int | tuple[str, "Expression", "Expression"]
Steps = tuple[tuple[str, Expression], ...]
T = TypeVar("T")


@dataclass(frozen=True)
class Formula:
    """Assignments, each name assigned once.

    With `computes = "product"`, they give the coefficients c0, c1, ... of the product of two
    polynomials with `ways` coefficients a0, a1, ... and b0, b1, ...

    Otherwise `computes` is an expression in the points P1 and P2, `+`, `-`, `tau(...)` and `mu`,
    on y^2 + xy = x^3 + ax^2 + b, where b = c^4; with tau, on a Koblitz curve. `inputs` and `output`
    name the coordinate systems. Coordinate X of the first input is X1, and of the result X3; the
    third input's is X0. The inputs are P1 and P2, unless `points` gives each as an expression in
    them. `given` defines further inputs that the caller supplies.
    """

    name: str
    source: str
    computes: str
    cost: tuple[str, ...]  # products and squares, as "7M + 2S": with b = 1, for a = 0 and then 1
    steps: Steps
    ways: int = 0
    inputs: tuple[str, ...] = ()
    output: str = ""
    given: Steps = ()
    points: tuple[str, ...] = ()
    odd: bool = False  # then a product holds in any ring, and the curve is y^2 = x^3 + ax + b

    def product(self, a: Sequence[Any], b: Sequence[Any], combine: Callable[..., Any]) -> list[Any]:
        """The coefficients of a*b, in the ring whose +, - and * `combine` does."""
        inputs = {f"{name}{i}": x for name, xs in (("a", a), ("b", b)) for i, x in enumerate(xs)}
        values = evaluate(self.steps, inputs, combine)
        return [values[f"c{k}"] for k in range(2 * self.ways - 1)]

    @property
    def divisor(self) -> int:
        """The position of the coordinate of P1 whose inverse is given."""
        [(_, quotient)] = self.given
        assert isinstance(quotient, tuple)
        return coordinates(self.inputs[0]).names.index(str(quotient[2])[:-1])


@dataclass(frozen=True)
class Coordinates:
    """A way to hold a point. `of` gives each coordinate from the affine x, y and a free scale z.

    A tuple stands for a point when it equals `of` for some nonzero z. Where `of` does not mention
    z, that one tuple alone does.
    """

    name: str
    source: str
    of: Steps
    identity: tuple[Expression, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(name for name, _ in self.of)


def evaluate(steps: Steps, inputs: Mapping[str, T], combine: Callable[..., T]) -> dict[str, T]:
    """Every name's value. `combine` takes an operator and two operands; integers pass as is."""
    known: dict[Expression, Any] = dict(inputs.items())

    def value(expression: Expression) -> Any:
        if isinstance(expression, tuple):
            return combine(expression[0], value(expression[1]), value(expression[2]))
        return expression if isinstance(expression, int) else known[expression]

    for name, expression in steps:
        known[name] = value(expression)
    return {name: known[name] for name, _ in steps}


def parse_steps(text: str) -> Steps:
    operators = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^"}

    def convert(node: Any) -> Expression:
        if isinstance(node, ast.BinOp):
            return operators[type(node.op)], convert(node.left), convert(node.right)
        leaf: str | int = node.id if isinstance(node, ast.Name) else node.value
        return leaf

    assignments: list[Any] = ast.parse(text.replace("^", "**")).body
    return tuple((step.targets[0].id, convert(step.value)) for step in assignments)


@cache
def _entries(section: str) -> dict[str, dict[str, Any]]:
    paths = sorted(files(__package__).iterdir(), key=lambda path: path.name)
    documents = (tomllib.loads(p.read_text("utf-8")) for p in paths if p.name.endswith(".toml"))
    return {
        name: {"name": name, "source": document.get("source"), "odd": "odd" in document} | entry
        for document in documents
        for name, entry in document.get(section, {}).items()
    }


@cache
def formula(name: str) -> Formula:
    entry = _entries("formula")[name]
    parsed: dict[str, Any] = {key: parse_steps(entry.get(key, "")) for key in ("steps", "given")}
    listed: dict[str, Any] = {
        key: tuple(entry.get(key, ())) for key in ("cost", "inputs", "points")
    }
    return Formula(**entry | parsed | listed)


def formulas() -> list[Formula]:
    return [formula(name) for name in _entries("formula")]


@cache
def coordinates(name: str) -> Coordinates:
    entry = _entries("coordinates")[name]
    identity = tuple(entry.get("identity", ()))
    return Coordinates(name, entry["source"], parse_steps(entry["of"]), identity)
