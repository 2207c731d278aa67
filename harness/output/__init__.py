"""Writes output folders, and formats the reports that the commands print."""
