"""Mathematics in plain Python, for the constants and tables that generated code needs."""
