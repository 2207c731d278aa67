"""Calls to the public functions, with their right answers."""
