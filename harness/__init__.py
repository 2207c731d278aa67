"""Compiles, loads, validates and times what the generator writes."""
