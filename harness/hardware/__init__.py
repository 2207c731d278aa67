"""Simulates, lints and sizes the Verilog of `export verilog`."""
