"""Test cases for the generated code: calls of its public functions, with expected results."""
