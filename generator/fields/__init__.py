"""Field families."""
