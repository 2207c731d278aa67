"""Measures the speed and size of generated code, and the speed of other libraries."""
