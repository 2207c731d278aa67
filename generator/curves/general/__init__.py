"""Scalar multiplication on general binary curves: ladders, windows, halving and chains."""
