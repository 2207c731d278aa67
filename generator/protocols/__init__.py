"""ECDH and ECDSA on any curve, with the arithmetic modulo the order that they need."""
