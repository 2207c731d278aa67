"""Runs an exploration on cores or a cluster, times its leaders, and reports."""
