"""Lowers kernels to x86-64 machine code: select, schedule, allocate, then encode by PeachPy."""
