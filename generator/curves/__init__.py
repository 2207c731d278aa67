"""Recodings, tables and loops, written against any field."""
