"""Spells finished functions in each language."""
