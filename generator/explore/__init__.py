"""Searches for fields and curves, prices them and ranks them."""
