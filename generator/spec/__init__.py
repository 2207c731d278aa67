"""Reads and checks what the user gave."""

from .catalogue import listing, named_specs
from .prefix import check_prefix
from .reader import read_spec

__all__ = ["check_prefix", "listing", "named_specs", "read_spec"]
