"""GF(p^m) for an odd prime p of up to 64 bits: binomial extensions and towers."""
