"""Finds the fastest valid choices on this CPU."""
