"""Loops over arrays of elements, as they lie in the caller's memory."""
