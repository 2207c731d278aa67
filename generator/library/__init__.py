"""One generated library: its spec and choices, a back end for each target, and its files."""
