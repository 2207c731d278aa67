"""Koblitz curves, where the Frobenius map takes the place of doubling."""
