"""Compiles generated sources into objects, libraries and test programs."""
