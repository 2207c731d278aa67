"""Constant-time evidence, on the machine code that ships."""
