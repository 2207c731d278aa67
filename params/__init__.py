"""The named specs."""
