"""The checks that `build` makes, and their record."""
