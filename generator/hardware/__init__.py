"""Circuits for binary fields and Koblitz curves, which `printers/verilog.py` prints."""
