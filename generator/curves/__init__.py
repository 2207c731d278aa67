"""Elliptic-curve programs: point arithmetic, scalar multiplication and encodings."""
