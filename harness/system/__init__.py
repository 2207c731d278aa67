"""Processes, files and the cache: what any job needs of this machine."""
