"""Reads and checks what the user gave."""
