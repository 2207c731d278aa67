"""Prints finished functions as C, Go, Rust or machine code, and circuits as Verilog."""
