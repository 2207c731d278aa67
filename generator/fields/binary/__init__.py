"""GF(2^m) in a polynomial basis."""
