"""Curves y^2 = x^3 + ax + b over a field of odd characteristic."""
