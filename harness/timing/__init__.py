"""Times and sizes, beside the peers'."""
