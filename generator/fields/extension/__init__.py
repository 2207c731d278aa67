"""GF(p)[x]/(x^m - omega), for an odd prime p of up to 64 bits."""
