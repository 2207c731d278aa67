"""Group laws and multiplication formulas, as data. The prover and the generator read one text."""

from .formula import Coordinates, Expression, Formula, coordinates, evaluate, formula, formulas

__all__ = ["Coordinates", "Expression", "Formula", "coordinates", "evaluate", "formula", "formulas"]
