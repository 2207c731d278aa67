"""Curves over GF(q^2) with the endomorphism of Galbraith, Lin and Scott."""
