"""Validated, vectorised C for binary fields and Koblitz curves."""
