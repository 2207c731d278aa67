"""GF(2^m) in a Gaussian normal basis."""
