"""Checks that the compiled machine code is constant-time."""
